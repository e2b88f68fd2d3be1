/* The blocks of `say` and `audio`, made off the ticking thread. */
#include "bml/speaker/say.h"

/* Lines follow one another, as they would from a person. */
static bool parse_speech(const Config *config, const char *id, const char *text, Blocks *blocks, Problem *problem)
{
    Text bml = {0};
    text_put(&bml, "<bml composition=\"APPEND\" id=\"");
    text_xml_escaped(&bml, id != NULL ? id : "");
    text_put(&bml, "\"><speech id=\"speech\"><text>");
    text_xml_escaped(&bml, text);
    text_put(&bml, "</text></speech></bml>");
    bool parsed = parse_bml(bml.bytes, bml.length, true, &config->parse_limits, blocks, problem);
    text_free(&bml);
    return parsed;
}

/* Sound that has a text or timings is a speech of its own, in a second block. */
static bool parse_words_of_sound(const Config *config, Input *input, Problem *problem)
{
    const Command *command = &input->command;
    JsonAt root = json_root(command->json, problem);
    Arena arena = {0};
    Timings timings = {0};
    timings_read(&arena, &root, &timings);
    const char *text = command->text[0] != '\0' ? command->text : timings_text(&arena, &timings);
    if (!problem->found && command->sound != NULL && (text[0] != '\0' || timings.phoneme_count > 0) &&
        parse_speech(config, NULL, text, &input->blocks, problem)) {
        Block *block = input->blocks.items[1];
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
    return parse_speech(config, input->command.block, "", &input->blocks, problem) &&
           parse_words_of_sound(config, input, problem);
}
