/* Each message of the protocol is JSON, and ends in a NUL. */
#include "server/film/film.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SECONDS_TO_CLOSE = 10 };

static const char *string_at(const cJSON *object, const char *key)
{
    const char *string = cJSON_GetStringValue(json_member(object, key));
    return string != NULL ? string : "";
}

/* NULL, with the problem set, if there is none. */
static cJSON *next_message(Browser *browser, Problem *problem)
{
    Text *unread = &browser->unread;
    size_t length = strlen(text_string(unread));
    while (length == unread->length) {
        if (!child_read(&browser->child, browser->from, unread, problem))
            return NULL;
        length += strlen(text_string(unread) + length);
    }
    cJSON *message = cJSON_Parse(unread->bytes);
    unread->length -= length + 1;
    memmove(unread->bytes, unread->bytes + length + 1, unread->length + 1);
    if (message == NULL)
        problem_set(problem, 0, "Chromium's answer is not JSON");
    return message;
}

/* Returns the whole answer, or NULL with the problem set. */
static cJSON *call(Browser *browser, const char *method, const char *parameters, Problem *problem)
{
    Text request = {0};
    text_printf(&request, "{\"id\":%d,\"method\":\"%s\",\"params\":%s", ++browser->last_call, method, parameters);
    if (browser->session != NULL) {
        text_put(&request, ",\"sessionId\":");
        text_json_string(&request, browser->session);
    }
    text_put(&request, "}");
    child_write(&browser->child, browser->to, request.bytes, request.length + 1, problem);
    text_free(&request);
    while (!problem->found) {
        cJSON *message = next_message(browser, problem);
        const char *event = string_at(message, "method");
        if (strcmp(event, "Inspector.targetCrashed") == 0 || strcmp(event, "Target.detachedFromTarget") == 0)
            problem_set(problem, 0, "Chromium's page crashed");
        else if (json_member(message, "error") != NULL)
            problem_set(problem, 0, "Chromium refused %s: %s", method,
                        string_at(json_member(message, "error"), "message"));
        else if (cJSON_GetNumberValue(json_member(message, "id")) == browser->last_call)
            return message;
        cJSON_Delete(message);
    }
    return NULL;
}

static bool attach_to_new_page(Browser *browser, Problem *problem)
{
    cJSON *page = call(browser, "Target.createTarget", "{\"url\":\"about:blank\"}", problem);
    if (page == NULL)
        return false;
    Text parameters = {0};
    text_put(&parameters, "{\"flatten\":true,\"targetId\":");
    text_json_string(&parameters, string_at(json_member(page, "result"), "targetId"));
    text_put(&parameters, "}");
    cJSON *session = call(browser, "Target.attachToTarget", parameters.bytes, problem);
    browser->session = memory_copy_string(string_at(json_member(session, "result"), "sessionId"));
    text_free(&parameters);
    cJSON_Delete(page);
    cJSON_Delete(session);
    return !problem->found;
}

/* It draws in software, so that a film does not depend on the graphics card, and it can reach no network. */
static bool start(Browser *browser, const char *program, const char *profile, const int *pipes, Problem *problem)
{
    Text profile_flag = {0};
    text_printf(&profile_flag, "--user-data-dir=%s", profile);
    const char *arguments[] = {program,
                               "--headless",
                               "--remote-debugging-pipe",
                               profile_flag.bytes,
                               "--no-startup-window",
                               "--no-first-run",
                               "--use-angle=swiftshader",
                               "--enable-unsafe-swiftshader",
                               "--disable-gpu-watchdog",
                               "--disable-dev-shm-usage",
                               "--disable-extensions",
                               "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup", /* slow to load */
                               "--disable-background-networking",
                               "--disable-component-update",
                               "--disable-sync",
                               "--disable-quic",
                               "--no-proxy-server",
                               "--host-resolver-rules=MAP * ~NOTFOUND",
                               "--password-store=basic",
                               geteuid() == 0 ? "--no-sandbox" : NULL, /* It will not start as root without. */
                               NULL};
    browser->child.name = "Chromium";
    bool started = child_start(&browser->child, arguments, pipes, 2, problem);
    text_free(&profile_flag);
    return started;
}

bool browser_open(Browser *browser, const char *program, const char *profile, Problem *problem)
{
    int to[2], from[2];
    if (pipe2(to, O_CLOEXEC) != 0 || pipe2(from, O_CLOEXEC) != 0)
        return problem_set(problem, 0, "cannot make a pipe: %s", strerror(errno));
    *browser = (Browser){.to = to[1], .from = from[0]};
    fcntl(browser->to, F_SETFL, O_NONBLOCK);
    fcntl(browser->from, F_SETFL, O_NONBLOCK);
    return start(browser, program, profile, (int[]){to[0], from[1]}, problem) && attach_to_new_page(browser, problem);
}

bool browser_evaluate(Browser *browser, const char *script, Text *result, Problem *problem)
{
    Text parameters = {0};
    text_put(&parameters, "{\"awaitPromise\":true,\"returnByValue\":true,\"expression\":");
    text_json_string(&parameters, script);
    text_put(&parameters, "}");
    cJSON *answer = call(browser, "Runtime.evaluate", parameters.bytes, problem);
    const cJSON *outcome = json_member(answer, "result"), *failure = json_member(outcome, "exceptionDetails");
    if (failure != NULL) {
        const char *description = string_at(json_member(failure, "exception"), "description");
        /* With string_starts_with, GCC would warn that the empty string is too short for this. */
        if (strncmp(description, "Error: ", strlen("Error: ")) == 0)
            description += strlen("Error: ");
        problem_set(problem, 0, "%.*s", (int)strcspn(description, "\n"), description);
    }
    if (result != NULL)
        text_put(result, string_at(json_member(outcome, "result"), "value"));
    cJSON_Delete(answer);
    text_free(&parameters);
    return !problem->found;
}

/* It leaves by itself once its pipe closes, and then removes its own scratch files. */
void browser_close(Browser *browser)
{
    if (browser->child.name == NULL)
        return;
    close(browser->to);
    close(browser->from);
    Problem ignored = {0};
    child_end(&browser->child, SECONDS_TO_CLOSE, &ignored);
    free(browser->session);
    text_free(&browser->unread);
    *browser = (Browser){0};
}
