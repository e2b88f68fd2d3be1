/* Hands `say` and `audio` to the character's speaker. */
#include "bml/scene/kinds/kinds.h"
#include "bml/speaker/stream.h"

/* False if its block is refused. */
static bool begin_saying(Scene *scene, Input *input, uint64_t id)
{
    const Saying *saying = input->saying;
    const Character *character = scene_find_character(scene, input->character);
    say_begin(scene->config, character != NULL ? character->profile : config_profile(scene->config, input->character),
              input);
    Block *block = input->blocks.items[0];
    if (saying->plays && saying->target != NULL && !block->refusal.found &&
        !scene_aim_at(scene, saying->target, &(Aim){0}, NULL, &block->refusal))
        block->refusal_code = CODE_NO_SUCH_TARGET;
    if (!block->refusal.found && !input->command.more && (saying->tells_bml || !saying->plays))
        say_tell_bml(&scene->filling, input->character, input->command.block, id, &saying->bml);
    return !block->refusal.found;
}

bool scene_take_speech(Scene *scene, Input *input, uint64_t id)
{
    const Command *command = &input->command;
    if (command->type != COMMAND_SAY && command->type != COMMAND_AUDIO)
        return false;
    if (input->saying != NULL && !input->saying->plays) {
        if (!begin_saying(scene, input, id))
            return false;
        uint64_t request = request_open(&scene->requests, id, 1);
        request_answer(&scene->requests, request, false);
        request_finish(&scene->requests, request);
        return true;
    }
    Character *character = scene_need_character(scene, input->character, &(Problem){0});
    if (character == NULL) {
        if (input->blocks.count > 1) /* One refusal will do. */
            block_free(input->blocks.items[--input->blocks.count]);
        return false;
    }
    if (command->block != NULL && stream_continue(&character->speaker, input, id))
        return true;
    if (input->saying != NULL)
        begin_saying(scene, input, id);
    if (input->saying != NULL && !command->more)
        return false;
    stream_open(&character->speaker, input, id, &KIND_STREAM);
    return true;
}
