/* Hands `say` and `audio` to the character's speaker. */
#include "bml/scene/state.h"
#include "bml/speaker/say.h"

static void begin_saying(Scene *scene, Input *input)
{
    say_begin(scene->config, scene_profile_of(scene, input->character), input);
    Block *block = input->blocks.items[0];
    if (input->saying->target != NULL && !block->refusal.found &&
        !scene_aim_at(scene, input->saying->target, &(Aim){0}, NULL, &block->refusal))
        block->refusal_code = CODE_NO_SUCH_TARGET;
}

/* False if its block is refused. */
static bool begin_dry_run(Scene *scene, Input *input, uint64_t id)
{
    const Profile *profile = scene_profile_of(scene, input->character);
    say_begin(scene->config, profile, input);
    Block *block = input->blocks.items[0];
    if (!block->refusal.found && scene->dry_runs.waiting.count >= MOST_DRY_RUNS) {
        block->refusal_code = CODE_LIMIT_EXCEEDED;
        problem_set(&block->refusal, 0, "past the limit of %d lines that wait for their BML", MOST_DRY_RUNS);
    }
    if (block->refusal.found)
        return false;
    SaySpeaker speaker = say_speaker(scene->config, profile, input->saying->target);
    speaker.name = input->character;
    speaker.seed = scene->seed;
    speaker.only_directed = !input->saying->performs;
    input->blocks.count = 0;
    dry_runs_add(&scene->dry_runs, &speaker, profile, block, id, scene_time(scene));
    return true;
}

/* Whether it belongs to a line that is open, or that has ended. It brings no character back. */
static bool take_as_chunk(Scene *scene, Input *input, uint64_t id)
{
    Character *character = scene_find_character(scene, input->character);
    if (character != NULL)
        character_catch_up(character);
    if (character != NULL && stream_continue(&character->speaker, input, id))
        return true;
    ChunkVerdict verdict = ended_lines_judge(&scene->ended_lines, input->character, &input->command, scene_time(scene));
    if (verdict == CHUNK_STARTS_LINE)
        return false;
    if (verdict == CHUNK_MAY_BE_LATE)
        outbox_warn(&scene->filling, input->character, id, input->command.block, CODE_DUPLICATE_ID,
                    "this is taken for the rest of a line that has ended, and is discarded; for a new line, use "
                    "another id, or first close the old one with a chunk that has no \"more\"");
    outbox_conclude(&scene->filling, id, false);
    return true;
}

bool scene_take_speech(Scene *scene, Input *input, uint64_t id)
{
    const Command *command = &input->command;
    if (command->type != COMMAND_SAY && command->type != COMMAND_AUDIO)
        return false;
    if (!input->saying->plays)
        return begin_dry_run(scene, input, id);
    if (command->block != NULL && take_as_chunk(scene, input, id))
        return true;
    Character *character = scene_need_character(scene, input->character, &(Problem){0});
    if (character == NULL)
        return false;
    begin_saying(scene, input);
    if (command->type == COMMAND_SAY && !command->more)
        return false;
    stream_open(&character->speaker, input, id);
    return true;
}
