#include "bml/scene/state.h"

#include <math.h>

/* With no `default` in the switch, a command that has no case fails every build. */
#pragma GCC diagnostic error "-Wswitch"

static bool no_such_block(const Command *command, const char **code, Problem *problem)
{
    *code = CODE_NO_SUCH_BLOCK;
    return problem_set(problem, 0, "this character has not been sent a block \"%.128s\"", command->block);
}

bool scene_obey(Scene *scene, const Input *input, uint64_t request, const char **code, Problem *problem)
{
    const Command *command = &input->command;
    Character *character = command->needs_character ? scene_need_character(scene, input->character, problem) : NULL;
    if (command->needs_character && character == NULL) {
        *code = scene_find_prop(scene, input->character) != NULL ? CODE_INVALID_COMMAND : CODE_LIMIT_EXCEEDED;
        return false;
    }
    /* NOLINTBEGIN(*NullDereference): the analyser cannot see that COMMAND_TABLE says which cases have a character. */
    switch (command->type) {
    case COMMAND_PING: {
        Message *pong = outbox_add(&scene->filling, MESSAGE_PONG, NULL, request);
        pong->echo = command->time;
        pong->time = scene_time(scene);
        return true;
    }
    case COMMAND_TARGET:
        return scene_move_target(scene, command->name, command->position, problem);
    case COMMAND_PROP:
        return scene_change_prop(scene, command->name, &command->prop, problem);
    case COMMAND_ANTICIPATOR:
        scene_anticipate(scene, command->name, command->sync,
                         command->time + (command->from_now ? scene_time(scene) : 0));
        return true;
    case COMMAND_REMOVE:
        character = scene_find_character(scene, input->character);
        if (character != NULL)
            scene_remove_character(scene, character);
        return true;
    case COMMAND_INTERRUPT:
        return timeline_interrupt(character->timeline,
                                  &(Interruption){.block = command->block, .at_break = command->at_word}) ||
               no_such_block(command, code, problem);
    case COMMAND_ACTIVATE:
        return timeline_activate(character->timeline, command->block) || no_such_block(command, code, problem);
    case COMMAND_SET: {
        JsonAt root = json_root(command->json, problem), settings = json_child(&root, "config");
        return character_set(character, &settings);
    }
    case COMMAND_STATE:
        character->state = (Manner)command->state;
        return true;
    case COMMAND_FREEZE:
    case COMMAND_THAW:
        character->told_to_freeze = command->type == COMMAND_FREEZE;
        return true;
    case COMMAND_WATCHED:
        character->view.unwatched = !command->watched;
        return true;
    case COMMAND_PAUSE:
    case COMMAND_RESUME:
        timeline_pause(character->timeline, command->type == COMMAND_PAUSE);
        return true;
    case COMMAND_PLACE: {
        Bearing present = body_bearing(character->body);
        character_place(character, isnan(command->position[0]) ? present.position : command->position,
                        isnan(command->yaw) ? present.yaw : command->yaw);
        return true;
    }
    case COMMAND_BASE:
        character_take_base(character, input->base);
        return true;
    case COMMAND_CREATE:
        return command->start == NULL || character_start(character, command->start, problem);
    case COMMAND_SCENE: {
        JsonAt document = json_root(command->json, problem);
        return scene_restore(scene, &document);
    }
    case COMMAND_CLOSE:
        scene_close(scene);
        return true;
    case COMMAND_BML: /* scene_submit plays these three as blocks. */
    case COMMAND_SAY:
    case COMMAND_AUDIO:
        break;
    }
    /* NOLINTEND(*NullDereference) */
    return true;
}
