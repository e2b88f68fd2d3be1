#include "bml/speaker/say.h"

#include "bml/speech/text/prose.h"

#include <stdlib.h>

SaySpeaker say_speaker(const Config *config, const Profile *profile, const char *target)
{
    return (SaySpeaker){.rules = profile->say,
                        .face = profile->face,
                        .limits = &config->parse_limits,
                        .language = profile->language,
                        .target = target};
}

static Block *make_block(const Config *config, const Profile *profile, const Input *input)
{
    const Saying *saying = input->saying;
    SaySpeaker speaker = say_speaker(config, profile, saying->target);
    Block *block = say_block(&speaker, input->command.block, text_string(&saying->plain));
    block->tells_bml = saying->tells_bml;
    return block;
}

bool say_parse(const Config *config, Input *input, Problem *problem)
{
    const Command *command = &input->command;
    Saying *saying = input->saying = memory_zeroed(1, sizeof *saying);
    JsonAt root = json_root(command->json, problem);
    saying->plays = true;
    json_bool(&root, "play", &saying->plays);
    json_bool(&root, "bml", &saying->tells_bml);
    if (json_string(&root, "target", &saying->target) && saying->target != NULL)
        parse_name_is_valid(saying->target, "target", problem);
    if (command->more && !saying->plays)
        json_fail(&root, "a line with \"more\" is always played; send it whole to get its BML alone");
    if (problem->found)
        return false;

    Prose prose = {.marks_stress = true};
    prose_add(&prose, command->more ? "" : command->text, true);
    text_put(&saying->plain, text_string(&prose.plain));
    prose_free(&prose);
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
    text_free(&saying->plain);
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
