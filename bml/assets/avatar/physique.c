#include "bml/assets/avatar/physique.h"

#include <string.h>

static const float REFERENCE_TRUNK = 0.465F;

/* Metres. Motion divides by the lengths of limbs. */
static const float SHORTEST_PART = 0.01F, THINNEST_PART = 0.002F, LONGEST_PART = 4;

cJSON *avatar_json_number(float value)
{
    return cJSON_CreateNumber(round((double)value * 1e5) / 1e5 + 0.0);
}

cJSON *avatar_json_numbers(const float *values, int count)
{
    cJSON *array = cJSON_CreateArray();
    for (int i = 0; i < count; i++)
        cJSON_AddItemToArray(array, avatar_json_number(values[i]));
    return array;
}

/* From the floor. */
static vec3s physique_joint(const Physique *physique, int joint)
{
    vec3s place = GLMS_VEC3_ZERO_INIT;
    for (; joint >= 0; joint = joint_parent(joint))
        place = glms_vec3_add(place, physique->offsets[joint]);
    return place;
}

float physique_trunk_scale(const Physique *physique)
{
    return (physique_joint(physique, JOINT_UPPER_ARM).y - physique_joint(physique, JOINT_UPPER_LEG).y) /
           REFERENCE_TRUNK;
}

static cJSON *write_girth(Girth girth)
{
    cJSON *out = cJSON_CreateObject();
    cJSON_AddItemToObject(out, "halfWidth", avatar_json_number(girth.half_width));
    cJSON_AddItemToObject(out, "front", avatar_json_number(girth.front));
    cJSON_AddItemToObject(out, "back", avatar_json_number(girth.back));
    return out;
}

static cJSON *write_skin(const SkinPoints *skin)
{
    cJSON *out = cJSON_CreateArray();
    for (int i = 0; i < skin->count; i++)
        cJSON_AddItemToArray(out, avatar_json_numbers(skin->items[i].raw, 3));
    return out;
}

cJSON *physique_write(const Physique *physique)
{
    cJSON *out = cJSON_CreateObject();
    cJSON_AddItemToObject(out, "height", avatar_json_number(physique->height));
    cJSON *offsets = cJSON_AddObjectToObject(out, "offsets");
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        cJSON_AddItemToObject(offsets, joint_name(joint), avatar_json_numbers(physique->offsets[joint].raw, 3));
    cJSON_AddItemToObject(out, "handScale", avatar_json_number(physique->hand_scale));
    cJSON_AddItemToObject(out, "skull", avatar_json_numbers(physique->skull.raw, 3));
    cJSON_AddItemToObject(out, "skullRadius", avatar_json_number(physique->skull_radius));
    cJSON_AddItemToObject(out, "forehead", avatar_json_numbers(physique->forehead.raw, 3));
    cJSON_AddItemToObject(out, "mouth", avatar_json_numbers(physique->mouth.raw, 3));
    cJSON_AddItemToObject(out, "chin", avatar_json_numbers(physique->chin.raw, 3));
    cJSON_AddItemToObject(out, "ear", avatar_json_numbers(physique->ear.raw, 3));
    cJSON_AddItemToObject(out, "ribs", write_girth(physique->ribs));
    cJSON_AddItemToObject(out, "pelvis", write_girth(physique->pelvis));
    cJSON_AddItemToObject(out, "belly", avatar_json_number(physique->belly));
    cJSON_AddItemToObject(out, "thighRadius", avatar_json_number(physique->thigh_radius));
    cJSON_AddItemToObject(out, "headSkin", write_skin(&physique->head_skin));
    cJSON_AddItemToObject(out, "trunkSkin", write_skin(&physique->trunk_skin));
    return out;
}

static void read_number(const JsonAt *at, const char *key, float low, float high, float *out)
{
    json_require(at, key);
    json_float(at, key, low, high, out);
}

static void read_point(const JsonAt *at, const char *key, vec3s *out)
{
    json_require(at, key);
    json_floats(at, key, 3, -LONGEST_PART, LONGEST_PART, out->raw);
}

