/* The blocks of `say` and `audio`, made off the ticking thread. */
#include "bml/speaker/say.h"

/* Sound that has a text or timings is a speech of its own, in a second block. */
static bool parse_words_of_sound(const Config *config, Input *input, Problem *problem)
{
    const Command *command = &input->command;
    JsonAt root = json_root(command->json, problem);
    Arena arena = {0};
    Timings timings = {0};
    timings_read(&arena, &root, &timings);
    const char *text = command->text[0] != '\0' ? command->text : timings_text(&arena, &timings);
    if (!problem->found && command->sound != NULL && (text[0] != '\0' || timings.phoneme_count > 0)) {
        Block *block = LIST_ADD(input->blocks) = block_of_speech(NULL, text, &config->parse_limits);
        *problem = block->refusal;
        if (!problem->found) {
            block->behaviors[0].script->sound = command->sound;
            block->behaviors[0].script->timings = timings_copy(&block->arena, &timings);
        }
    }
    arena_free(&arena);
    return !problem->found;
}

bool stream_parse(const Config *config, Input *input, Problem *problem)
{
    if (input->command.type == COMMAND_SAY)
        return say_parse(config, input, problem);
    LIST_ADD(input->blocks) = block_of_speech(input->command.block, "", &config->parse_limits);
    return parse_words_of_sound(config, input, problem);
}
