#include "server/cli/cli.h"

#include "server/net/net.h"
#include "server/system/system.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TEXT_BYTES = 1 << 20 };

static bool read_destination(const Arguments *arguments, const char *route, Destination *destination)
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
        input_name_is_valid(destination->scene, "scene", &problem);
    if (destination->character != NULL)
        input_name_is_valid(destination->character, "character", &problem);
    return !problem.found || usage_error(arguments, "%s", problem.message);
}

static int send_entries(const Destination *destination, const Script *script, const char *content_type)
{
    size_t count = script->entries.count;
    Parcel *parcels = memory_zeroed(count + 1, sizeof *parcels);
    for (size_t i = 0; i < count; i++) {
        const RawInput *input = &script->entries.items[i].input;
        parcels[i] = (Parcel){.bytes = input->bytes, .length = input->length, .content_type = content_type};
    }
    signal(SIGPIPE, SIG_IGN);
    net_send(destination, parcels, count);
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        const ScriptEntry *entry = &script->entries.items[i];
        if (parcels[i].failure.found)
            complain("%s", parcels[i].failure.message);
        else if (parcels[i].refused && entry->line > 0)
            complain("the server refused line %d of %s", entry->line, entry->file);
        else if (parcels[i].refused)
            complain("the server refused %s", entry->file);
        if (parcels[i].failure.found || parcels[i].refused)
            status = EXIT_FAILURE;
    }
    free(parcels);
    return status;
}

int command_send(const Arguments *arguments)
{
    Destination destination;
    if (!read_destination(arguments, "/bml", &destination))
        return EXIT_USAGE;
    Script script = {0};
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

static bool read_words(const NameList *words, Text *text)
{
    Problem problem = {0};
    if (words->count == 1 && strcmp(words->items[0], "-") == 0) {
        if (!file_read("-", MOST_TEXT_BYTES, text, &problem))
            return complain("stdin: %s", problem.message);
    } else {
        for (size_t i = 0; i < words->count; i++)
            text_printf(text, "%s%s", i > 0 ? " " : "", words->items[i]);
    }
    return utf8_is_text(text->bytes, text->length) || complain("the text is not UTF-8");
}

int command_say(const Arguments *arguments)
{
    Destination destination;
    if (!read_destination(arguments, "/say", &destination))
        return EXIT_USAGE;
    Text words = {0}, body = {0};
    Script script = {0};
    int status = EXIT_FAILURE;
    if (read_words(&arguments->operands, &words)) {
        text_put(&body, "{\"text\":");
        text_json_string(&body, text_string(&words));
        text_put(&body, "}");
        script_add(&script, "the text", 0, 0)->input = (RawInput){.bytes = body.bytes, .length = body.length};
        status = send_entries(&destination, &script, "application/json");
    }
    script_free(&script);
    text_free(&words);
    text_free(&body);
    return status;
}
