/* gestus-piper speaks with Piper's voices, and keeps those that it used last in memory. */
#include "worker.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_MODELS = 4 };

/* Scene threads have deadlines, and synthesis has none. */
enum { NICENESS = 5 };

typedef struct {
    char *path;
    PiperModel *model;
} Loaded;

/* The one that was used last comes first. */
static Loaded loaded[MOST_MODELS];

/* Takes the path. */
static PiperModel *use_model(char *path)
{
    size_t at = 0;
    while (at + 1 < MOST_MODELS && loaded[at].path != NULL && strcmp(loaded[at].path, path) != 0)
        at++;
    Loaded used = loaded[at];
    if (used.path == NULL || strcmp(used.path, path) != 0) {
        if (used.path != NULL)
            piper_model_free(used.model);
        used.model = piper_model_load(path);
    }
    free(used.path);
    memmove(loaded + 1, loaded, at * sizeof loaded[0]);
    loaded[0] = (Loaded){path, used.model};
    return used.model;
}

static void answer_plan(const PiperRequest *request)
{
    static Symbols symbols;
    char *path = take(request->path_bytes, 1), *text = take(request->text_bytes, 1);
    PiperWord *words = take(request->word_count, sizeof *words);
    PiperModel *model = use_model(path);
    symbols.count = 0;
    if (request->word_count > 0)
        piper_model_plan(model, text, words, request->word_count, &symbols);
    put(&(PiperAnswer){.rate = piper_model_rate(model), .count = (uint32_t)symbols.count}, sizeof(PiperAnswer));
    put(symbols.items, symbols.count * sizeof symbols.items[0]);
    free(words);
    free(text);
}

static void answer_sound(const PiperRequest *request)
{
    if (loaded[0].model == NULL)
        fail("no phrase is planned");
    float *samples = allocate(request->sample_count, sizeof *samples);
    piper_model_sound(loaded[0].model, request->first_sample, request->sample_count, samples);
    put(&(PiperAnswer){.rate = piper_model_rate(loaded[0].model), .count = request->sample_count}, sizeof(PiperAnswer));
    put(samples, request->sample_count * sizeof *samples);
    free(samples);
}

int main(void)
{
    if (isatty(STDIN_FILENO)) {
        fputs("gestus runs this program by itself\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* A worker that hangs would never see its socket close. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    for (;;) {
        PiperRequest *request = take(1, sizeof *request);
        (request->ask == PIPER_PLAN ? answer_plan : answer_sound)(request);
        free(request);
    }
}
