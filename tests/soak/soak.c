/* A simulated day of conversation in one scene. Every hour it falls quiet for a check-up, which must find what the
 * first ones found. Usage: soak [HOURS] */
#include "tests/soak/chatter.h"
#include "tests/support/plain_voice.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    HOUR = 3600 * TICKS_PER_SECOND,
    BLOCKS_AN_HOUR = 4200,
    SETTLING_TICKS = 8 * TICKS_PER_SECOND,
    PROBE_TICKS = 4 * TICKS_PER_SECOND,
    CHATTER_TICKS = HOUR - SETTLING_TICKS - 2 * PROBE_TICKS,
    WARM_HOUR = 2, /* by then the history of blocks is full, and so is the list of who has left */
};

static const char PROBE[] =
    "<bml id='probe'><speech id='s' start='0.5'><text>One two <sync id='m'/>three</text></speech>"
    "<gesture id='g' lexeme='CHOP' stroke='s:m'/><head id='h' lexeme='NOD' stroke='s:m+0.123'/>"
    "<gaze id='z' target='1,1.5,2' end='s:end'/></bml>";
static const struct {
    const char *behavior, *sync;
    double time;
} PROBE_POINTS[] = {{"s", "m", 0.5 + 2 * PLAIN_WORD_SECONDS},
                    {"g", "stroke", 0.5 + 2 * PLAIN_WORD_SECONDS},
                    {"h", "stroke", 0.623 + 2 * PLAIN_WORD_SECONDS},
                    {"z", "end", 0.5 + 3 * PLAIN_WORD_SECONDS}};

/* Gestures and nods differ a little each time, and these do not. */
static const char UNVARYING_PROBE[] =
    "<bml id='probe'><speech id='s' start='0.507'><text>One two <sync id='m'/>three</text></speech>"
    "<posture id='p' start='0.111' end='2.5'><pose part='ARMS' lexeme='ARMS_AKIMBO'/></posture>"
    "<gaze id='z' target='1,1.5,2' start='s:m' end='2.2'/><faceFacs id='f' au='12' start='s:m' end='2'/></bml>";
static const char NOD_PROBE[] = "<bml id='probe'><head id='h' lexeme='NOD' repetition='1' stroke='1.007'/></bml>";
static const double NOD_STROKE = 1.007;

/* KiB, for buffers that keep their largest size. A byte lost with each block would pass it. */
static const double HEAP_SLACK = 80;

typedef struct {
    Job *job;
    int64_t due;
} LateJob;

typedef struct {
    const Config *config;
    Scene *scene;
    Random random;
    bool hurried; /* jobs come back at once, and never fail */
    LIST(LateJob) jobs;
    uint64_t requests, finished, refused, ended, interrupted, lines;
    double probe_start, sync_error;
    size_t probe_points;
} Run;

typedef struct {
    Pose poses[PROBE_TICKS];
    float weights[PROBE_TICKS][MOST_SHAPES];
} Take;

static bool failed;

static void expect(bool holds, int hour, const char *promise)
{
    if (!holds)
        printf("FAILED at hour %d: %s\n", hour, promise);
    failed |= !holds;
}

static void submit(void *context, const char *character, const char *text)
{
    Run *run = context;
    Problem problem = {0};
    Input *input = input_parse(run->config, text, strlen(text), character, true, &problem);
    if (input == NULL) {
        printf("%s: %s\n", problem.message, text);
        exit(EXIT_FAILURE);
    }
    scene_submit(run->scene, input, ++run->requests);
}

static void do_jobs(Run *run)
{
    int64_t tick = scene_next_tick(run->scene);
    for (Job *job; (job = scene_take_job(run->scene)) != NULL;)
        LIST_ADD(run->jobs) = (LateJob){job, tick + (int64_t)(random_next(&run->random) % 20)};
    for (size_t i = run->jobs.count; i-- > 0;) {
        LateJob late = run->jobs.items[i];
        if (late.due > tick && !run->hurried)
            continue;
        if (late.job->voice != NULL && !run->hurried && random_next(&run->random) % 50 == 0)
            job_set_voice_result(late.job, NULL, "it has a cold");
        else
            plain_voice_do(late.job);
        run->jobs.items[i] = run->jobs.items[--run->jobs.count];
        scene_finish_job(run->scene, late.job);
    }
}

