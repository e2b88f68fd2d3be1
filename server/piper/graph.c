/* Rewrites a Piper model as it loads, so that it tells its times, repeats, and makes its sound in pieces. */
#include "worker.h"

#include <build/piper/onnx.pb-c.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NEW_NODES = 16, MOST_INPUTS = 8, MOST_OUTPUTS = 2 };

typedef struct {
    Onnx__Node node;
    const char *inputs[3], *output;
} NewNode;

typedef struct {
    Onnx__Value value;
    Onnx__Type type;
    Onnx__TensorType tensor;
} NewValue;

/* The nodes in the order in which they run: the model's own, and ours among them. */
typedef struct {
    Onnx__Node **nodes;
    size_t count;
    NewNode added[MOST_NEW_NODES];
    size_t added_count;
    char *upsampled; /* the model's own name for "latent", which is ours to free */
} Rewrite;

typedef struct {
    const char *name; /* NULL ends a list */
    TensorType element;
} Port;

static void add_node(Rewrite *rewrite, const char *output, const char *operation, const char *first, const char *second,
                     const char *third)
{
    NewNode *added = &rewrite->added[rewrite->added_count++];
    *added = (NewNode){ONNX__NODE__INIT, {first, second, third}, output};
    added->node.op_type = (char *)operation;
    added->node.input = (char **)added->inputs;
    added->node.n_input = third != NULL ? 3 : second != NULL ? 2 : 1;
    added->node.output = (char **)&added->output;
    added->node.n_output = 1;
    rewrite->nodes[rewrite->count++] = &added->node;
}

/* It is the ends that are rounded to frames and not the lengths, so that the errors do not add up. */
static void add_stretch(Rewrite *rewrite, const Onnx__Node *ceil)
{
    add_node(rewrite, "usual_frames", "Ceil", ceil->input[0], NULL, NULL);
    add_node(rewrite, "lengths", "Mul", "usual_frames", "stretch", NULL);
    add_node(rewrite, "ends", "CumSum", "lengths", "last_axis", NULL);
    add_node(rewrite, "starts", "Sub", "ends", "lengths", NULL);
    add_node(rewrite, "end_frames", "Round", "ends", NULL, NULL);
    add_node(rewrite, "start_frames", "Round", "starts", NULL, NULL);
    add_node(rewrite, "frames", "Sub", "end_frames", "start_frames", NULL);
    add_node(rewrite, ceil->output[0], "Identity", "frames", NULL, NULL);
}

static bool is_operation(const Onnx__Node *node, const char *operation)
{
    return strcmp(node->op_type, operation) == 0 && node->n_input > 0 && node->n_output > 0;
}

static void insert(int64_t **numbers, size_t *count, size_t at, int64_t number)
{
    int64_t *longer = allocate(*count + 1, sizeof *longer);
    for (size_t i = 0; i < *count; i++)
        longer[i + (i >= at)] = (*numbers)[i];
    longer[at] = number;
    free(*numbers);
    *numbers = longer;
    ++*count;
}

/* ONNX Runtime keeps its quickest convolutions for pictures, so the sound becomes a picture that is one row high. */
static void add_height(const Onnx__Graph *graph, const Onnx__Node *convolution)
{
    for (size_t i = 0; i < convolution->n_attribute; i++) {
        Onnx__Attribute *attribute = convolution->attribute[i];
        bool is_padding = strcmp(attribute->name, "pads") == 0 && attribute->n_ints == 2;
        if (is_padding)
            insert(&attribute->ints, &attribute->n_ints, 1, 0);
        if (attribute->n_ints > 0)
            insert(&attribute->ints, &attribute->n_ints, 0, !is_padding);
    }
    for (size_t i = 0; i < graph->n_initializer && convolution->n_input > 1; i++) {
        Onnx__Weight *weight = graph->initializer[i];
        if (weight->n_dims == 3 && strcmp(weight->name, convolution->input[1]) == 0)
            insert(&weight->dims, &weight->n_dims, 2, 1);
    }
}

