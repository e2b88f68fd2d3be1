#include "server/commands/client.h"
#include "server/offline/offline.h"
#include "server/system/system.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TEXT_BYTES = 1 << 20 };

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

static bool write_command(const Arguments *arguments, Text *command)
{
    Text words = {0};
    bool read = read_words(&arguments->operands, &words);
    text_put(command, "{\"type\":\"say\",\"text\":");
    text_json_string(command, text_string(&words));
    text_put(command, arguments->flags[FLAG_DRY_RUN] != NULL ? ",\"play\":false}"
                      : arguments->flags[FLAG_BML] != NULL   ? ",\"bml\":true}"
                                                             : "}");
    text_free(&words);
    return read;
}

static void print_bml(void *self, const Scene *scene, const Message *message, const ScriptEntry *source)
{
    (void)self, (void)scene, (void)source;
    if (message->type == MESSAGE_PERFORMANCE)
        fputs(message->text, stdout);
    else if (message_is_warning(message))
        complain("%s", message->feedback.message);
}

static int compose_offline(const Arguments *arguments, const Text *command)
{
    Offline offline = {.settings = flag_settings(arguments)};
    script_add(&offline.script, "the text", 0, 0)->input =
        (RawInput){command->bytes, command->length, arguments->flags[FLAG_CHARACTER], true};
    bool made =
        offline.settings != NULL && offline_run(&offline, &(Observer){.message = print_bml}) && !offline.refused;
    offline_close(&offline);
    return made ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int send_command(const Destination *destination, const Text *command)
{
    InputScript script = {0};
    script_add(&script, "the text", 0, 0)->input = (RawInput){.bytes = command->bytes, .length = command->length};
    int status = send_entries(destination, &script);
    script_free(&script);
    return status;
}

static bool flags_agree(const Arguments *arguments)
{
    static const Flag FOR_A_SERVER[] = {FLAG_URL, FLAG_SCENE, FLAG_WAIT};
    if (arguments->flags[FLAG_DRY_RUN] == NULL)
        return arguments->flags[FLAG_CONFIG] == NULL ||
               usage_error(arguments, "--config goes with --dry-run; a server has its own settings");
    for (size_t i = 0; i < COUNT_OF(FOR_A_SERVER); i++)
        if (arguments->flags[FOR_A_SERVER[i]] != NULL)
            return usage_error(arguments, "%s does not apply to --dry-run, which uses no server",
                               flag_name(FOR_A_SERVER[i]));
    return true;
}

int command_say(const Arguments *arguments)
{
    Destination destination;
    if (!flags_agree(arguments) || !read_destination(arguments, "/say", "application/json", &destination))
        return EXIT_USAGE;
    Text command = {0};
    int status = !write_command(arguments, &command)      ? EXIT_FAILURE
                 : arguments->flags[FLAG_DRY_RUN] != NULL ? compose_offline(arguments, &command)
                                                          : send_command(&destination, &command);
    text_free(&command);
    return status;
}
