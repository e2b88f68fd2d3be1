#include "server/config/vmc_targets.h"

#include "bml/base/setting.h"

#include <stdlib.h>
#include <string.h>

enum { MARIONETTE_PORT = 39539 };

static bool read_port(const char *text, int *port)
{
    if (text[0] == '\0')
        return true;
    size_t digits = strspn(text + 1, "0123456789");
    *port = text[0] == ':' && digits <= 5 && text[1 + digits] == '\0' ? (int)strtol(text + 1, NULL, 10) : 0;
    return *port >= 1 && *port <= UINT16_MAX;
}

bool vmc_target_at(const char *address, VmcTarget *target, Problem *problem)
{
    *target = (VmcTarget){.port = MARIONETTE_PORT, .scene = "default", .character = "default", .fps = TICKS_PER_SECOND};
    bool bracketed = address[0] == '[';
    const char *host = address + bracketed;
    size_t length = strcspn(host, bracketed ? "] /" : ": /");
    bool is_whole = !bracketed || host[length] == ']';
    if (length == 0 || length >= sizeof target->host || !is_whole ||
        !read_port(host + length + bracketed, &target->port))
        return problem_set(problem, 0, "expected HOST:PORT, such as 127.0.0.1:%d or [::1]:%d, not \"%.80s\"",
                           MARIONETTE_PORT, MARIONETTE_PORT, address);
    memcpy(target->host, host, length);
    return true;
}

void vmc_targets_read(const JsonAt *server, VmcTargets *targets)
{
    JsonAt list = json_child(server, "vmc");
    JSON_EACH (item, &list) {
        JsonAt to = json_child(&item, "to");
        Problem problem = {0};
        VmcTarget *target = &LIST_ADD(*targets);
        if (!vmc_target_at(to.value->valuestring, target, &problem))
            json_fail(&to, "%s", problem.message);
        target->scene = setting_text(&item, "scene", target->scene);
        target->character = setting_text(&item, "character", target->character);
        SETTING_READ(&item, "face", target->face);
        SETTING_READ(&item, "normalised", target->normalised);
        SETTING_READ(&item, "fps", target->fps);
    }
}
