#include "bml/parse/parse.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

const char *const CONVERSATION_STATES[] = {"idle", "listening", "awaiting", NULL};
const char *const INTERRUPT_MOMENTS[] = {"now", "word", NULL};

#define NAME_OF(type, name, ...) name,
static const char *const TYPES[] = {COMMAND_TABLE(NAME_OF) NULL};

#define FORM_OF(type, name, needs_character, required, ...)                                                            \
    {needs_character, required, {"type", "character", __VA_ARGS__}},
static const struct {
    bool needs_character;
    int required;
    const char *keys[24];
} FORMS[] = {COMMAND_TABLE(FORM_OF)};

bool parse_name_is_valid(const char *name, const char *what, Problem *problem)
{
    size_t length = strlen(name);
    if (length == 0 || length > LONGEST_NAME)
        return problem_set(problem, 0, "the %s must be 1 to %d bytes long", what, LONGEST_NAME);
    return utf8_is_printable(name) || problem_set(problem, 0, "the %s must be UTF-8 with no control character", what);
}

static void read_name(const JsonAt *root, const char *key, const char **out)
{
    if (json_string(root, key, out) && *out != NULL)
        parse_name_is_valid(*out, key, root->problem);
}

static void read_anticipated_time(const JsonAt *root, Command *command)
{
    command->time = INFINITY;
    command->from_now = json_child(root, "in").value != NULL;
    if (command->from_now && json_child(root, "time").value != NULL)
        json_fail(root, "give either \"time\" or \"in\"");
    json_double(root, "in", -LONGEST_SECONDS, LONGEST_SECONDS, &command->time);
    if (!cJSON_IsNull(json_child(root, "time").value))
        json_double(root, "time", 0, 1e9, &command->time);
}

/* Only a chunk that names its line may be empty, and only such a line can go on. */
static void read_chunk(const JsonAt *root, Command *command)
{
    json_bool(root, "more", &command->more);
    json_bool(root, "silent", &command->silent);
    if (command->block == NULL && (command->more || json_child(root, "audio").value == NULL))
        json_require(root, command->more ? "block" : command->type == COMMAND_SAY ? "text" : "pcm");
    else if (command->more && command->block[0] == '\0')
        json_fail(root, "\"more\" needs a \"block\" that is not empty");
    command->text = command->text != NULL ? command->text : "";
    parse_sound(root, command);
}

static void read_fields(const JsonAt *root, Command *command)
{
    read_name(root, "character", &command->character);
    read_name(root, "name", &command->name);
    read_name(root, "sync", &command->sync);
    json_string(root, "block", &command->block);
    json_string(root, command->type == COMMAND_BML ? "xml" : "text", &command->text);
    json_floats(root, "position", 3, -FARTHEST_POSITION, FARTHEST_POSITION, command->position);
    json_float(root, "yaw", -3600, 3600, &command->yaw);
    json_choice(root, "state", CONVERSATION_STATES, &command->state);
    json_double(root, "t", -1e18, 1e18, &command->time);
    json_bool(root, "watched", &command->watched);
    int moment = 0;
    json_choice(root, "at", INTERRUPT_MOMENTS, &moment);
    command->at_word = moment == 1;
    JsonAt config = json_child(root, "config");
    json_object(&config, NULL);
    command->config = config.value;
    JsonAt start = json_child(root, "start");
    if (start.value != NULL)
        parse_start(&start, command->start = memory_zeroed(1, sizeof *command->start));
    if (command->type == COMMAND_PROP)
        prop_change_read(root, FARTHEST_POSITION, &command->prop);
    if (command->type == COMMAND_ANTICIPATOR)
        read_anticipated_time(root, command);
    if (command->type == COMMAND_SAY || command->type == COMMAND_AUDIO)
        read_chunk(root, command);
}

/* Before its members, since a later version may have others. */
static void check_version(const JsonAt *root)
{
    JsonAt version = json_child(root, "version");
    if (version.value != NULL && cJSON_GetNumberValue(version.value) != SCENE_DOCUMENT_VERSION)
        json_fail(&version, "this release reads scene documents of version %d alone", SCENE_DOCUMENT_VERSION);
}

bool parse_command(const char *bytes, size_t length, Command *command, Problem *problem)
{
    *command = (Command){.json = json_parse(bytes, length, problem), .position = {NAN}, .yaw = NAN};
    JsonAt root = json_root(command->json, problem);
    int type = 0;
    if (json_object(&root, NULL) && json_require(&root, "type") && json_choice(&root, "type", TYPES, &type)) {
        command->type = (CommandType)type;
        command->needs_character = FORMS[type].needs_character;
        if (type == COMMAND_SCENE)
            check_version(&root);
        json_object(&root, FORMS[type].keys);
        for (int i = 0; i < FORMS[type].required; i++)
            json_require(&root, FORMS[type].keys[2 + i]);
        read_fields(&root, command);
    }
    if (problem->found)
        command_free(command);
    return !problem->found;
}

void command_free(Command *command)
{
    cJSON_Delete(command->json);
    free(command->start);
    utterance_release(command->sound);
    *command = (Command){0};
}
