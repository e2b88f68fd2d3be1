/* Reads a file into a take, and plays that on our rig to make a clip. */
#include "bml/assets/clip/take.h"

#include "bml/math/sort.h"

#include <stdlib.h>
#include <string.h>

/* Seconds that a single pose is given. */
static const double STILL = 1;

typedef struct {
    Take *take;
    Skeleton skeleton;
    RigFit fit;
    double from, to;
    bool exact;
    size_t frames;
    Transform *world;
    float *rotations, *hips, *clearances; /* by frame; metres */
    vec3s origin;
    Comparison comparison;
} Retarget;

static double time_of(const Retarget *retarget, size_t frame)
{
    return retarget->from + (retarget->to - retarget->from) * (double)frame / (double)(retarget->frames - 1);
}

/* Whether anything moves the joint against the nearest one above it that the file has. */
static bool is_animated(const Take *take, int joint)
{
    int above = joint_parent(joint);
    while (above >= 0 && take->bones[above] == NO_NODE)
        above = joint_parent(above);
    int top = above >= 0 ? take->bones[above] : NO_NODE;
    for (int node = take->bones[joint]; node != NO_NODE && node != top; node = take->nodes[node].parent)
        if (take->nodes[node].rotation.count > 0 || (joint == JOINT_HIPS && take->nodes[node].position.count > 0))
            return true;
    return false;
}

/* A limb or the trunk moves as a whole, so a joint of it that the file lacks or leaves alone is held straight. */
static ClipJoints driven_joints(const Take *take)
{
    ClipJoints arm = CLIP_JOINTS(JOINT_UPPER_ARM, JOINT_HAND), driven = 0;
    const ClipJoints wholes[] = {CLIP_LOWER_BODY, CLIP_JOINTS(JOINT_SPINE, JOINT_UPPER_CHEST),
                                 CLIP_JOINTS(JOINT_NECK, JOINT_HEAD), arm, arm << JOINTS_PER_SIDE};
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        driven |= is_animated(take, joint) ? CLIP_JOINT(joint) : 0;
    for (size_t i = 0; i < COUNT_OF(wholes); i++)
        driven |= driven & wholes[i] ? wholes[i] : 0;
    /* An arm points as in the file only from the file's shoulder. */
    for (Side side = 0; side < SIDE_COUNT; side++)
        driven |= driven & CLIP_JOINT(joint_on(side, JOINT_UPPER_ARM)) ? CLIP_JOINT(joint_on(side, JOINT_SHOULDER)) : 0;
    return take_has_legs(take) ? driven : driven & CLIP_UPPER_BODY;
}

static vec3s source_place(const Retarget *retarget, int joint)
{
    return rotation_apply(retarget->fit.upright, retarget->world[retarget->take->bones[joint]].position);
}

/* A take that starts roughly along an axis keeps its slant, which is part of the acting. */
static void face_forward(Retarget *retarget)
{
    take_place(retarget->take, retarget->from, retarget->world);
    vec3s left = GLMS_VEC3_ZERO_INIT;
    const int pairs[] = {JOINT_UPPER_ARM, JOINT_UPPER_LEG};
    for (int i = 0; i < (take_has_legs(retarget->take) ? 2 : 1); i++)
        left = glms_vec3_add(left, direction_of(glms_vec3_sub(source_place(retarget, pairs[i]),
                                                              source_place(retarget, joint_on(SIDE_RIGHT, pairs[i])))));
    float heading = atan2f(-left.z, left.x), square = roundf(heading / GLM_PI_2f) * GLM_PI_2f;
    float turn = fabsf(heading - square) < glm_rad(25) ? square : heading;
    retarget->fit.upright = glms_quat_mul(glms_quatv(-turn, GLMS_YUP), retarget->fit.upright);
}

static void turn_joints(const Retarget *retarget, Pose *pose)
{
    versors world[JOINT_COUNT];
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        int node = retarget->take->bones[joint];
        versors parent = joint == JOINT_HIPS ? glms_quat_identity() : world[joint_parent(joint)];
        world[joint] = node == NO_NODE
                           ? parent
                           : glms_quat_mul(glms_quat_mul(retarget->fit.upright, retarget->world[node].rotation),
                                           retarget->fit.undo[joint]);
        pose_set_rotation(pose, joint, glms_quat_normalize(glms_quat_mul(rotation_inverse(parent), world[joint])));
    }
}

