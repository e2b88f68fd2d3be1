#include "tests/unit/coexist/duet.h"

versors turned_by(float x_degrees, float y_degrees, float z_degrees)
{
    return glms_quat_normalize(rotation_by(glm_rad(x_degrees), glm_rad(y_degrees), glm_rad(z_degrees)));
}

float degrees_apart(versors a, versors b)
{
    return glm_deg(glms_vec3_norm(rotation_vector(glms_quat_mul(rotation_inverse(a), b))));
}

void animation_standing(double time __attribute__((unused)), Pose *pose)
{
    glm_quat_identity_array(pose->rotations, JOINT_COUNT);
    glm_vec3_copy((vec3){0, 0.95F, 0}, pose->root);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        pose_set_rotation(pose, joint_on(side, JOINT_UPPER_ARM), rotation_on(side, turned_by(0, 0, -68)));
        pose_set_rotation(pose, joint_on(side, JOINT_LOWER_ARM), rotation_on(side, turned_by(0, -60, 0)));
    }
}

void animation_swaying(double time, Pose *pose)
{
    float slow = (float)sin(1.7 * time), quick = (float)sin(2.9 * time);
    animation_standing(time, pose);
    pose->root[0] += 0.3F * slow;
    pose_set_rotation(pose, JOINT_HIPS, turned_by(0, 12 * quick, 3 * slow));
    for (int joint = JOINT_SPINE; joint <= JOINT_UPPER_CHEST; joint++)
        pose_set_rotation(pose, joint, turned_by(4 * quick, 6 * slow, 2 * quick));
    pose_set_rotation(pose, JOINT_HEAD, turned_by(5 * slow, 30 * (float)sin(1.1 * time), 0));
    pose_set_rotation(pose, JOINT_UPPER_LEG, turned_by(-10 * quick * quick, 0, 0));
}

Duet *duet_create(const char *config, Animation *animation, bool alive)
{
    Duet *duet = memory_zeroed(1, sizeof *duet);
    *duet = (Duet){.show = show_create(config), .animation = animation, .every = 1, .joints = UINT64_MAX};
    scene_destroy(duet->show->scene);
    duet->show->scene = scene_create(duet->show->config, 1, !alive);
    show_send(duet->show, "{'type':'create'}");
    return duet;
}

void duet_destroy(Duet *duet)
{
    assert_no_warning(duet->show);
    show_destroy(duet->show);
    free(duet);
}

static void put_floats(Text *text, const float *values, int count)
{
    for (int i = 0; i < count; i++) {
        text_put(text, i == 0 ? "[" : ",");
        text_number(text, values[i], 7);
    }
    text_put(text, "]");
}

static void send_base(const Duet *duet)
{
    Text text = {0};
    text_put(&text, "{'type':'base','rotations':{");
    for (int joint = 0, sent = 0; joint < JOINT_COUNT; joint++) {
        if (!(duet->joints >> joint & 1))
            continue;
        text_printf(&text, "%s'%s':", sent++ > 0 ? "," : "", joint_name(joint));
        put_floats(&text, duet->base.rotations[joint], 4);
    }
    text_put(&text, duet->joints & 1 ? "},'root':" : "}");
    if (duet->joints & 1)
        put_floats(&text, duet->base.root, 3);
    text_put(&text, "}");
    show_send(duet->show, text.bytes);
    text_free(&text);
}

static vec3s spin(const Duet *duet, int frame, int joint)
{
    return rotation_vector(glms_quat_mul(rotation_inverse(pose_rotation(&duet->poses[frame + 1], joint)),
                                         pose_rotation(&duet->poses[frame], joint)));
}

static void check_for_pops(const Duet *duet)
{
    const float per_second_squared = TICKS_PER_SECOND * TICKS_PER_SECOND;
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        float turn = glm_deg(glms_vec3_distance(spin(duet, 0, joint), spin(duet, 1, joint))) * per_second_squared;
        bool is_eye = joint == JOINT_EYE || joint == RIGHT_OF(JOINT_EYE);
        assert_that(is_eye || turn < (joint < JOINT_EYE ? 6000 : 20000), "%s turns at %g deg/s^2 at %g s",
                    joint_name(joint), turn, duet->time);
    }
    const int watched[] = {JOINT_HIPS, JOINT_HEAD, JOINT_HAND, RIGHT_OF(JOINT_HAND)};
    for (size_t i = 0; i < COUNT_OF(watched); i++) {
        int joint = watched[i];
        vec3s middle = glms_vec3_center(duet->joints_at[0][joint].position, duet->joints_at[2][joint].position);
        float push = 2 * glms_vec3_distance(middle, duet->joints_at[1][joint].position) * per_second_squared;
        assert_that(push < (i < 2 ? 40 : 90), "%s moves at %g m/s^2 at %g s", joint_name(joint), push, duet->time);
    }
}

void duet_step(Duet *duet)
{
    int64_t tick = scene_next_tick(duet->show->scene);
    duet->time = (double)tick / TICKS_PER_SECOND;
    if (duet->animation != NULL) {
        duet->animation(duet->time, &duet->base);
        if (tick % duet->every == 0)
            send_base(duet);
    }
    show_step(duet->show);
    const CharacterView *view = scene_character(duet->show->scene, 0);
    if (view->frozen) {
        duet->frames = 0;
        return;
    }
    memmove(&duet->poses[1], &duet->poses[0], 2 * sizeof duet->poses[0]);
    memmove(&duet->joints_at[1], &duet->joints_at[0], 2 * sizeof duet->joints_at[0]);
    duet->poses[0] = *view->pose;
    pose_place(view->skeleton, view->pose, JOINT_COUNT, duet->joints_at[0]);
    pose_place(view->skeleton, &duet->base, JOINT_COUNT, duet->base_joints);
    if (++duet->frames >= 3 && !duet->may_pop)
        check_for_pops(duet);
}

bool duet_until(Duet *duet, double time)
{
    duet_step(duet);
    return duet->time < time - TICK_TIME / 2;
}

void duet_run_to(Duet *duet, double time)
{
    while (duet_until(duet, time))
        continue;
}

void duet_set(Duet *duet, const char *members)
{
    Text text = {0};
    text_printf(&text, "{'type':'set','config':{'coexistence':{%s}}}", members);
    show_send(duet->show, text.bytes);
    text_free(&text);
}

bool duet_is_frozen(const Duet *duet)
{
    return scene_character(duet->show->scene, 0)->frozen;
}

float duet_off_base(const Duet *duet, int joint)
{
    return degrees_apart(pose_rotation(&duet->poses[0], joint), pose_rotation(&duet->base, joint));
}

float duet_worst_off_base(const Duet *duet)
{
    float worst = 0;
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (joint != JOINT_EYE && joint != RIGHT_OF(JOINT_EYE))
            worst = fmaxf(worst, duet_off_base(duet, joint));
    return worst;
}

float duet_off_target(const Duet *duet, int joint, vec3s point)
{
    vec3s seen = placement_local(duet->joints_at[0][joint], point);
    return glm_deg(atan2f(hypotf(seen.x, seen.y), seen.z));
}
