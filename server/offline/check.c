#include "server/offline/offline.h"

#include "server/avatars/avatars.h"
#include "server/offline/avatar_report.h"
#include "server/system/system.h"

#include <stdlib.h>

enum { MOST_COMMAND_FILE_BYTES = 64 << 20 };

/* Commands and recordings may be saved as .json too; unlike config, they start with an object that has a type. */
static bool is_config(const char *path)
{
    if (!path_has_extension(path, ".json"))
        return false;
    Text file = {0};
    Problem ignored = {0};
    file_read(path, MOST_COMMAND_FILE_BYTES, &file, &ignored);
    cJSON *first = cJSON_Parse(text_string(&file));
    bool has_type = cJSON_GetObjectItemCaseSensitive(first, "type") != NULL;
    cJSON_Delete(first);
    text_free(&file);
    return !has_type;
}

static int check_config(const char *path)
{
    Problem problem = {0};
    Settings *settings = settings_read(path, NULL, &problem);
    print_config_warnings(stdout, path, settings);
    settings_free(settings);
    if (problem.found)
        print_problem(stdout, path, &problem);
    return problem.found ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* The files share one voice, which is slow to start. */
static int check_input(const Arguments *arguments, const char *path, VoiceWorker *voice)
{
    Arguments alone = *arguments;
    alone.operands = (NameList){.items = &path, .count = 1};
    Offline offline;
    int status = offline_open(&offline, &alone);
    if (status == 0) {
        offline.timeout = PLANNING_TIMEOUT;
        offline.voice = *voice;
        bool played = offline_run(&offline, &(Observer){.warnings = stdout});
        status = played && !offline.refused ? EXIT_SUCCESS : EXIT_FAILURE;
        *voice = offline.voice;
        offline.voice = (VoiceWorker){0};
    }
    offline_close(&offline);
    return status;
}

int command_check(const Arguments *arguments)
{
    Settings *settings = flag_settings(arguments); /* A bad --config is reported once, not for each file. */
    if (settings == NULL)
        return EXIT_FAILURE;
    settings_free(settings);

    VoiceWorker voice = {0};
    int worst = EXIT_SUCCESS;
    for (size_t i = 0; i < arguments->operands.count; i++) {
        const char *path = arguments->operands.items[i];
        int status = path_is_avatar(path) ? avatar_report(path)
                     : is_config(path)    ? check_config(path)
                                          : check_input(arguments, path, &voice);
        worst = status > worst ? status : worst;
    }
    voice_worker_stop(&voice);
    return worst;
}
