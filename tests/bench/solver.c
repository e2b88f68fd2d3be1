/* What it costs to parse and schedule a block, beside libxml2 merely reading the same bytes. */
#include "bml/scene/scene.h"

#include <libxml/parser.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const float WORD_SECONDS = 0.15F;
static const char *const KINDS[] = {"gesture lexeme=\"BEAT\"", "head lexeme=\"NOD\"",
                                    "faceLexeme lexeme=\"RAISE_BROWS\"", "gaze target=\"user\""};

typedef void (*Shape)(Text *bml, int count);

static double processor_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void chain(Text *bml, int count)
{
    text_printf(bml, "<%s id=\"x0\"/>\n", KINDS[0]);
    for (int i = 1; i < count; i++)
        text_printf(bml, "<%s id=\"x%d\" start=\"x%d:end+0.1\"/>\n", KINDS[i % 4], i, i - 1);
}

static void star(Text *bml, int count)
{
    text_put(bml, "<speech id=\"s\"><text>");
    for (int i = 1; i < count; i++)
        text_printf(bml, "<sync id=\"m%d\"/>a ", i);
    text_put(bml, "</text></speech>\n");
    for (int i = 1; i < count; i++)
        text_printf(bml, "<%s id=\"x%d\" %s=\"s:m%d\"/>\n", KINDS[i % 4], i, i % 4 < 2 ? "stroke" : "start", i);
}

/* A chain that must be squeezed between deadlines, with more orderings across it. */
static void dense(Text *bml, int count)
{
    chain(bml, count);
    Random random = {1};
    text_put(bml, "<constraint>\n");
    for (int i = 1; i < count; i++) {
        int earlier = (int)(random_next(&random) % (uint64_t)i);
        if (i % 2 == 0)
            text_printf(bml, "<before ref=\"x%d:start+%d\"><sync ref=\"x%d:end\"/></before>\n", earlier,
                        i - earlier + 1, i);
        else
            text_printf(bml, "<after ref=\"x%d:relax+0.05\"><sync ref=\"x%d:relax\"/></after>\n", earlier, i);
    }
    text_put(bml, "</constraint>\n");
}

/* Every tenth behaviour of a chain must end before an earlier one starts. */
static void infeasible(Text *bml, int count)
{
    text_printf(bml, "<%s id=\"x0\"/>\n", KINDS[0]);
    for (int i = 1; i < count; i++) {
        text_printf(bml, "<%s id=\"x%d\" start=\"x%d:end+0.1\"", KINDS[i % 4], i, i - 1);
        if (i % 10 == 9)
            text_printf(bml, " end=\"x%d:start\"", i - 5);
        text_put(bml, "/>\n");
    }
}

/* Stands in for synthesis, which is not measured. */
static const Utterance *evenly_spoken(int count)
{
    Word *words = memory_zeroed((size_t)count, sizeof *words);
    for (int i = 0; i + 1 < count; i++)
        words[i] = (Word){2 * (uint32_t)i, 1, WORD_SECONDS * (float)i, WORD_SECONDS * (float)(i + 1)};
    size_t sample_count = (size_t)(WORD_SECONDS * (float)count * LOWEST_SAMPLE_RATE);
    int16_t *samples = memory_zeroed(sample_count, sizeof *samples);
    Utterance parts = {.rate = LOWEST_SAMPLE_RATE,
                       .samples = samples,
                       .sample_count = sample_count,
                       .words = words,
                       .word_count = (size_t)count - 1};
    const Utterance *utterance = utterance_create(&parts, &(Problem){0});
    free(words);
    free(samples);
    return utterance;
}

static void submit(Scene *scene, const Config *config, const char *text)
{
    Problem problem = {0};
    Input *input = input_parse(config, text, strlen(text), NULL, true, &problem);
    if (input == NULL) {
        fprintf(stderr, "%s\n", problem.message);
        exit(1);
    }
    scene_submit(scene, input, 1);
}

/* Returns how many behaviours the prediction has. */
static size_t step_until_predicted(Scene *scene, const Utterance *utterance)
{
    for (int tick = 0; tick < 100; tick++) {
        for (Job *job; (job = scene_take_job(scene)) != NULL; scene_finish_job(scene, job)) {
            if (job->voice != NULL)
                job_set_voice_result(job, utterance_retain(utterance), NULL);
            else
                job_run(job);
        }
        scene_step(scene);
        MessageList messages = scene_messages(scene);
        for (size_t i = 0; i < messages.count; i++)
            if (messages.items[i].type == MESSAGE_FEEDBACK && messages.items[i].feedback.type == FEEDBACK_PREDICTION)
                return messages.items[i].feedback.behavior_count;
    }
    fputs("the block was never predicted\n", stderr);
    exit(1);
}

static double measure(const Config *config, const char *name, Shape shape, int count, double before)
{
    Text bml = {0};
    text_put(&bml, "<bml id=\"b\">\n");
    shape(&bml, count);
    text_put(&bml, "</bml>");
    const Utterance *utterance = evenly_spoken(count);
    Scene *scene = scene_create(config, 1, true);
    double best = INFINITY, baseline = INFINITY, spent = 0;
    size_t kept = 0;
    for (int run = 0; (run < 3 && spent < 3000) || (spent < 1000 && run < 500); run++) {
        submit(scene, config, "{\"type\":\"interrupt\"}");
        scene_step(scene);
        scene_step(scene);
        double start = processor_ms();
        submit(scene, config, bml.bytes);
        kept = step_until_predicted(scene, utterance);
        double scheduled = processor_ms();
        xmlFreeDoc(xmlReadMemory(bml.bytes, (int)bml.length, NULL, NULL, XML_PARSE_NONET));
        baseline = fmin(baseline, processor_ms() - scheduled);
        best = fmin(best, scheduled - start);
        spent += scheduled - start;
    }
    printf("%-11s %10d %7zu %11.3f %13.3f", name, count, kept, best, baseline);
    if (before > 0)
        printf(" %9.1f", best / before);
    putchar('\n');
    scene_destroy(scene);
    utterance_release(utterance);
    text_free(&bml);
    return best;
}

int main(void)
{
    static const struct {
        const char *name;
        Shape shape;
    } SHAPES[] = {{"chain", chain}, {"star", star}, {"dense", dense}, {"infeasible", infeasible}};
    parse_prepare();
    cJSON *settings = cJSON_Parse("{\"limits\":{\"textBytes\":100000,\"solverSteps\":2000000000}}");
    Config *config = config_create(settings, &(Problem){0});
    puts("From the bytes of a block to its prediction: least processor time of up to 500 runs.");
    puts("shape       behaviors    kept          ms  libxml2 (ms)  x a tenth");
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        measure(config, SHAPES[i].name, SHAPES[i].shape, 20, 0);
        double before = 0;
        for (int count = 100; count <= 10000; count *= 10)
            before = measure(config, SHAPES[i].name, SHAPES[i].shape, count, before);
    }
    config_free(config);
    cJSON_Delete(settings);
    return 0;
}
