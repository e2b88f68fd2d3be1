/* Reads the settings for living with an animation, and the poses that a renderer sends. */
#include "bml/body/library/config.h"

#include "bml/base/setting.h"

Coexistence coexistence_read(const JsonAt *root)
{
    Coexistence settings = {0};
    JsonAt at = json_child(root, "coexistence"), drivers = json_child(&at, "drivers"),
           smoothing = json_child(&at, "smoothing"), eyes = json_child(&at, "eyes");
    for (size_t i = 0; i < COUNT_OF(settings.drivers); i++)
        SETTING_READ(&drivers, drivers.setting->keys[i], settings.drivers[i]);
    SETTING_READ(&at, "boneOwnership", settings.ownership);
    SETTING_READ(&at, "handbackTime", settings.handback);
    SETTING_READ(&at, "releaseDebounce", settings.debounce);
    SETTING_READ(&at, "ambientInLook", settings.ambient_in_look);
    SETTING_READ(&at, "baseTimeout", settings.timeout);
    SETTING_READ(&smoothing, "enabled", settings.smoothing);
    SETTING_READ(&smoothing, "response", settings.response);
    SETTING_READ(&smoothing, "snapThreshold", settings.snap_angle);
    SETTING_READ(&smoothing, "snapDistance", settings.snap_distance);
    SETTING_READ(&eyes, "whenAnimated", settings.eyes_step_aside);
    SETTING_READ(&eyes, "keepSmallMovements", settings.small_movements);
    SETTING_READ(&eyes, "settleTime", settings.eyes_settle);
    setting_floats(&at, "hands", settings.hands);
    return settings;
}

Coexistence coexistence_defaults(void)
{
    JsonAt nothing = setting_root(NULL, &(Problem){0});
    return coexistence_read(&nothing);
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
