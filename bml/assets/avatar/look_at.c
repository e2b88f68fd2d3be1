#include "bml/assets/avatar/look_at.h"
#include "bml/assets/avatar/physique.h"

#include <math.h>

/* Degrees. Our eyes turn about this far, where a VRM's ranges are mostly written for 90. */
static const float EYE_RANGE = 40;

static const float LEAST_INPUT = 0.01F, MOST_DEGREES = 90, USUAL_DEGREES = 10;

/* Ranges that ask for more were written with a curve that holds them back. */
static const float MOST_WEIGHT = 2;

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

float look_at_map(const LookAt *look, LookWay way, float degrees)
{
    return glm_clamp_zo(degrees / look->ranges[way][0]) * look->ranges[way][1];
}