/* The hips go where our ankles then lie as the file's do, so that other proportions do not make the feet slide. */
static void place_hips(Retarget *retarget, const Placement *joints, size_t frame)
{
    const Skeleton *skeleton = &retarget->skeleton;
    float ankle = 0;
    for (int joint = JOINT_FOOT; joint >= 0; joint = joint_parent(joint))
        ankle += skeleton->offsets[joint][1];
    int right = joint_on(SIDE_RIGHT, JOINT_FOOT);
    vec3s feet = glms_vec3_center(source_place(retarget, JOINT_FOOT), source_place(retarget, right));
    feet = glms_vec3_scale(feet, retarget->fit.scale);
    if (frame == 0) {
        float lift = isnan(retarget->fit.ankle_height) ? 0 : ankle - retarget->fit.ankle_height * retarget->fit.scale;
        retarget->origin = (vec3s){{feet.x, -lift, feet.z}};
    }
    vec3s hips = glms_vec3_sub(glms_vec3_sub(feet, retarget->origin),
                               glms_vec3_center(joints[JOINT_FOOT].position, joints[right].position));
    memcpy(&retarget->hips[3 * frame], hips.raw, sizeof hips.raw);
    float lowest = 0; /* Someone may sit on the floor. */
    for (Side side = 0; side < SIDE_COUNT; side++) {
        lowest = fminf(lowest, joints[joint_on(side, JOINT_FOOT)].position.y - ankle);
        lowest =
            fminf(lowest, joints[joint_on(side, JOINT_TOES)].position.y - ankle - skeleton->offsets[JOINT_TOES][1]);
    }
    retarget->clearances[frame] = hips.y + lowest;
}

/* Where the file does not say, the floor is where the feet come down to, but for the odd frame. */
static void settle_hips(Retarget *retarget)
{
    sort_floats(retarget->clearances, retarget->frames);
    float floor = isnan(retarget->fit.ankle_height) ? retarget->clearances[retarget->frames / 10] : 0;
    for (size_t i = 0; i < 3 * retarget->frames; i++)
        retarget->hips[i] = (retarget->hips[i] - (i % 3 == 1 ? floor : 0)) / retarget->skeleton.offsets[JOINT_HIPS][1];
}

static bool all_within(const float *values, size_t count, float most)
{
    while (count > 0 && fabsf(values[count - 1]) <= most)
        count--;
    return count == 0;
}

static bool move_body(Retarget *retarget, ClipData *data, Problem *problem)
{
    Take *take = retarget->take;
    size_t frames = retarget->frames, width = (size_t)JOINT_COUNT * 4;
    retarget->world = arena_alloc(&take->arena, (size_t)take->node_count, sizeof *retarget->world);
    data->rotations = retarget->rotations = arena_alloc(&take->arena, frames * width, sizeof(float));
    data->hips = retarget->hips = arena_alloc(&take->arena, frames * 3, sizeof(float));
    retarget->clearances = arena_alloc(&take->arena, frames, sizeof(float));
    skeleton_build(&retarget->skeleton, REFERENCE_BUILD);
    take_fit(take, &retarget->skeleton, &retarget->fit);
    if (!retarget->fit.is_standard)
        face_forward(retarget);
    for (size_t frame = 0; frame < frames; frame++) {
        Pose pose = {0};
        take_place(take, time_of(retarget, frame), retarget->world);
        turn_joints(retarget, &pose);
        if (!retarget->exact)
            repair_hinges(&pose, &retarget->skeleton);
        memcpy(&retarget->rotations[frame * width], pose.rotations, sizeof pose.rotations);
        Placement joints[JOINT_COUNT];
        pose_place(&retarget->skeleton, &pose, JOINT_COUNT, joints);
        comparison_add(&retarget->comparison, take, retarget->world, retarget->fit.upright, joints);
        if (take_has_legs(take))
            place_hips(retarget, joints, frame);
        if (!all_within(&retarget->rotations[frame * width], width, 2) ||
            !all_within(&retarget->hips[3 * frame], 3, 1e4F))
            return problem_set(problem, 0, "at %.3f s the skeleton has no size, or is over 10 km away",
                               time_of(retarget, frame));
    }
    if (!retarget->exact) {
        repair_jerks(retarget->rotations, frames);
        repair_jolts(retarget->hips, frames);
    }
    settle_hips(retarget);
    return true;
}

/* From VRMA's lookAt, or else from the eyes. */
static const float *look_of(const Retarget *retarget, ClipJoints driven)
{
    Take *take = retarget->take;
    if (take->look.count == 0 && !(driven & CLIP_JOINT(JOINT_EYE)))
        return NULL;
    float *look = arena_alloc(&take->arena, 2 * retarget->frames, sizeof *look);
    for (size_t frame = 0; frame < retarget->frames; frame++) {
        vec3s ahead = GLMS_VEC3_ZERO_INIT;
        for (Side side = 0; side < SIDE_COUNT; side++) {
            versors eye;
            memcpy(eye.raw, &retarget->rotations[(frame * JOINT_COUNT + (size_t)joint_on(side, JOINT_EYE)) * 4],
                   sizeof eye.raw);
            curve_sample(&take->look, time_of(retarget, frame), 4, eye.raw);
            ahead = glms_vec3_add(ahead, direction_of(rotation_apply(eye, GLMS_ZUP)));
        }
        look[2 * frame] = atan2f(ahead.x, ahead.z);
        look[2 * frame + 1] = atan2f(ahead.y, hypotf(ahead.x, ahead.z));
    }
    return look;
}

