/* What a character costs in time, in memory and on the wire, each beside a baseline.
 * The argument "times" or "memory" picks one half. */
#include "tests/bench/support/crowd.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A crowd is measured for this many characters' turns in all, so a small one has more runs. */
enum { TURNS = 6000, REMEMBERED_BLOCKS = 1000, KB = 1024 };

/* Returns the microseconds that the ticking thread spent. */
static double play(Crowd *crowd, int ticks)
{
    double spent = 0;
    for (int tick = 0; tick < ticks; tick++) {
        crowd_prepare(crowd);
        double start = processor_microseconds();
        crowd_tick(crowd);
        spent += processor_microseconds() - start;
    }
    return spent;
}

static void check_role(const Scene *scene, Role role)
{
    size_t count = scene_character_count(scene), speaking = 0, frozen = 0;
    for (size_t i = 0; i < count; i++) {
        speaking += scene_character(scene, i)->speaking;
        frozen += scene_character(scene, i)->frozen;
    }
    if ((speaking > count * 9 / 10) != (role == ROLE_ACTIVE) || frozen != (role == ROLE_FROZEN ? count : 0)) {
        fputs("the characters did not do what was to be measured\n", stderr);
        exit(1);
    }
}

static float blend_and_place(const Skeleton *skeleton, const int *parents, const Pose *from, const Pose *to, size_t n)
{
    versors rotations[JOINT_COUNT];
    vec3s positions[JOINT_COUNT];
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        int parent = parents[joint];
        versors local = glms_quat_nlerp(pose_rotation(from, joint), pose_rotation(to, joint), (float)(n % 7) / 7);
        vec3s offset = skeleton_offset(skeleton, joint);
        rotations[joint] = parent < 0 ? local : glms_quat_mul(rotations[parent], local);
        positions[joint] =
            parent < 0 ? offset : glms_vec3_add(positions[parent], glms_quat_rotatev(rotations[parent], offset));
    }
    return positions[n % JOINT_COUNT].x;
}

/* Returns the microseconds that the baseline takes for as many frames as a turn of the scene has. */
static double play_baseline(const Scene *scene)
{
    size_t count = scene_character_count(scene);
    int parents[JOINT_COUNT];
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        parents[joint] = joint_parent(joint);
    volatile float kept = 0;
    double start = processor_microseconds();
    for (size_t i = 0; i < count * TURN_TICKS; i++)
        kept += blend_and_place(scene_character(scene, 0)->skeleton, parents, scene_character(scene, i % count)->pose,
                                scene_character(scene, (i + 1) % count)->pose, i);
    return isfinite(kept) ? processor_microseconds() - start : NAN;
}

/* The roles and the baseline take turns, so that all meet the same changes in a shared machine's speed. */
static void print_crowd(const Config *config, size_t count)
{
    static const Role ROLES[] = {ROLE_ACTIVE, ROLE_IDLE, ROLE_FROZEN};
    Crowd *crowds[COUNT_OF(ROLES)];
    double least[COUNT_OF(ROLES)], baseline = INFINITY, frames = (double)(count * TURN_TICKS);
    for (size_t i = 0; i < COUNT_OF(ROLES); i++) {
        crowds[i] = crowd_create(config, count, ROLES[i]);
        play(crowds[i], TURN_TICKS);
        least[i] = INFINITY;
    }
    for (size_t run = 0; run < TURNS / count; run++) {
        for (size_t i = 0; i < COUNT_OF(ROLES); i++)
            least[i] = fmin(least[i], play(crowds[i], TURN_TICKS));
        baseline = fmin(baseline, play_baseline(crowd_scene(crowds[1])));
    }
    printf("%10zu %5zu", count, TURNS / count);
    for (size_t i = 0; i < COUNT_OF(ROLES); i++) {
        check_role(crowd_scene(crowds[i]), ROLES[i]);
        crowd_destroy(crowds[i]);
        printf(" %7.2f", least[i] / frames);
    }
    printf(" %13.2f %15.1f\n", baseline / frames, least[0] / baseline);
    fflush(stdout);
}

static void print_times(const Config *config)
{
    static const size_t COUNTS[] = {200, 500, 1000, 2000};
    printf("Microseconds for a character's frame, with its scheduling and encoding: the least mean of a run of %d "
           "ticks.\n",
           TURN_TICKS);
    puts("characters  runs  active    idle  frozen  cglm's blend  active / blend");
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++)
        print_crowd(config, COUNTS[i]);
}

static double heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

/* The mean over a turn, after so many others. */
static double crowd_bytes(const Config *config, size_t count, Role role, int turns)
{
    double before = heap_bytes(), sum = 0;
    Crowd *crowd = crowd_create(config, count, role);
    for (int tick = 0; tick < (turns + 1) * TURN_TICKS; tick++) {
        crowd_prepare(crowd);
        crowd_tick(crowd);
        sum += tick >= turns * TURN_TICKS ? heap_bytes() - before : 0;
    }
    crowd_destroy(crowd);
    return sum / TURN_TICKS;
}

