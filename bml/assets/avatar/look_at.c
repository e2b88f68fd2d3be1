#include "bml/assets/avatar/look_at.h"
#include "bml/assets/avatar/physique.h"

#include <math.h>

/* Degrees. Our eyes turn about this far, where a VRM's ranges are mostly written for 90. */
static const float EYE_RANGE = 40;

static const float LEAST_INPUT = 0.01F, MOST_DEGREES = 90, USUAL_DEGREES = 10;

/* Ranges that ask for more were written with a curve that holds them back. */
static const float MOST_WEIGHT = 2;

const char *const LOOK_EXPRESSIONS[] = {"lookLeft", "lookRight", "lookDown", "lookUp"};

static const char *const TYPES[] = {"bone", "expression", NULL};

static const struct {
    const char *ours, *vrm0, *vrm1;
} WAYS[LOOK_WAY_COUNT] = {{"inner", "lookAtHorizontalInner", "rangeMapHorizontalInner"},
                          {"outer", "lookAtHorizontalOuter", "rangeMapHorizontalOuter"},
                          {"down", "lookAtVerticalDown", "rangeMapVerticalDown"},
                          {"up", "lookAtVerticalUp", "rangeMapVerticalUp"}};

static float number_within(const cJSON *number, float usual, float least, float most)
{
    return cJSON_IsNumber(number) ? (float)fmin(fmax(number->valuedouble, least), most) : usual;
}

LookAt look_at_of_vrm(const cJSON *vrm)
{
    bool is_vrm1 = json_member(vrm, "lookAt") != NULL;
    const cJSON *owner = json_member(vrm, is_vrm1 ? "lookAt" : "firstPerson");
    const char *type = cJSON_GetStringValue(json_member(owner, is_vrm1 ? "type" : "lookAtTypeName"));
    bool by_bone = type == NULL || name_matches(type, "bone");
    /* VRM 1.0 has a firstPerson too, which says nothing of the eyes. */
    LookAt look = {.exists = is_vrm1 || type != NULL, .type = by_bone ? LOOK_BY_BONE : LOOK_BY_EXPRESSION};
    for (int way = 0; way < LOOK_WAY_COUNT; way++) {
        const cJSON *range = json_member(owner, is_vrm1 ? WAYS[way].vrm1 : WAYS[way].vrm0);
        const cJSON *input = json_member(range, is_vrm1 ? "inputMaxValue" : "xRange");
        const cJSON *output = json_member(range, is_vrm1 ? "outputScale" : "yRange");
        float *ours = look.ranges[way];
        ours[1] =
            by_bone ? number_within(output, USUAL_DEGREES, 0, MOST_DEGREES) : number_within(output, 1, 0, MOST_WEIGHT);
        /* A bone never turns farther than the eye that it shows. */
        ours[0] = by_bone ? fmaxf(ours[1], EYE_RANGE) : number_within(input, EYE_RANGE, LEAST_INPUT, EYE_RANGE);
    }
    return look;
}

cJSON *look_at_write(const LookAt *look)
{
    cJSON *out = cJSON_CreateObject();
    cJSON_AddStringToObject(out, "type", TYPES[look->type]);
    for (int way = 0; way < LOOK_WAY_COUNT; way++)
        cJSON_AddItemToObject(out, WAYS[way].ours, avatar_json_numbers(look->ranges[way], 2));
    return out;
}

bool look_at_read(const JsonAt *at, LookAt *look)
{
    *look = (LookAt){0};
    if (at->value == NULL)
        return !at->problem->found;
    int type = LOOK_BY_BONE;
    json_object(at, NAMES("type", "inner", "outer", "down", "up"));
    json_require(at, "type");
    json_choice(at, "type", TYPES, &type);
    for (int way = 0; way < LOOK_WAY_COUNT; way++) {
        json_require(at, WAYS[way].ours);
        if (json_floats(at, WAYS[way].ours, 2, 0, MOST_DEGREES, look->ranges[way]) && look->ranges[way][0] == 0)
            json_fail(at, "the range \"%s\" must end at more than 0 degrees", WAYS[way].ours);
    }
    look->type = (LookType)type;
    look->exists = !at->problem->found;
    return look->exists;
}

/* Degrees or a weight, for an eye that is turned that way by `degrees`; 0 if they are negative. */
static float look_at_map(const LookAt *look, LookWay way, float degrees)
{
    return glm_clamp_zo(degrees / look->ranges[way][0]) * look->ranges[way][1];
}

/* Degrees. */
typedef struct {
    float left, down;
} Sight;

static vec3s line_of(const Pose *pose, Side side)
{
    return rotation_apply(pose_rotation(pose, joint_on(side, JOINT_EYE)), (vec3s){{0, 0, 1}});
}

/* A lookAt has one direction for both eyes. */
static Sight sight_of(const Pose *pose)
{
    vec3s line = glms_vec3_add(line_of(pose, SIDE_LEFT), line_of(pose, SIDE_RIGHT));
    return (Sight){glm_deg(atan2f(line.x, line.z)), glm_deg(atan2f(-line.y, hypotf(line.x, line.z)))};
}

static versors turn_of_eye(const LookAt *look, Side side, Sight sight)
{
    float outward = side == SIDE_LEFT ? sight.left : -sight.left;
    float out = look_at_map(look, LOOK_OUTER, outward) - look_at_map(look, LOOK_INNER, -outward);
    float down = look_at_map(look, LOOK_DOWN, sight.down) - look_at_map(look, LOOK_UP, -sight.down);
    return glms_quat_mul(rotation_by(0, glm_rad(side == SIDE_LEFT ? out : -out), 0), rotation_by(glm_rad(down), 0, 0));
}

void look_at_limit_bones(const LookAt *look, Pose *pose)
{
    if (!look->exists)
        return;
    Sight sight = look->type == LOOK_BY_BONE ? sight_of(pose) : (Sight){0};
    for (Side side = 0; side < SIDE_COUNT; side++)
        pose_set_rotation(pose, joint_on(side, JOINT_EYE), turn_of_eye(look, side, sight));
}

void look_at_weigh_expressions(const LookAt *look, const Pose *pose, float weights[LOOK_EXPRESSION_COUNT])
{
    static const LookWay RANGES[] = {LOOK_OUTER, LOOK_OUTER, LOOK_DOWN, LOOK_UP};
    bool shows = look->exists && look->type == LOOK_BY_EXPRESSION;
    Sight sight = shows ? sight_of(pose) : (Sight){0};
    const float degrees[] = {sight.left, -sight.left, sight.down, -sight.down};
    for (int i = 0; i < LOOK_EXPRESSION_COUNT; i++)
        weights[i] = shows ? look_at_map(look, RANGES[i], degrees[i]) : 0;
}