static void note_progress(Run *run, const Feedback *progress)
{
    if (strcmp(progress->block, "probe") != 0) {
        run->ended += progress->reason != NULL;
        run->interrupted += progress->reason != NULL && strcmp(progress->reason, "done") != 0;
        return;
    }
    if (progress->behavior == NULL && progress->reason == NULL)
        run->probe_start = progress->time;
    double late = (double)(scene_next_tick(run->scene) - 1) / TICKS_PER_SECOND - progress->time;
    for (size_t i = 0; i < COUNT_OF(PROBE_POINTS) && progress->behavior != NULL; i++) {
        if (strcmp(progress->behavior, PROBE_POINTS[i].behavior) != 0 ||
            strcmp(progress->sync, PROBE_POINTS[i].sync) != 0)
            continue;
        run->sync_error = fmax(run->sync_error, fabs(progress->time - run->probe_start - PROBE_POINTS[i].time));
        run->probe_points += fabs(late) < 1.0 / TICKS_PER_SECOND;
    }
}

static void step(Run *run)
{
    do_jobs(run);
    scene_step(run->scene);
    MessageList messages = scene_messages(run->scene);
    for (const Message *message = messages.items; messages.count-- > 0; message++) {
        run->finished += message->type == MESSAGE_FINISHED;
        run->refused += message->type == MESSAGE_ANSWERED && message->refused;
        run->lines += message->type == MESSAGE_SPEECH;
        if (message->type == MESSAGE_FEEDBACK && message->feedback.type == FEEDBACK_PROGRESS)
            note_progress(run, &message->feedback);
    }
}

/* Of the scene's first character. */
static void film(Run *run, Take *take)
{
    for (int tick = 0; tick < PROBE_TICKS; tick++) {
        step(run);
        const CharacterView *character = scene_character(run->scene, 0);
        take->poses[tick] = *character->pose;
        face_weights(character->face, FACE_SET_ARKIT, take->weights[tick]);
    }
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median jerk of the chest, in millidegrees a tick cubed. It varies severalfold with the breath. */
static double roughness(const Take *take)
{
    double jerks[PROBE_TICKS - 3];
    for (size_t tick = 0; tick < COUNT_OF(jerks); tick++) {
        const Pose *pose = &take->poses[tick];
        double square = 0;
        for (int axis = 0; axis < 3; axis++)
            square += pow(pose[3].rotations[JOINT_CHEST][axis] - 3.0 * pose[2].rotations[JOINT_CHEST][axis] +
                              3.0 * pose[1].rotations[JOINT_CHEST][axis] - pose[0].rotations[JOINT_CHEST][axis],
                          2);
        jerks[tick] = 2000 * sqrt(square) * 180 / M_PI;
    }
    qsort(jerks, COUNT_OF(jerks), sizeof *jerks, compare_doubles);
    return jerks[COUNT_OF(jerks) / 2];
}

/* NaN stays. */
static double worse(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

static double most_degrees_apart(const Take *a, const Take *b)
{
    double most = 0;
    for (int tick = 0; tick < PROBE_TICKS; tick++)
        for (int joint = 0; joint < JOINT_COUNT; joint++)
            most = worse(most, 2 * glm_vec4_distance((float *)a->poses[tick].rotations[joint],
                                                     (float *)b->poses[tick].rotations[joint]));
    return most * 180 / M_PI;
}

static double most_weight_apart(const Take *a, const Take *b)
{
    double most = 0;
    for (int tick = 0; tick < PROBE_TICKS; tick++)
        for (int shape = 0; shape < ARKIT_SHAPE_COUNT; shape++)
            most = worse(most, fabsf(a->weights[tick][shape] - b->weights[tick][shape]));
    return most;
}

/* The seconds at which the head is lowest, by a parabola through the three lowest frames. */
static double time_of_nod(const Take *take)
{
    const Pose *lowest = &take->poses[1];
    for (int tick = 1; tick < PROBE_TICKS - 1; tick++)
        if (take->poses[tick].rotations[JOINT_HEAD][0] > lowest->rotations[JOINT_HEAD][0])
            lowest = &take->poses[tick];
    double before = lowest[-1].rotations[JOINT_HEAD][0], at = lowest->rotations[JOINT_HEAD][0];
    double after = lowest[1].rotations[JOINT_HEAD][0];
    return ((double)(lowest - take->poses) + (before - after) / (2 * (before - 2 * at + after))) / TICKS_PER_SECOND;
}

static double heap_kilobytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd) / 1024;
}