/* What more characters add, which leaves out the scene and the sound that they share. */
static double character_kilobytes(const Config *config, size_t more, Role role, int turns)
{
    return (crowd_bytes(config, 1 + more, role, turns) - crowd_bytes(config, 1, role, turns)) / (double)more / KB;
}

static void print_memory(const Config *config)
{
    puts("Kilobytes of heap for a character, apart from its sound.");
    printf("idle                        %5.1f\n", character_kilobytes(config, 200, ROLE_IDLE, 0));
    printf("active, and new             %5.1f\n", character_kilobytes(config, 200, ROLE_ACTIVE, 1));
    printf("active, after 1,000 blocks  %5.1f\n", character_kilobytes(config, 6, ROLE_ACTIVE, REMEMBERED_BLOCKS + 1));
    printf("the baseline's two poses    %5.1f\n", 2.0 * sizeof(Pose) / KB);
}

/* Each of 50 characters is sent `first`, and then the command that is measured. */
static void print_command(const Config *config, const char *what, const char *first, const char *command)
{
    enum { COUNT = 50 };
    Scene *scene = scene_create(config, 1, false);
    double spent = 0, bytes = 0;
    for (int round = 0; round < 2; round++) {
        const char *text = round == 0 ? first : command;
        spent = 0;
        bytes = heap_bytes();
        for (int i = 0; i < COUNT; i++) {
            char name[16];
            snprintf(name, sizeof name, "c%d", i);
            Input *input = input_parse(config, text, strlen(text), name, true, &(Problem){0});
            bool refused = input == NULL;
            double start = processor_microseconds();
            if (!refused)
                scene_submit(scene, input, 1);
            spent += processor_microseconds() - start;
            scene_step(scene);
            for (size_t m = 0; m < scene_messages(scene).count; m++)
                refused |= scene_messages(scene).items[m].refused;
            if (refused) {
                fprintf(stderr, "refused: %s\n", text);
                exit(1);
            }
        }
    }
    printf("%-26s %8.1f %7.1f\n", what, spent / COUNT, (heap_bytes() - bytes) / COUNT / KB);
    scene_destroy(scene);
}

static void print_commands(const Config *config)
{
    static const char PING[] = "{\"type\":\"ping\"}", CREATE[] = "{\"type\":\"create\"}";
    puts("\nA command on the ticking thread    us      KB");
    print_command(config, "ping (the baseline)", CREATE, PING);
    print_command(config, "create", PING, CREATE);
    print_command(config, "set, of speech", CREATE, "{\"type\":\"set\",\"config\":{\"speech\":{\"rate\":1.1}}}");
    print_command(config, "set, of the height", CREATE, "{\"type\":\"set\",\"config\":{\"build\":{\"height\":1.8}}}");
    print_command(config, "set, of the mood", CREATE, "{\"type\":\"set\",\"config\":{\"mood\":{\"enabled\":false}}}");
    print_command(config, "set, of a new gesture", CREATE,
                  "{\"type\":\"set\",\"config\":{\"gestures\":{\"MINE\":{\"ready\":{\"at\":\"belly\"},"
                  "\"stroke\":{\"at\":\"chin\"}}}}}");
    print_command(config, "set, of a used hand shape", CREATE,
                  "{\"type\":\"set\",\"config\":{\"handShapes\":{\"relaxed\":{\"index\":[40,40]}}}}");
    putchar('\n');
}

static void print_sizes(const Config *config)
{
    Crowd *crowd = crowd_create(config, 27, ROLE_ACTIVE);
    const Scene *scene = crowd_scene(crowd);
    Text out = {0};
    WireBatch batch = {0};
    size_t binary = 0, json = 0;
    for (int tick = 0; tick < 3 * TURN_TICKS; tick++) {
        play(crowd, 1);
        for (size_t i = 0; i < scene_character_count(scene); i++) {
            wire_batch_begin(&batch, FACE_SET_ARKIT, false, 0);
            wire_batch_add(&batch, scene_character(scene, i));
            binary = batch.bytes.length > binary ? batch.bytes.length : binary;
            WireFrame frame;
            wire_frame_capture(&frame, scene_character(scene, i), FACE_SET_ARKIT);
            text_clear(&out);
            wire_frame_json(&out, &frame, scene_character(scene, i), FACE_SET_ARKIT, 0);
            json = out.length > json ? out.length : json;
        }
    }
    printf("\nThe largest message with one frame of an active character: %zu bytes in binary, %zu in JSON.\n\n", binary,
           json);
    text_free(&out);
    text_free(&batch.bytes);
    crowd_destroy(crowd);
}

int main(int count, char **arguments)
{
    parse_prepare();
    Config *config = config_create(NULL, &(Problem){0});
    if (count < 2 || strcmp(arguments[1], "times") == 0) {
        print_times(config);
        print_sizes(config);
    }
    if (count < 2 || strcmp(arguments[1], "memory") == 0) {
        print_memory(config);
        print_commands(config);
    }
    config_free(config);
    return 0;
}
