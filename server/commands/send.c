#include "server/commands/send.h"

#include "server/system/system.h"

#include <signal.h>
#include <stdlib.h>

bool read_destination(const Arguments *arguments, const char *route, Destination *destination)
{
    const char *const *flags = arguments->flags;
    *destination = (Destination){
        .url = flags[FLAG_URL] != NULL ? flags[FLAG_URL] : "http://127.0.0.1:7480",
        .route = route,
        .scene = flags[FLAG_SCENE],
        .character = flags[FLAG_CHARACTER],
        .wait = flags[FLAG_WAIT] != NULL,
    };
    Problem problem = {0};
    net_url_is_valid(destination->url, &problem);
    if (destination->scene != NULL)
        parse_name_is_valid(destination->scene, "scene", &problem);
    if (destination->character != NULL)
        parse_name_is_valid(destination->character, "character", &problem);
    return !problem.found || usage_error(arguments, "%s", problem.message);
}

int send_entries(const Destination *destination, const InputScript *script, const char *content_type)
{
    size_t count = script->entries.count;
    Post *posts = memory_zeroed(count + 1, sizeof *posts);
    for (size_t i = 0; i < count; i++) {
        const RawInput *input = &script->entries.items[i].input;
        posts[i] = (Post){.bytes = input->bytes, .length = input->length, .content_type = content_type};
    }
    signal(SIGPIPE, SIG_IGN);
    net_send(destination, posts, count);
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        const ScriptEntry *entry = &script->entries.items[i];
        if (posts[i].failure.found)
            complain("%s", posts[i].failure.message);
        else if (posts[i].refused && entry->line > 0)
            complain("the server refused line %d of %s", entry->line, entry->file);
        else if (posts[i].refused)
            complain("the server refused %s", entry->file);
        if (posts[i].failure.found || posts[i].refused)
            status = EXIT_FAILURE;
    }
    free(posts);
    return status;
}

int command_send(const Arguments *arguments)
{
    Destination destination;
    if (!read_destination(arguments, "/bml", &destination))
        return EXIT_USAGE;
    InputScript script = {0};
    Problem problem = {0};
    for (size_t i = 0; i < arguments->operands.count && !problem.found; i++) {
        const char *path = arguments->operands.items[i];
        if (script_add_file(&script, path, 0, NULL, &problem) && script.recording.epoch != NULL)
            problem_set(&problem, 0, "a recording cannot be sent; `gestus render` replays it");
        if (problem.found)
            print_problem(stderr, path, &problem);
    }
    int status = problem.found ? EXIT_FAILURE : send_entries(&destination, &script, "application/octet-stream");
    script_free(&script);
    return status;
}