/* Motion is compared in a second scene with the same clock, where nothing but the probe moves a character. */
static void film_still_probe(Run *still, int64_t tick, const char *probe, Take *take)
{
    while (scene_next_tick(still->scene) < tick)
        step(still);
    submit(still, RESIDENT, probe);
    film(still, take);
    submit(still, RESIDENT, "{\"type\":\"remove\"}");
}

typedef struct {
    Take first_probe, take;
    double first_roughness, warm_heap;
} Baseline;

static void check_up(Run *run, Run *still, Chatter *chatter, int hour, Baseline *baseline)
{
    Take *take = &baseline->take;
    run->hurried = true;
    chatter_hush(chatter);
    for (int tick = 0; tick < SETTLING_TICKS; tick++)
        step(run);
    expect(run->finished == run->requests && run->ended + run->refused == chatter->blocks, hour,
           "every block was refused, or has ended once");

    film(run, take);
    double rough = roughness(take);
    run->sync_error = 0;
    run->probe_points = 0;
    submit(run, RESIDENT, PROBE);
    film(run, take);
    film_still_probe(still, scene_next_tick(run->scene), UNVARYING_PROBE, hour == 0 ? &baseline->first_probe : take);
    double degrees = hour == 0 ? 0 : most_degrees_apart(&baseline->first_probe, take);
    double weight = hour == 0 ? 0 : most_weight_apart(&baseline->first_probe, take);
    film_still_probe(still, 0, NOD_PROBE, take);
    double stroke_error = time_of_nod(take) - NOD_STROKE, heap = heap_kilobytes();
    baseline->first_roughness = hour == 0 ? rough : baseline->first_roughness;
    baseline->warm_heap = hour <= WARM_HOUR ? heap : baseline->warm_heap;
    printf("%4d %8u %9.0f %12.3f %14.2f %11.5f %12.6f %12.3f\n", hour, chatter->blocks, heap, run->sync_error * 1e6,
           stroke_error * 1e3, degrees, weight, rough);
    fflush(stdout);

    expect(run->probe_points == COUNT_OF(PROBE_POINTS), hour, "each sync point is told within a tick of its time");
    expect(run->sync_error <= 1e-6, hour, "sync points are right to a microsecond");
    expect(fabs(stroke_error) < 1.0 / TICKS_PER_SECOND, hour, "a nod is lowest within a tick of its stroke");
    expect(degrees < 0.01 && weight < 0.001, hour, "the probe moves as it did at first");
    expect(rough < 25 * baseline->first_roughness, hour, "breathing is as smooth as it was at first");
    expect(heap < baseline->warm_heap + HEAP_SLACK, hour, "memory is flat");
    run->hurried = false;
}

int main(int count, char **words)
{
    int hours = count > 1 ? (int)strtol(words[1], NULL, 10) : 24;
    parse_prepare();
    /* A scene remembers the places of as many who have left as it may have characters. */
    cJSON *limits = cJSON_Parse("{\"limits\": {\"characters\": 64}}");
    Config *config = config_create(limits, &(Problem){0});
    cJSON_Delete(limits);
    Run run = {.config = config, .scene = scene_create(config, 1, false), .random = {1}};
    Run still = {.config = config, .scene = scene_create(config, 1, true), .hurried = true};
    Chatter chatter = {.random = {2}, .send = submit, .context = &run};
    static Baseline baseline;

    puts("hour   blocks  heap KiB  sync off us  stroke off ms  joints deg      weights   chest jerk");
    check_up(&run, &still, &chatter, 0, &baseline);
    for (int hour = 1; hour <= hours; hour++) {
        for (int64_t tick = 0, sent = 0; tick < CHATTER_TICKS; tick++) {
            for (; sent * CHATTER_TICKS <= tick * BLOCKS_AN_HOUR; sent++)
                chatter_send(&chatter);
            step(&run);
        }
        check_up(&run, &still, &chatter, hour, &baseline);
    }
    printf(
        "%lu blocks were refused and %lu ended, %lu of them early; %lu lines were spoken; %u visitors came and went\n",
        (unsigned long)run.refused, (unsigned long)run.ended, (unsigned long)run.interrupted, (unsigned long)run.lines,
        chatter.visitors);
    scene_destroy(run.scene);
    scene_destroy(still.scene);
    free(run.jobs.items);
    free(still.jobs.items);
    config_free(config);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
