#include "tests/unit/coexist/renderer.h"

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

Renderer *renderer_create(const char *config, Animation *animation, bool alive)
{
    Renderer *renderer = memory_zeroed(1, sizeof *renderer);
    *renderer = (Renderer){.sim = sim_create(config), .animation = animation, .every = 1, .joints = UINT64_MAX};
    scene_destroy(renderer->sim->scene);
    renderer->sim->scene = scene_create(renderer->sim->config, 1, !alive);
    sim_send(renderer->sim, "{'type':'create'}");
    return renderer;
}

void renderer_destroy(Renderer *renderer)
{
    assert_no_warning(renderer->sim);
    sim_destroy(renderer->sim);
    free(renderer);
}

static void put_floats(Text *text, const float *values, int count)
{
    for (int i = 0; i < count; i++) {
        text_put(text, i == 0 ? "[" : ",");
        text_number(text, values[i], 7);
    }
    text_put(text, "]");
}

static void send_base(const Renderer *renderer)
{
    Text text = {0};
    text_put(&text, "{'type':'base','rotations':{");
    for (int joint = 0, sent = 0; joint < JOINT_COUNT; joint++) {
        if (!(renderer->joints >> joint & 1))
            continue;
        text_printf(&text, "%s'%s':", sent++ > 0 ? "," : "", joint_name(joint));
        put_floats(&text, renderer->base.rotations[joint], 4);
    }
    text_put(&text, renderer->joints & 1 ? "},'root':" : "}");
    if (renderer->joints & 1)
        put_floats(&text, renderer->base.root, 3);
    text_put(&text, "}");
    sim_send(renderer->sim, text.bytes);
    text_free(&text);
}

static vec3s spin(const Renderer *renderer, int frame, int joint)
{
    return rotation_vector(glms_quat_mul(rotation_inverse(pose_rotation(&renderer->poses[frame + 1], joint)),
                                         pose_rotation(&renderer->poses[frame], joint)));
}

static void check_for_pops(const Renderer *renderer)
{
    const float per_second_squared = TICKS_PER_SECOND * TICKS_PER_SECOND;
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        float turn =
            glm_deg(glms_vec3_distance(spin(renderer, 0, joint), spin(renderer, 1, joint))) * per_second_squared;
        bool is_eye = joint == JOINT_EYE || joint == RIGHT_OF(JOINT_EYE);
        assert_that(is_eye || turn < (joint < JOINT_EYE ? 6000 : 20000), "%s turns at %g deg/s^2 at %g s",
                    joint_name(joint), turn, renderer->time);
    }
    const int watched[] = {JOINT_HIPS, JOINT_HEAD, JOINT_HAND, RIGHT_OF(JOINT_HAND)};
    for (size_t i = 0; i < COUNT_OF(watched); i++) {
        int joint = watched[i];
        vec3s middle = glms_vec3_center(renderer->joints_at[0][joint].position, renderer->joints_at[2][joint].position);
        float push = 2 * glms_vec3_distance(middle, renderer->joints_at[1][joint].position) * per_second_squared;
        assert_that(push < (i < 2 ? 40 : 90), "%s moves at %g m/s^2 at %g s", joint_name(joint), push, renderer->time);
    }
}

void renderer_step(Renderer *renderer)
{
    int64_t tick = scene_next_tick(renderer->sim->scene);
    renderer->time = (double)tick / TICKS_PER_SECOND;
    if (renderer->animation != NULL) {
        renderer->animation(renderer->time, &renderer->base);
        if (tick % renderer->every == 0)
            send_base(renderer);
    }
    sim_step(renderer->sim);
    const CharacterView *view = scene_character(renderer->sim->scene, 0);
    if (view->frozen) {
        renderer->frames = 0;
        return;
    }
    memmove(&renderer->poses[1], &renderer->poses[0], 2 * sizeof renderer->poses[0]);
    memmove(&renderer->joints_at[1], &renderer->joints_at[0], 2 * sizeof renderer->joints_at[0]);
    renderer->poses[0] = *view->pose;
    pose_place(view->skeleton, view->pose, JOINT_COUNT, renderer->joints_at[0]);
    pose_place(view->skeleton, &renderer->base, JOINT_COUNT, renderer->base_joints);
    if (++renderer->frames >= 3 && !renderer->may_pop)
        check_for_pops(renderer);
}

bool renderer_until(Renderer *renderer, double time)
{
    renderer_step(renderer);
    return renderer->time < time - TICK_TIME / 2;
}

void renderer_run_to(Renderer *renderer, double time)
{
    while (renderer_until(renderer, time))
        continue;
}

void renderer_set(Renderer *renderer, const char *members)
{
    Text text = {0};
    text_printf(&text, "{'type':'set','config':{'coexistence':{%s}}}", members);
    sim_send(renderer->sim, text.bytes);
    text_free(&text);
}

bool renderer_is_frozen(const Renderer *renderer)
{
    return scene_character(renderer->sim->scene, 0)->frozen;
}

float renderer_off_base(const Renderer *renderer, int joint)
{
    return degrees_apart(pose_rotation(&renderer->poses[0], joint), pose_rotation(&renderer->base, joint));
}

float renderer_worst_off_base(const Renderer *renderer)
{
    float worst = 0;
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (joint != JOINT_EYE && joint != RIGHT_OF(JOINT_EYE))
            worst = fmaxf(worst, renderer_off_base(renderer, joint));
    return worst;
}

float renderer_off_target(const Renderer *renderer, int joint, vec3s point)
{
    vec3s seen = placement_local(renderer->joints_at[0][joint], point);
    return glm_deg(atan2f(hypotf(seen.x, seen.y), seen.z));
}
