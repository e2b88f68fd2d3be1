#include "server/cli/cli.h"

#include "server/system/system.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SECONDS = 86400 };

bool flag_integer(const Arguments *arguments, Flag flag, uint64_t low, uint64_t high, uint64_t *out)
{
    const char *text = arguments->flags[flag];
    if (text == NULL)
        return true;
    char *end;
    errno = 0;
    *out = strtoull(text, &end, 10);
    if (isdigit((unsigned char)text[0]) && *end == '\0' && errno == 0 && *out >= low && *out <= high)
        return true;
    return usage_error(arguments, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                       flag_name(flag), low, high, text);
}

bool parse_seconds(const char *text, double *seconds)
{
    char *end;
    *seconds = strtod(text, &end);
    return end != text && *end == '\0' && strpbrk(text, "xX") == NULL && *seconds >= 0 && *seconds <= MOST_SECONDS;
}

bool flag_seconds(const Arguments *arguments, Flag flag, double *out)
{
    const char *text = arguments->flags[flag];
    return text == NULL || parse_seconds(text, out) ||
           usage_error(arguments, "%s takes a number from 0 to %d, not \"%s\"", flag_name(flag), MOST_SECONDS, text);
}

bool flag_choice(const Arguments *arguments, Flag flag, const char *const *choices, int *out)
{
    if (arguments->flags[flag] == NULL)
        return true;
    Problem problem = {0};
    cJSON *value = cJSON_CreateString(arguments->flags[flag]);
    JsonAt at = json_root(value, &problem);
    json_choice(&at, NULL, choices, out);
    cJSON_Delete(value);
    return !problem.found || usage_error(arguments, "%s: %s", flag_name(flag), problem.message);
}

void print_config_warnings(FILE *stream, const char *path, const Settings *settings)
{
    for (size_t i = 0; settings != NULL && config_warning(settings->engine, i) != NULL; i++)
        print_line(stream, "%s: warning: %s", path, config_warning(settings->engine, i));
}

Settings *flag_settings(const Arguments *arguments)
{
    const char *path = arguments->flags[FLAG_CONFIG];
    Problem problem = {0};
    const char *avatar_path = arguments->flags[FLAG_AVATAR];
    AvatarFile *avatar = avatar_path != NULL ? avatar_file_read(avatar_path, &problem) : NULL;
    if (problem.found) {
        print_problem(stderr, avatar_path, &problem);
        return NULL;
    }
    Settings *settings = settings_read(path, avatar, &problem);
    avatar_file_release(avatar);
    if (settings == NULL)
        print_problem(stderr, path != NULL ? path : "the default config", &problem);
    print_config_warnings(stderr, path, settings);
    return settings;
}