static void move_face(const Retarget *retarget, ClipData *data)
{
    Take *take = retarget->take;
    const char **names = arena_alloc(&take->arena, take->shape_count, sizeof *names);
    float *weights = arena_alloc(&take->arena, retarget->frames * take->shape_count, sizeof *weights);
    for (size_t shape = 0; shape < take->shape_count; shape++) {
        names[shape] = take->shapes[shape].name;
        for (size_t frame = 0; frame < retarget->frames; frame++) {
            float *weight = &weights[frame * take->shape_count + shape];
            curve_sample(&take->shapes[shape].weight, time_of(retarget, frame), 1, weight);
            *weight = fminf(fmaxf(*weight, 0), 1);
        }
    }
    data->shape_count = take->shape_count;
    data->shapes = names;
    data->weights = weights;
}

static bool choose_span(Retarget *retarget, const ClipImport *import, Problem *problem)
{
    const Take *take = retarget->take;
    double from = retarget->from = fmax(import->from, take->start);
    double to = retarget->to = import->to > 0 ? fmin(import->to, take->end) : take->end;
    if ((import->from > 0 || import->to > 0) && to <= from)
        return problem_set(problem, 0, "nothing lies between \"from\" and \"to\": the motion runs from %.3f to %.3f s",
                           take->start, take->end);
    if (to - from > CLIP_MOST_SECONDS)
        return problem_set(problem, 0, "it lasts %.0f s, past the limit of %d; cut it with \"from\" and \"to\"",
                           to - from, CLIP_MOST_SECONDS);
    retarget->frames = (size_t)fmax(round((to - from) * TICKS_PER_SECOND), 1) + 1;
    return true;
}

static bool shift_marks(const Retarget *retarget, const float *marks, float *shifted, Problem *problem)
{
    double slack = 1.0 / TICKS_PER_SECOND;
    for (int i = 0; i < CLIP_POINTS - 2 && marks != NULL; i++) {
        if (marks[i] < retarget->from - fmax(slack, retarget->take->frame_time) || marks[i] > retarget->to + slack)
            return problem_set(problem, 0, "the phase at %g s lies outside the clip, which runs from %.3f to %.3f s",
                               marks[i], retarget->from, retarget->to);
        shifted[i] = (float)(marks[i] - retarget->from);
    }
    return true;
}

static const Clip *retarget_take(Take *take, const ClipImport *import, Problem *problem)
{
    Retarget retarget = {.take = take, .exact = import->exact};
    float marks[CLIP_POINTS - 2];
    ClipData data = {.loops = import->loops, .marks = import->marks != NULL ? marks : NULL};
    if (!choose_span(&retarget, import, problem) || !shift_marks(&retarget, import->marks, marks, problem) ||
        !take_find_bones(take, import, problem) || !move_body(&retarget, &data, problem))
        return NULL;
    data.frame_count = retarget.frames;
    data.seconds = (float)(retarget.to - retarget.from > 1e-3 ? retarget.to - retarget.from : STILL);
    data.joints = driven_joints(take) & ~import->left_out;
    data.warning = comparison_warning(&retarget.comparison, take, CLIP_WHOLE_BODY & ~import->left_out);
    if (!(import->left_out & CLIP_JOINT(JOINT_HEAD))) {
        data.look = look_of(&retarget, data.joints);
        move_face(&retarget, &data);
    }
    if (data.joints != 0 || data.look != NULL || data.shape_count > 0)
        return clip_create(&data);
    problem_set(problem, 0, "it moves no joint%s", import->left_out != 0 ? " of its mask" : "");
    return NULL;
}

static bool read_take(Take *take, ClipBytes file, const ClipImport *import, Problem *problem)
{
    if (file.length == 0)
        return problem_set(problem, 0, "the file is empty");
    if (file.length > CLIP_MOST_FILE_BYTES)
        return problem_set(problem, 0, "the file is past the limit of %d MiB", CLIP_MOST_FILE_BYTES >> 20);
    size_t mark = utf8_bom_length(file.bytes, file.length);
    file = (ClipBytes){file.bytes + mark, file.length - mark};
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        take->bones[joint] = NO_NODE;
    if (gltf_recognises(file))
        return gltf_read(take, file, import, problem);
    return bvh_read(take, file, problem) &&
           (import->animation == NULL || problem_set(problem, 0, "a BVH file has one motion, so it takes no \"clip\""));
}

const Clip *clip_import(ClipBytes file, const ClipImport *import, Problem *problem)
{
    Take take = {0};
    const Clip *clip = read_take(&take, file, import, problem) ? retarget_take(&take, import, problem) : NULL;
    arena_free(&take.arena);
    return clip;
}
