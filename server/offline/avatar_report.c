#include "server/offline/avatar_report.h"

#include "bml/rig/rig.h"
#include "server/avatars/avatars.h"
#include "server/system/system.h"

#include <stdlib.h>
#include <string.h>

static const char *in_words(const cJSON *description, const char *key)
{
    static const char *const WORDS[][2] = {
        {"glb", "GLB"},           {"vrm0", "VRM 0.x"},           {"vrm1", "VRM 1.0"},
        {"arkit", "ARKit's set"}, {"vowels", "a set of vowels"}, {"visemes", "a set of visemes"},
        {"jaw", "the jaw bone"},  {"bones", "the eye bones"},    {"lookAt", "the VRM's lookAt"},
        {"none", "nothing"}};
    const char *value = json_member(description, key)->valuestring;
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (strcmp(value, WORDS[i][0]) == 0)
            return WORDS[i][1];
    return value;
}

int avatar_report(const char *path)
{
    Problem problem = {0};
    AvatarFile *file = avatar_file_read(path, &problem);
    if (file == NULL) {
        print_problem(stdout, path, &problem);
        return EXIT_FAILURE;
    }
    const cJSON *description = file->description;
    print_line(stdout, "%s: %s, %.2f m tall, with %d of the %d bones; %s shows speech, and %s gaze", path,
               in_words(description, "format"),
               json_member(json_member(description, "physique"), "height")->valuedouble,
               cJSON_GetArraySize(json_member(description, "bones")), JOINT_COUNT, in_words(description, "mouth"),
               in_words(description, "eyes"));
    for (const cJSON *note = json_member(description, "notes")->child; note != NULL; note = note->next)
        print_line(stdout, "%s: %s", path, note->valuestring);
    avatar_file_release(file);
    return EXIT_SUCCESS;
}
