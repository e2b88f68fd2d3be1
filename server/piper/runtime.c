/* ONNX Runtime, through its C API. The library comes from Microsoft's wheel, which has no header. The API is a table of
 * functions that only ever grows at its end, so the few that we call are declared here by their places in it. */
#include "worker.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { API_VERSION = 16, LOG_FATAL_ONLY = 4, MOST_TENSORS = 8 };

typedef struct Status Status; /* NULL is success */
typedef struct Handle Handle; /* an environment, options, a kind of memory, a value or a shape */
typedef void (*Function)(void);

typedef struct {
    const Function *(*get_api)(uint32_t version);
} ApiBase;

static const Function *api;
static Handle *environment, *options, *memory;

/* clang-format off */
#define GetErrorMessage                ((const char *(*)(Status *))api[2])
#define CreateEnv                      ((Status *(*)(int, const char *, Handle **))api[3])
#define DisableTelemetryEvents         ((Status *(*)(Handle *))api[6])
#define CreateSessionFromArray         ((Status *(*)(Handle *, const void *, size_t, Handle *, Session **))api[8])
#define Run                            ((Status *(*)(Session *, Handle *, const char **, Handle **, size_t, \
                                                     const char **, size_t, Handle **))api[9])
#define CreateSessionOptions           ((Status *(*)(Handle **))api[10])
#define DisableMemPattern              ((Status *(*)(Handle *))api[17])
#define SetIntraOpNumThreads           ((Status *(*)(Handle *, int))api[24])
#define CreateTensorWithDataAsOrtValue ((Status *(*)(Handle *, void *, size_t, const int64_t *, size_t, TensorType, \
                                                     Handle **))api[49])
#define GetTensorMutableData           ((Status *(*)(Handle *, void **))api[51])
#define GetDimensionsCount             ((Status *(*)(Handle *, size_t *))api[61])
#define GetDimensions                  ((Status *(*)(Handle *, int64_t *, size_t))api[62])
#define GetTensorTypeAndShape          ((Status *(*)(Handle *, Handle **))api[65])
#define CreateCpuMemoryInfo            ((Status *(*)(int, int, Handle **))api[69])
#define ReleaseSession                 ((void (*)(Session *))api[95])
#define ReleaseValue                   ((void (*)(Handle *))api[96])
#define ReleaseTensorTypeAndShapeInfo  ((void (*)(Handle *))api[99])
/* clang-format on */

static void check(Status *status)
{
    if (status != NULL)
        fail("ONNX Runtime says: %s", GetErrorMessage(status));
}

/* The program's run path makes the loader look beside it first. */
static void start_runtime(void)
{
    void *library = dlopen("libonnxruntime.so.1", RTLD_NOW);
    const ApiBase *(*get_base)(void) = library != NULL ? dlsym(library, "OrtGetApiBase") : NULL;
    if (get_base == NULL)
        fail("ONNX Runtime, which `make` puts beside " PIPER_PROGRAM ", cannot be loaded: %s", dlerror());
    api = get_base()->get_api(API_VERSION);
    if (api == NULL)
        fail("ONNX Runtime is older than 1.%d", API_VERSION);
    check(CreateEnv(LOG_FATAL_ONLY, PIPER_PROGRAM, &environment));
    check(DisableTelemetryEvents(environment));
    check(CreateCpuMemoryInfo(0, 0, &memory));
    check(CreateSessionOptions(&options));
    check(SetIntraOpNumThreads(options, 1)); /* There is a worker for each core. */
    check(DisableMemPattern(options));       /* It keeps a plan for each length of phrase. */
}

Session *session_create(Bytes model)
{
    if (api == NULL)
        start_runtime();
    Session *session = NULL;
    check(CreateSessionFromArray(environment, model.bytes, model.size, options, &session));
    return session;
}

void session_free(Session *session)
{
    ReleaseSession(session);
}

size_t tensor_count(const Tensor *tensor)
{
    size_t count = 1;
    for (size_t i = 0; i < tensor->rank; i++)
        count *= (size_t)tensor->shape[i];
    return count;
}

static void take_output(Handle *value, Tensor *output)
{
    Handle *shape = NULL;
    void *data = NULL;
    check(GetTensorTypeAndShape(value, &shape));
    check(GetDimensionsCount(shape, &output->rank));
    if (output->rank > sizeof output->shape / sizeof output->shape[0])
        fail("it is not a Piper model");
    check(GetDimensions(shape, output->shape, output->rank));
    check(GetTensorMutableData(value, &data));
    output->data = memcpy(allocate(tensor_count(output), sizeof(float)), data, tensor_count(output) * sizeof(float));
    ReleaseTensorTypeAndShapeInfo(shape);
    ReleaseValue(value);
}

void session_run(Session *session, const Tensor *inputs, size_t input_count, Tensor *outputs, size_t output_count)
{
    const char *input_names[MOST_TENSORS], *output_names[MOST_TENSORS];
    Handle *input_values[MOST_TENSORS] = {0}, *output_values[MOST_TENSORS] = {0};
    for (size_t i = 0; i < input_count; i++) {
        const Tensor *input = &inputs[i];
        size_t size = tensor_count(input) * (input->element == TENSOR_FLOAT ? sizeof(float) : sizeof(int64_t));
        input_names[i] = input->name;
        check(CreateTensorWithDataAsOrtValue(memory, input->data, size, input->shape, input->rank, input->element,
                                             &input_values[i]));
    }
    for (size_t i = 0; i < output_count; i++)
        output_names[i] = outputs[i].name;
    check(Run(session, NULL, input_names, input_values, input_count, output_names, output_count, output_values));
    for (size_t i = 0; i < input_count; i++)
        ReleaseValue(input_values[i]);
    for (size_t i = 0; i < output_count; i++)
        take_output(output_values[i], &outputs[i]);
}
