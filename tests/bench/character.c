/* What a character costs in each frame, beside cglm merely blending two poses and placing their joints. */
#include "bml/scene/scene.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CHARACTERS = 100, WARM_UP = TICKS_PER_SECOND, FRAMES = 6 * TICKS_PER_SECOND, RUNS = 5 };

static const char *const LEXEMES[] = {"BEAT", "OFFER", "WAVE", "LARGE", "ME", "CHOP", "CONTRAST", "POINT", "SHRUG"};

static double processor_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* A stroke every second, and a gaze that moves every two, for longer than is measured. */
static void write_performance(Text *bml, int character)
{
    text_put(bml, "<bml id=\"b\">");
    for (int i = 0; i < 8; i++)
        text_printf(bml, "<gesture id=\"g%d\" lexeme=\"%s\" start=\"%d\"/>", i,
                    LEXEMES[(size_t)(character + i) % COUNT_OF(LEXEMES)], i);
    for (int i = 0; i < 4; i++)
        text_printf(bml, "<gaze id=\"z%d\" target=\"%d,1.5,300\" start=\"%d\" end=\"%d\"/>", i, i % 2 == 0 ? 150 : -150,
                    2 * i, 2 * i + 3);
    text_put(bml, "</bml>");
}

static Scene *cast_scene(const Config *config, bool performing)
{
    Scene *scene = scene_create(config, 1, false);
    for (int i = 0; i < CHARACTERS; i++) {
        char name[16];
        snprintf(name, sizeof name, "c%d", i);
        Text text = {0};
        if (performing)
            write_performance(&text, i);
        else
            text_put(&text, "{\"type\": \"create\"}");
        Problem problem = {0};
        Input *input = input_parse(config, text.bytes, text.length, name, true, &problem);
        text_free(&text);
        if (input == NULL) {
            fprintf(stderr, "%s\n", problem.message);
            exit(1);
        }
        scene_submit(scene, input, (uint64_t)i + 1);
    }
    return scene;
}

static double scene_cost(const Config *config, bool performing)
{
    Scene *scene = cast_scene(config, performing);
    for (int frame = 0; frame < WARM_UP; frame++)
        scene_step(scene);
    double start = processor_us();
    for (int frame = 0; frame < FRAMES; frame++)
        scene_step(scene);
    double spent = processor_us() - start;
    if (scene_character_count(scene) != CHARACTERS || scene_is_busy(scene) != performing) {
        fputs("the characters did not do what was to be measured\n", stderr);
        exit(1);
    }
    scene_destroy(scene);
    return spent / (CHARACTERS * FRAMES);
}

static double blend_cost(const Config *config)
{
    Scene *scene = cast_scene(config, true);
    for (int frame = 0; frame < WARM_UP; frame++)
        scene_step(scene);
    const Skeleton *skeleton = scene_character(scene, 0)->skeleton;
    int parents[JOINT_COUNT];
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        parents[joint] = joint_parent(joint);
    versors rotations[JOINT_COUNT];
    vec3s positions[JOINT_COUNT];
    volatile float kept = 0;
    double start = processor_us();
    for (size_t i = 0; i < (size_t)CHARACTERS * FRAMES; i++) {
        const Pose *from = scene_character(scene, i % CHARACTERS)->pose,
                   *to = scene_character(scene, (i + 1) % CHARACTERS)->pose;
        for (int joint = 0; joint < JOINT_COUNT; joint++) {
            int parent = parents[joint];
            versors local = glms_quat_nlerp(pose_rotation(from, joint), pose_rotation(to, joint), (float)(i % 7) / 7);
            vec3s offset = skeleton_offset(skeleton, joint);
            rotations[joint] = parent < 0 ? local : glms_quat_mul(rotations[parent], local);
            positions[joint] =
                parent < 0 ? offset : glms_vec3_add(positions[parent], glms_quat_rotatev(rotations[parent], offset));
        }
        kept += positions[i % JOINT_COUNT].x;
    }
    double spent = processor_us() - start;
    scene_destroy(scene);
    return isfinite(kept) ? spent / (CHARACTERS * FRAMES) : NAN;
}

int main(void)
{
    input_prepare_parser();
    Config *config = config_create(NULL, &(Problem){0});
    double performing = INFINITY, idle = INFINITY, blend = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        performing = fmin(performing, scene_cost(config, true));
        idle = fmin(idle, scene_cost(config, false));
        blend = fmin(blend, blend_cost(config));
    }
    printf("One character for one frame, in a scene of %d: least processor time of %d runs.\n", CHARACTERS, RUNS);
    printf("gesturing and gazing, with its face      %6.2f us\n", performing);
    printf("idle, with its face                      %6.2f us\n", idle);
    printf("cglm: blend two poses, place 55 joints   %6.2f us\n", blend);
    config_free(config);
    return 0;
}
