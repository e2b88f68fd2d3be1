/* Behaviours that move nothing, and act at their start: conversation, event, interrupt and activate. */
#include "bml/scene/kinds/kinds.h"

static bool prepare_conversation(Act *act, Problem *problem)
{
    const char *given;
    act->state = arena_alloc(act->arena, 1, sizeof(int));
    return element_require(act->behavior->element, "state", &given, problem) &&
           element_choice(act->behavior->element, "state", CONVERSATION_STATES, act->state, problem);
}

static void reach_conversation(Act *act, size_t sync)
{
    (void)sync;
    act_character(act)->state = (Manner) * (int *)act->state;
}

static bool prepare_event(Act *act, Problem *problem)
{
    const char *message;
    return element_require(act->behavior->element, "message", &message, problem);
}

static bool is_timed_by(const Behavior *behavior, const char *sync)
{
    for (size_t i = 0; i < behavior->timing_count; i++)
        if (name_matches(behavior->timings[i].sync, sync))
            return true;
    return false;
}

static void reach_event(Act *act, size_t sync)
{
    Character *character = act->actor;
    Message *message =
        act_message(act, character->name, &character->scene->requests, &character->scene->filling, MESSAGE_EVENT);
    message->text = element_value(act->behavior->element, "message");
    message->on_stroke = is_timed_by(act->behavior, "stroke") && !is_timed_by(act->behavior, "start");
    message->time = act->times[sync] + timeline_delay(character->timeline);
}

static void warn_of_no_block(const Act *act, const char *block)
{
    act_warn(act, CODE_NO_SUCH_BLOCK, "this character has not been sent a block \"%.128s\"", block);
}

static bool prepare_interrupt(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    Interruption *interruption = act->state = arena_alloc(act->arena, 1, sizeof *interruption);
    int moment = 0;
    element_require(element, "target", &interruption->block, problem);
    element_choice(element, "at", INTERRUPT_MOMENTS, &moment, problem);
    interruption->at_break = moment == 1;
    interruption->include = parse_names(act->arena, element_value(element, "include"));
    interruption->exclude = parse_names(act->arena, element_value(element, "exclude"));
    return !problem->found;
}

static void reach_interrupt(Act *act, size_t sync)
{
    (void)sync;
    const Interruption *interruption = act->state;
    if (!timeline_interrupt(act_character(act)->timeline, interruption))
        warn_of_no_block(act, interruption->block);
}

static bool prepare_activate(Act *act, Problem *problem)
{
    const char *block;
    return element_require(act->behavior->element, "target", &block, problem);
}

static void reach_activate(Act *act, size_t sync)
{
    (void)sync;
    const char *block = element_value(act->behavior->element, "target");
    if (!timeline_activate(act_character(act)->timeline, block))
        warn_of_no_block(act, block);
}

const Kind KIND_CONVERSATION = {.name = "conversation",
                                .syncs = TWO_SYNCS,
                                .flex = ONE_HOLD,
                                .attributes = NAMES("state"),
                                .prepare = prepare_conversation,
                                .reach = reach_conversation};

const Kind KIND_EVENT = {.name = "event",
                         .syncs = TWO_SYNCS,
                         .flex = ONE_HOLD,
                         .attributes = NAMES("message"),
                         .prepare = prepare_event,
                         .reach = reach_event};

const Kind KIND_INTERRUPT = {.name = "interrupt",
                             .syncs = TWO_SYNCS,
                             .flex = ONE_HOLD,
                             .attributes = NAMES("target", "include", "exclude", "at"),
                             .interrupts = true,
                             .prepare = prepare_interrupt,
                             .reach = reach_interrupt};

const Kind KIND_ACTIVATE = {.name = "activate",
                            .syncs = TWO_SYNCS,
                            .flex = ONE_HOLD,
                            .attributes = NAMES("target"),
                            .prepare = prepare_activate,
                            .reach = reach_activate};
