/* Reads the settings for living with an animation, and the poses that a renderer sends. */
#include "bml/body/state.h"

static const char *const DRIVER_NAMES[] = {"gaze", "head", "gestures", "ambient", NULL};

static void read_smoothing(const JsonAt *parent, Coexistence *settings)
{
    JsonAt at = json_child(parent, "smoothing");
    float degrees = settings->snap_angle / DEGREES;
    json_object(&at, NAMES("enabled", "response", "snapThreshold", "snapDistance"));
    json_bool(&at, "enabled", &settings->smoothing);
    json_float(&at, "response", 0, 2, &settings->response);
    json_float(&at, "snapThreshold", 0, 180, &degrees);
    json_float(&at, "snapDistance", 0, 100, &settings->snap_distance);
    settings->snap_angle = degrees * DEGREES;
}

static void read_eyes(const JsonAt *parent, Coexistence *settings)
{
    JsonAt at = json_child(parent, "eyes");
    int steps_aside = settings->eyes_step_aside;
    json_object(&at, NAMES("whenAnimated", "keepSmallMovements", "settleTime"));
    json_choice(&at, "whenAnimated", NAMES("keepLooking", "stepAside"), &steps_aside);
    json_bool(&at, "keepSmallMovements", &settings->small_movements);
    json_float(&at, "settleTime", 0.05F, 10, &settings->eyes_settle);
    settings->eyes_step_aside = steps_aside;
}

Coexistence coexistence_defaults(void)
{
    return (Coexistence){.drivers = {true, true, true, true},
                         .ownership = true,
                         .handback = 0.4F,
                         .debounce = 0.15F,
                         .ambient_in_look = 0.5F,
                         .timeout = 10,
                         .smoothing = true,
                         .response = 0.06F,
                         .snap_angle = 45 * DEGREES,
                         .snap_distance = 1,
                         .eyes_step_aside = true,
                         .small_movements = true,
                         .eyes_settle = 0.6F};
}

bool coexistence_read(const JsonAt *at, Coexistence *settings)
{
    *settings = coexistence_defaults();
    json_object(at, NAMES("drivers", "boneOwnership", "handbackTime", "releaseDebounce", "ambientInLook", "baseTimeout",
                          "smoothing", "eyes", "hands"));
    json_bool(at, "boneOwnership", &settings->ownership);
    json_float(at, "handbackTime", 0, 5, &settings->handback);
    json_float(at, "releaseDebounce", 0, 5, &settings->debounce);
    json_float(at, "ambientInLook", 0, 1, &settings->ambient_in_look);
    json_float(at, "baseTimeout", 0, 3600, &settings->timeout);
    read_smoothing(at, settings);
    read_eyes(at, settings);

    JsonAt drivers = json_child(at, "drivers"), hands = json_child(at, "hands");
    json_object(&drivers, DRIVER_NAMES);
    for (Driver driver = 0; driver < DRIVER_COUNT; driver++)
        json_bool(&drivers, DRIVER_NAMES[driver], &settings->drivers[driver]);
    json_object(&hands, NAMES("left", "right"));
    json_float(&hands, "left", 0, 1, &settings->hands[SIDE_LEFT]);
    return json_float(&hands, "right", 0, 1, &settings->hands[SIDE_RIGHT]);
}

void body_coexist(Body *body, const Coexistence *settings)
{
    body->coexistence = *settings;
}

static bool read_rotation(const JsonAt *at, BasePose *base)
{
    int joint = joint_find(at->key);
    if (joint < 0) {
        Suggestion suggestion = {.wanted = at->key};
        for (int known = 0; known < JOINT_COUNT; known++)
            suggestion_offer(&suggestion, joint_name(known));
        return json_fail_unknown(at->parent, "joint", &suggestion);
    }
    float *rotation = base->pose.rotations[joint];
    if (!json_floats(at, NULL, 4, -2, 2, rotation))
        return false;
    float length = glm_quat_norm(rotation);
    if (!(fabsf(length - 1) <= 0.1F))
        return json_fail(at, "a rotation is a quaternion x, y, z, w of length 1, not %.3g", (double)length);
    glm_quat_normalize(rotation);
    base->joints |= CLIP_JOINT(joint);
    return true;
}

bool base_pose_read(const JsonAt *command, float farthest, BasePose *base)
{
    *base = (BasePose){.has_root = json_child(command, "root").value != NULL};
    JsonAt rotations = json_child(command, "rotations");
    json_bool(command, "clear", &base->clear);
    json_floats(command, "root", 3, -farthest, farthest, base->pose.root);
    json_object(&rotations, NULL);
    JSON_EACH (rotation, &rotations)
        read_rotation(&rotation, base);
    return !command->problem->found;
}