/* The first upsampling starts the part that is costly, and that looks only a few frames to either side. */
static void rewrite_nodes(Rewrite *rewrite, const Onnx__Graph *graph)
{
    static const char *const NOISE_SHAPES[] = {"timing_noise_shape", "sound_noise_shape"};
    size_t noises = 0;
    bool stretched = false;
    for (size_t i = 0; i < graph->n_node; i++) {
        Onnx__Node *node = graph->node[i];
        if (is_operation(node, "RandomNormalLike") && noises < 2) {
            add_node(rewrite, NOISE_SHAPES[noises], "Shape", node->input[0], NULL, NULL);
            add_node(rewrite, node->output[0], "Slice", "noise", "origin", NOISE_SHAPES[noises++]);
        } else if (is_operation(node, "Ceil") && !stretched) {
            add_stretch(rewrite, node);
            stretched = true;
        } else {
            if (is_operation(node, "ConvTranspose") && rewrite->upsampled == NULL) {
                rewrite->upsampled = node->input[0];
                node->input[0] = memcpy(allocate(sizeof "latent", 1), "latent", sizeof "latent");
                add_node(rewrite, "latent", "Identity", rewrite->upsampled, NULL, NULL);
            }
            if (rewrite->upsampled != NULL && (is_operation(node, "Conv") || is_operation(node, "ConvTranspose")))
                add_height(graph, node);
            rewrite->nodes[rewrite->count++] = node;
        }
    }
    if (!stretched || rewrite->upsampled == NULL)
        fail("it is not a Piper model");
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void keep_name(void *name)
{
    (void)name;
}

static bool is_among(const char *name, const Port *ports)
{
    while (ports->name != NULL && strcmp(ports->name, name) != 0)
        ports++;
    return ports->name != NULL;
}

static size_t declare(const Port *ports, NewValue *values, Onnx__Value **list)
{
    size_t count = 0;
    for (; ports[count].name != NULL; count++) {
        NewValue *made = &values[count];
        *made = (NewValue){ONNX__VALUE__INIT, ONNX__TYPE__INIT, ONNX__TENSOR_TYPE__INIT};
        made->tensor.elem_type = (int32_t)ports[count].element;
        made->type.tensor_type = &made->tensor;
        made->value.type = &made->type;
        made->value.name = (char *)ports[count].name;
        list[count] = &made->value;
    }
    return count;
}

/* A model of just the nodes and weights that lead from `inputs` to `outputs`. */
static Bytes extract(const Onnx__Model *whole, const Rewrite *rewrite, const Port *inputs, const Port *outputs)
{
    void *needed = NULL;
    for (const Port *port = outputs; port->name != NULL; port++)
        tsearch(port->name, &needed, compare_names);
    Onnx__Node **nodes = allocate(rewrite->count, sizeof(Onnx__Node *));
    size_t first = rewrite->count;
    for (size_t at = rewrite->count; at-- > 0;) {
        Onnx__Node *node = rewrite->nodes[at];
        bool used = false;
        for (size_t i = 0; i < node->n_output; i++)
            used |= tfind(node->output[i], &needed, compare_names) != NULL && !is_among(node->output[i], inputs);
        for (size_t i = 0; i < node->n_input && used; i++)
            tsearch(node->input[i], &needed, compare_names);
        if (used)
            nodes[--first] = node;
    }

    NewValue input_values[MOST_INPUTS], output_values[MOST_OUTPUTS];
    Onnx__Value *input_list[MOST_INPUTS], *output_list[MOST_OUTPUTS];
    Onnx__Graph graph = {.base = whole->graph->base,
                         .node = nodes + first,
                         .n_node = rewrite->count - first,
                         .initializer = allocate(whole->graph->n_initializer, sizeof(Onnx__Weight *)),
                         .input = input_list,
                         .n_input = declare(inputs, input_values, input_list),
                         .output = output_list,
                         .n_output = declare(outputs, output_values, output_list)};
    for (size_t i = 0; i < whole->graph->n_initializer; i++)
        if (tfind(whole->graph->initializer[i]->name, &needed, compare_names) != NULL)
            graph.initializer[graph.n_initializer++] = whole->graph->initializer[i];

    Onnx__Model part = {.base = whole->base, .graph = &graph};
    Bytes packed = {.bytes = allocate(onnx__model__get_packed_size(&part), 1)};
    packed.size = onnx__model__pack(&part, packed.bytes);
    tdestroy(needed, keep_name);
    free(graph.initializer);
    free(nodes);
    return packed;
}

SplitModel graph_split(Bytes model)
{
    Onnx__Model *whole = onnx__model__unpack(NULL, model.size, model.bytes);
    if (whole == NULL || whole->graph == NULL)
        fail("it is damaged, or is not an ONNX file");
    Rewrite rewrite = {.nodes = allocate(whole->graph->n_node + MOST_NEW_NODES, sizeof(Onnx__Node *))};
    rewrite_nodes(&rewrite, whole->graph);

    SplitModel split = {0};
    for (size_t i = 0; i < whole->graph->n_input; i++)
        split.takes_speaker |= strcmp(whole->graph->input[i]->name, "sid") == 0;
    const Port inputs[MOST_INPUTS + 1] = {
        {"input", TENSOR_INT64},     {"input_lengths", TENSOR_INT64},
        {"scales", TENSOR_FLOAT},    {"stretch", TENSOR_FLOAT},
        {"noise", TENSOR_FLOAT},     {"origin", TENSOR_INT64},
        {"last_axis", TENSOR_INT64}, {split.takes_speaker ? "sid" : NULL, TENSOR_INT64}};
    const Port latent = {"latent", TENSOR_FLOAT};
    split.encoder = extract(whole, &rewrite, inputs, (Port[]){latent, {"frames", TENSOR_FLOAT}, {0}});
    split.decoder = extract(whole, &rewrite, (Port[]){latent, {0}}, (Port[]){{"output", TENSOR_FLOAT}, {0}});
    free(rewrite.upsampled);
    free(rewrite.nodes);
    onnx__model__free_unpacked(whole, NULL);
    return split;
}
