#include "bml/speaker/say.h"

#include "bml/parse/xml.h"

#include <stdlib.h>
#include <string.h>

SaySpeaker say_speaker(const Config *config, const Profile *profile, const char *target)
{
    return (SaySpeaker){.rules = profile->say,
                        .face = profile->face,
                        .limits = &config->parse_limits,
                        .language = profile->language,
                        .target = target};
}

static const char *copy_to(Block *block, const char *string)
{
    return string != NULL ? arena_string(&block->arena, string) : NULL;
}

/* That of a stream has no text. */
static Block *make_block(const Config *config, const Profile *profile, const Input *input)
{
    const Command *command = &input->command;
    const Saying *saying = input->saying;
    SaySpeaker speaker = say_speaker(config, profile, saying->target);
    speaker.only_directed = !saying->performs;
    const char *text = command->type == COMMAND_SAY && !command->more ? command->text : "";
    Arena arena = {0};
    if (command->type == COMMAND_SAY && text[0] == '\0')
        text = timings_text(&arena, &saying->timings);
    Block *block = say_block_of_prose(&speaker, command->block, text);
    arena_free(&arena);
    block->tells_bml = saying->tells_bml;
    block->after = copy_to(block, saying->after);
    if (saying->audio != NULL && !block->refusal.found) {
        element_set(&block->arena, block->behaviors[0].element, "audio", copy_to(block, saying->audio));
        element_set(&block->arena, block->behaviors[0].element, "timings", copy_to(block, saying->timings_source));
        block->behaviors[0].script->pauses_sound = true;
    }
    return block;
}

/* They are read again with the sound, and what is wrong with them is warned of then. Here they only spell the text. */
static void read_recording(const JsonAt *root, const Command *command, Saying *saying)
{
    JsonAt timings = json_child(root, "timings");
    json_string(root, "audio", &saying->audio);
    if (saying->audio != NULL && (command->more || saying->audio[0] == '\0'))
        json_fail(root, "\"audio\" names the file of a whole line; to stream sound, use the command \"audio\"");
    if (timings.value == NULL)
        return;
    if (saying->audio == NULL)
        json_fail(root, "\"timings\" need the \"audio\" that they are of");
    if (!cJSON_IsString(timings.value) && !cJSON_IsObject(timings.value) && !cJSON_IsArray(timings.value))
        json_fail(&timings, "expected an object, a list, or the name of a file");
    char *printed = cJSON_IsString(timings.value) ? NULL : cJSON_PrintUnformatted(timings.value);
    const char *source = printed != NULL ? printed : cJSON_IsString(timings.value) ? timings.value->valuestring : "";
    saying->timings_source = arena_string(&saying->arena, source + strspn(source, " \t\r\n"));
    cJSON_free(printed);
    if (command->text[0] == '\0' && !timings_parse(&saying->arena, saying->timings_source,
                                                   strlen(saying->timings_source), &saying->timings, &(Problem){0}))
        saying->timings = (Timings){0};
}

static void read_timings(const JsonAt *root, Saying *saying)
{
    JsonAt timings = json_child(root, "timings");
    const char *lines = cJSON_GetStringValue(timings.value);
    if (lines != NULL && lines[0] != '\0')
        timings_parse(&saying->arena, lines, strlen(lines), &saying->timings, root->problem);
    else if (lines == NULL)
        timings_read(&saying->arena, timings.value != NULL && !cJSON_IsNull(timings.value) ? &timings : root,
                     &saying->timings);
    int origin = json_child(root, "pcm").value == NULL;
    json_choice(root, "origin", NAMES("chunk", "line"), &origin);
    saying->counts_from_line = origin == 1;
}

bool say_parse(const Config *config, Input *input, Problem *problem)
{
    const Command *command = &input->command;
    Saying *saying = input->saying = memory_zeroed(1, sizeof *saying);
    JsonAt root = json_root(command->json, problem);
    saying->plays = saying->performs = true;
    json_bool(&root, "play", &saying->plays);
    json_bool(&root, "perform", &saying->performs);
    json_bool(&root, "bml", &saying->tells_bml);
    json_string(&root, "after", &saying->after);
    if (json_string(&root, "target", &saying->target) && saying->target != NULL)
        parse_name_is_valid(saying->target, "target", problem);
    if (command->more && !saying->plays)
        json_fail(&root, "a line with \"more\" is always played; send it whole to get its BML alone");
    if (command->type == COMMAND_SAY)
        read_recording(&root, command, saying);
    else
        read_timings(&root, saying);
    if (problem->found)
        return false;

    const Profile *profile = config_profile(config, input->character);
    saying->rules = say_rules_retain(profile->say);
    saying->face = profile->face;
    LIST_ADD(input->blocks) = make_block(config, profile, input);
    return true;
}

void saying_free(Saying *saying)
{
    if (saying == NULL)
        return;
    say_rules_release(saying->rules);
    arena_free(&saying->arena);
    free(saying);
}

void say_begin(const Config *config, const Profile *profile, Input *input)
{
    if (input->saying->rules == profile->say && input->saying->face == profile->face)
        return;
    block_free(input->blocks.items[0]);
    input->blocks.items[0] = make_block(config, profile, input);
}

void say_tell_bml(Outbox *outbox, const char *character, const char *block, uint64_t id, const Performance *performance,
                  bool is_whole)
{
    Text bml = {0};
    performance_write_bml(performance, is_whole ? block : NULL, &bml);
    Message *message = outbox_add(outbox, MESSAGE_PERFORMANCE, character, id);
    message->id = block != NULL ? arena_string(&outbox->arena, block) : NULL;
    message->text = arena_string(&outbox->arena, text_string(&bml));
    text_free(&bml);
}
