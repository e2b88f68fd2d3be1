#include "bml/scene/state.h"
#include "bml/speaker/say.h"

#include <stdlib.h>
#include <string.h>

static bool parse_json(const Config *config, const char *bytes, size_t length, Input *input, Problem *problem)
{
    const Command *command = &input->command;
    if (!parse_command(bytes, length, &input->command, problem))
        return false;
    if (command->sound != NULL && utterance_seconds(command->sound) > config->parse_limits.audio_seconds)
        return problem_set(problem, 0, "the chunk is past the limit of %d seconds of sound (limits.audioSeconds)",
                           config->parse_limits.audio_seconds);
    if (command->character != NULL) {
        free(input->character);
        input->character = memory_copy_string(command->character);
    }
    if (json_count_values(command->config) > MOST_SET_VALUES)
        return problem_set(problem, 0, "config: past the limit of %d values in a \"set\"", MOST_SET_VALUES);
    if (command->type == COMMAND_BASE) {
        JsonAt root = json_root(command->json, problem);
        input->base = memory_zeroed(1, sizeof *input->base);
        return base_pose_read(&root, FARTHEST_POSITION, input->base);
    }
    if (command->type == COMMAND_BML)
        return parse_bml(command->text, strlen(command->text), true, &config->parse_limits, &input->blocks, problem);
    return (command->type != COMMAND_SAY && command->type != COMMAND_AUDIO) || say_parse(config, input, problem);
}

Input *input_parse(const Config *config, const char *bytes, size_t length, const char *character, bool known_utf8,
                   Problem *problem)
{
    size_t mark = utf8_bom_length(bytes, length), first = mark;
    while (first < length && bytes[first] != '\0' && strchr(" \t\r\n", bytes[first]) != NULL)
        first++;
    Input *input = memory_zeroed(1, sizeof *input);
    input->character = memory_copy_string(character != NULL ? character : "default");
    if (character != NULL)
        parse_name_is_valid(character, "character", problem);
    if (first < length && bytes[first] == '{')
        parse_json(config, bytes + mark, length - mark, input, problem);
    else
        parse_bml(bytes, length, known_utf8, &config->parse_limits, &input->blocks, problem);
    if (!problem->found)
        return input;
    problem_name_file_kind(problem, bytes, length);
    input_free(input);
    return NULL;
}

void input_free(Input *input)
{
    if (input == NULL)
        return;
    for (size_t i = 0; i < input->blocks.count; i++)
        block_free(input->blocks.items[i]);
    free(input->blocks.items);
    command_free(&input->command);
    saying_free(input->saying);
    free(input->base);
    free(input->character);
    free(input);
}

bool input_closes_scene(const Input *input)
{
    return input->command.type == COMMAND_CLOSE;
}

void input_visit_files(const Input *input, void (*visit)(void *self, const char *name), void *self)
{
    Arena arena = {0};
    for (size_t i = 0; i < input->blocks.count; i++) {
        const Block *block = input->blocks.items[i];
        for (size_t k = 0; !block->refusal.found && k < block->behavior_count; k++) {
            const Behavior *behavior = &block->behaviors[k];
            const char *recording = behavior->script != NULL ? behavior->script->recording : NULL;
            const char *names[] = {element_value(behavior->element, "audio"),
                                   element_value(behavior->element, "timings"),
                                   recording != NULL ? arena_printf(&arena, "%s.wav", recording) : NULL,
                                   recording != NULL ? arena_printf(&arena, "%s.bml", recording) : NULL};
            for (size_t n = 0; n < COUNT_OF(names); n++)
                if (names[n] != NULL)
                    visit(self, names[n]);
        }
    }
    arena_free(&arena);
}
