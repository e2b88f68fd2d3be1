#include "bml/speaker/say.h"

#include "bml/speech/text/prose.h"

#include <stdlib.h>
#include <string.h>

SaySpeaker say_speaker(const Config *config, const Profile *profile, const char *name, const char *target)
{
    return (SaySpeaker){.rules = profile->say,
                        .face = profile->face,
                        .limits = &config->parse_limits,
                        .name = name,
                        .language = profile->language,
                        .target = target,
                        .rate = profile->speech_rate};
}

static bool compose(const Config *config, const Profile *profile, Input *input, Blocks *blocks, Problem *problem)
{
    Saying *saying = input->saying;
    SaySpeaker speaker = say_speaker(config, profile, input->character, saying->target);
    text_clear(&saying->bml);
    say_compose(&speaker, NULL, input->command.block, text_string(&saying->plain), &saying->bml);
    return parse_bml(saying->bml.bytes, saying->bml.length, true, &config->parse_limits, blocks, problem);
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
    saying->rate = profile->speech_rate;
    memcpy(saying->language, profile->language, sizeof saying->language);
    return compose(config, profile, input, &input->blocks, problem);
}

void saying_free(Saying *saying)
{
    if (saying == NULL)
        return;
    say_rules_release(saying->rules);
    text_free(&saying->plain);
    text_free(&saying->bml);
    free(saying);
}

static bool was_composed_for(const Saying *saying, const Profile *profile)
{
    return saying->rules == profile->say && saying->face == profile->face && saying->rate == profile->speech_rate &&
           strcmp(saying->language, profile->language) == 0;
}

void say_begin(const Config *config, const Profile *profile, Input *input)
{
    Blocks again = {0};
    if (!was_composed_for(input->saying, profile) && compose(config, profile, input, &again, &(Problem){0})) {
        block_free(input->blocks.items[0]);
        input->blocks.items[0] = again.items[0];
    }
    free(again.items);

    input->blocks.items[0]->automatic = true;
}

void say_tell_bml(Outbox *outbox, const char *character, const char *block, uint64_t id, const Text *bml)
{
    Message *message = outbox_add(outbox, MESSAGE_PERFORMANCE, character, id);
    message->id = block != NULL ? arena_string(&outbox->arena, block) : NULL;
    message->text = arena_string(&outbox->arena, text_string(bml));
}
