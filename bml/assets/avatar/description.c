/* Reads a description. All of it is checked, since a client may send one and every renderer is passed it. */
#include "bml/assets/avatar/analysis.h"
#include "bml/face/face.h"

#include <stdlib.h>
#include <string.h>

/* The optional ones come first. */
enum { OPTIONAL_MEMBERS = 2 };
static const char *const MEMBERS[] = {
    "expressions", "lookAt", "version",  "id",        "name",  "format",   "mouth",  "eyes",    "jawAngle", "notes",
    "rotation",    "scale",  "position", "hipsShift", "bones", "reparent", "shapes", "borrows", "physique", NULL};

const char *const AVATAR_FORMATS[] = {"glb", "vrm0", "vrm1", NULL};
const char *const AVATAR_MOUTHS[] = {"none", "arkit", "visemes", "vowels", "jaw", NULL};
const char *const AVATAR_EYES[] = {"none", "bones", "shapes", "lookAt", NULL};

static void require_exactly(const JsonAt *at, const char *const *keys)
{
    json_object(at, keys);
    for (; *keys != NULL; keys++)
        json_require(at, *keys);
}

static void check_text(const JsonAt *at, const char *key, size_t longest)
{
    const char *text = "";
    if (json_string(at, key, &text) && strlen(text) > longest)
        json_fail(at, "a text is past the limit of %zu bytes", longest);
}

static void check_numbers(const JsonAt *at, const char *key, int count, float largest)
{
    float numbers[4];
    json_floats(at, key, count, -largest, largest, numbers);
}

static void check_index(const JsonAt *at, const char *key)
{
    int index;
    json_int(at, key, 0, INT32_MAX, &index);
}

static void check_identity(const JsonAt *at)
{
    const char *id = "";
    int choice;
    JsonAt notes = json_child(at, "notes"), id_at = json_child(at, "id");
    if (json_string(&id_at, NULL, &id) &&
        (strspn(id, "0123456789abcdef") != AVATAR_ID_LENGTH || id[AVATAR_ID_LENGTH] != '\0'))
        json_fail(&id_at, "expected %d hex digits", AVATAR_ID_LENGTH);
    check_text(at, "name", LONGEST_AVATAR_NAME);
    json_choice(at, "format", AVATAR_FORMATS, &choice);
    json_choice(at, "mouth", AVATAR_MOUTHS, &choice);
    json_choice(at, "eyes", AVATAR_EYES, &choice);
    json_array(&notes, 0, MOST_NOTES);
    JSON_EACH (note, &notes)
        check_text(&note, NULL, LONGEST_NOTE);
}

static void check_bones(const JsonAt *at)
{
    float scale;
    JsonAt bones = json_child(at, "bones"), moves = json_child(at, "reparent");
    check_numbers(at, "rotation", 4, 1);
    json_float(at, "scale", 1e-12F, LARGEST_VALUE, &scale);
    check_numbers(at, "position", 3, LARGEST_VALUE);
    check_numbers(at, "hipsShift", 3, LARGEST_VALUE);
    json_object(&bones, NULL);
    json_require(&bones, "hips");
    JSON_EACH (bone, &bones) {
        if (joint_find(bone.key) < 0)
            json_fail(&bone, "there is no such joint");
        require_exactly(&bone, NAMES("node", "name", "rotation", "local", "translation"));
        check_index(&bone, "node");
        check_text(&bone, "name", LONGEST_AVATAR_NAME);
        check_numbers(&bone, "rotation", 4, 1);
        check_numbers(&bone, "local", 4, 1);
        check_numbers(&bone, "translation", 3, LARGEST_VALUE);
    }
    json_array(&moves, 0, MOST_NODES);
    JSON_EACH (move, &moves) {
        json_array(&move, 2, 2);
        JSON_EACH (node, &move)
            check_index(&node, NULL);
    }
}

static void check_shapes(const JsonAt *shapes)
{
    int count = 0;
    json_object(shapes, NULL);
    JSON_EACH (shape, shapes) {
        json_array(&shape, 1, MOST_BINDS);
        if (strlen(shape.key) > LONGEST_AVATAR_NAME)
            json_fail(shapes, "a name is past the limit of %d bytes", LONGEST_AVATAR_NAME);
        JSON_EACH (bind, &shape) {
            bool is_expression = json_child(&bind, "expression").value != NULL;
            float weight;
            if (++count > MOST_BINDS)
                json_fail(shapes, "there are more than the limit of %d morphs", MOST_BINDS);
            require_exactly(&bind,
                            is_expression ? NAMES("expression", "weight") : NAMES("name", "mesh", "morph", "weight"));
            check_text(&bind, is_expression ? "expression" : "name", LONGEST_AVATAR_NAME);
            check_index(&bind, "mesh");
            check_index(&bind, "morph");
            json_float(&bind, "weight", -4, 4, &weight);
        }
    }
}

static void read_face(const JsonAt *at, Avatar *avatar)
{
    JsonAt shapes = json_child(at, "shapes"), borrows = json_child(at, "borrows");
    check_shapes(&shapes);
    json_array(&borrows, 0, BORROWABLE_SHAPES);
    JSON_EACH (item, &borrows) {
        const char *name = "";
        if (json_string(&item, NULL, &name) && face_borrowable(name) == 0)
            json_fail(&item, "expected a viseme or a VRM preset");
        avatar->borrowed |= face_borrowable(name);
    }
    JsonAt look_at = json_child(at, "lookAt");
    LookAt look;
    int eyes = EYES_NONE;
    look_at_read(&look_at, &look);
    json_choice(at, "eyes", AVATAR_EYES, &eyes);
    avatar_read_expressions(at, eyes == EYES_SHAPES || (look.exists && look.type == LOOK_BY_EXPRESSION), avatar);
    json_float(at, "jawAngle", 0, MOST_JAW_DEGREES, &avatar->jaw_angle);
    avatar->jaw_angle = glm_rad(avatar->jaw_angle);
}

bool avatar_read(const JsonAt *at, Avatar *avatar)
{
    *avatar = (Avatar){0};
    if (at->value == NULL || (cJSON_IsString(at->value) && at->value->valuestring[0] == '\0'))
        return !at->problem->found;
    if (!cJSON_IsObject(at->value) || json_child(at, "file").value != NULL)
        return json_fail(
            at, "only a config file may name an avatar's file; post the file to /avatar, or give \"\" for none");
    JsonAt version = json_child(at, "version"), physique = json_child(at, "physique");
    if (cJSON_GetNumberValue(version.value) != DESCRIPTION_VERSION)
        return json_fail(&version, "this release reads avatar descriptions of version %d alone", DESCRIPTION_VERSION);
    json_object(at, MEMBERS);
    for (const char *const *key = MEMBERS + OPTIONAL_MEMBERS; *key != NULL; key++)
        json_require(at, *key);
    check_identity(at);
    check_bones(at);
    read_face(at, avatar);
    if (physique_read(&physique, &(Physique){0}))
        avatar->json = cJSON_PrintUnformatted(at->value);
    if (!at->problem->found)
        snprintf(avatar->id, sizeof avatar->id, "%s", json_child(at, "id").value->valuestring);
    return !at->problem->found;
}

void avatar_free(Avatar *avatar)
{
    cJSON_free(avatar->json);
    free(avatar->ruled.items);
    *avatar = (Avatar){0};
}
