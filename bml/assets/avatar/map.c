/* The form of a map, by which a user overrides the guesses. */
#include "bml/assets/avatar/analysis.h"

#include <string.h>

enum { MAP_VERSION = 1, MOST_MAPPED_SHAPES = 512 };

static void check_bones(const JsonAt *bones)
{
    const char *names[JOINT_COUNT + 1] = {0}, *name;
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        names[joint] = joint_name(joint);
    json_object(bones, names);
    JSON_EACH (bone, bones)
        if (!cJSON_IsNull(bone.value))
            json_string(&bone, NULL, &name);
}

static void check_shapes(const JsonAt *shapes)
{
    if (json_object(shapes, NULL) && cJSON_GetArraySize(shapes->value) > MOST_MAPPED_SHAPES)
        json_fail(shapes, "there are more than the limit of %d", MOST_MAPPED_SHAPES);
    JSON_EACH (shape, shapes) {
        float weight;
        if (shape.key[0] == '\0' || strlen(shape.key) > LONGEST_AVATAR_NAME)
            json_fail(shapes, "a shape's name must be 1 to %d bytes long", LONGEST_AVATAR_NAME);
        if (!cJSON_IsNull(shape.value) && !cJSON_IsString(shape.value) && !cJSON_IsObject(shape.value))
            json_fail(&shape, "expected a morph's name, an object of morphs and their weights, or null");
        JSON_EACH (part, &shape)
            json_float(&part, NULL, -4, 4, &weight);
    }
}

bool avatar_map_check(const JsonAt *map)
{
    JsonAt version = json_child(map, "version"), bones = json_child(map, "bones"), shapes = json_child(map, "shapes");
    if (version.value != NULL && cJSON_GetNumberValue(version.value) != MAP_VERSION)
        return json_fail(&version, "this release reads map version %d alone", MAP_VERSION);
    const char *file;
    float number;
    json_object(map, NAMES("version", "$schema", "file", "height", "bones", "shapes", "jawAngle"));
    json_string(map, "file", &file);
    json_float(map, "height", SHORTEST_AVATAR, TALLEST_AVATAR, &number);
    json_float(map, "jawAngle", 0, MOST_JAW_DEGREES, &number);
    check_bones(&bones);
    check_shapes(&shapes);
    return !map->problem->found;
}