static void read_girth(const JsonAt *owner, const char *key, Girth *girth)
{
    JsonAt at = json_child(owner, key);
    json_require(owner, key);
    json_object(&at, NAMES("halfWidth", "front", "back"));
    read_number(&at, "halfWidth", THINNEST_PART, LONGEST_PART, &girth->half_width);
    read_number(&at, "back", -LONGEST_PART, LONGEST_PART, &girth->back);
    read_number(&at, "front", girth->back + THINNEST_PART, LONGEST_PART, &girth->front);
}

static void read_skin(const JsonAt *owner, const char *key, SkinPoints *skin)
{
    JsonAt at = json_child(owner, key);
    skin->count = 0;
    json_array(&at, 0, MOST_SKIN_POINTS);
    JSON_EACH (item, &at)
        json_floats(&item, NULL, 3, -LONGEST_PART, LONGEST_PART, skin->items[skin->count++].raw);
}

static void read_offsets(const JsonAt *at, Physique *physique)
{
    const char *names[JOINT_COUNT + 1] = {0};
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        names[joint] = joint_name(joint);
    json_object(at, names);
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        read_point(at, names[joint], &physique->offsets[joint]);

    const vec3s *offsets = physique->offsets;
    const struct {
        const char *name;
        float length;
    } PARTS[] = {{"upper arm", offsets[JOINT_LOWER_ARM].x},
                 {"forearm", offsets[JOINT_HAND].x},
                 {"thigh", -offsets[JOINT_LOWER_LEG].y},
                 {"shin", -offsets[JOINT_FOOT].y},
                 {"trunk", physique_trunk_scale(physique) * REFERENCE_TRUNK},
                 {"height of the hips", offsets[JOINT_HIPS].y}};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        if (!(PARTS[i].length >= SHORTEST_PART))
            json_fail(at, "the %s is under the limit of %g m", PARTS[i].name, SHORTEST_PART);
}

bool physique_read(const JsonAt *at, Physique *physique)
{
    JsonAt offsets = json_child(at, "offsets");
    json_object(at, NAMES("height", "offsets", "handScale", "skull", "skullRadius", "forehead", "mouth", "chin", "ear",
                          "ribs", "pelvis", "belly", "thighRadius", "headSkin", "trunkSkin"));
    read_number(at, "height", SHORTEST_AVATAR, TALLEST_AVATAR, &physique->height);
    json_require(at, "offsets");
    read_offsets(&offsets, physique);
    read_number(at, "handScale", 0.05F, 5, &physique->hand_scale);
    read_point(at, "skull", &physique->skull);
    read_number(at, "skullRadius", THINNEST_PART, LONGEST_PART, &physique->skull_radius);
    read_point(at, "forehead", &physique->forehead);
    read_point(at, "mouth", &physique->mouth);
    read_point(at, "chin", &physique->chin);
    read_point(at, "ear", &physique->ear);
    read_girth(at, "ribs", &physique->ribs);
    read_girth(at, "pelvis", &physique->pelvis);
    read_number(at, "belly", -LONGEST_PART, LONGEST_PART, &physique->belly);
    read_number(at, "thighRadius", THINNEST_PART, LONGEST_PART, &physique->thigh_radius);
    read_skin(at, "headSkin", &physique->head_skin);
    read_skin(at, "trunkSkin", &physique->trunk_skin);
    return !at->problem->found;
}

const Physique *physique_of_avatar(const JsonAt *avatar, Arena *arena)
{
    if (!cJSON_IsObject(avatar->value) || !json_require(avatar, "physique"))
        return NULL;
    JsonAt at = json_child(avatar, "physique");
    Physique *physique = arena_alloc(arena, 1, sizeof *physique);
    const char *eyes = cJSON_GetStringValue(json_child(avatar, "eyes").value);
    physique->has_fixed_eyes = eyes != NULL && strcmp(eyes, "none") == 0;
    return physique_read(&at, physique) ? physique : NULL;
}
