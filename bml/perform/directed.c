/* The moves that a text's tags ask for. They are always made, and the rules leave them room. */
#include "bml/parse/xml.h"
#include "bml/perform/directions.h"
#include "bml/perform/internal.h"

#include <math.h>

/* Times are seconds. */
static const struct {
    const char *element, *attribute, *sync;
    bool on_accent;     /* rather than where the word starts */
    SayChannel channel; /* CHANNEL_COUNT for none */
    double run_up;      /* about what it takes to get there */
    double holds;       /* at the least; 0 leaves that to the behavior */
} FORMS[] = {
    [DIRECTION_GESTURE] = {"gesture", "lexeme", "stroke", true, CHANNEL_GESTURE, 0.9, 0},
    [DIRECTION_HEAD] = {"head", "lexeme", "stroke", true, CHANNEL_HEAD, 0.4, 0},
    [DIRECTION_EMOTE] = {"emote", "name", "attackPeak", true, CHANNEL_FACE, 0.3, 0},
    [DIRECTION_POINT] = {"pointing", "target", "stroke", false, CHANNEL_GESTURE, 0.9, 1.2},
    [DIRECTION_LOOK] = {"gaze", "target", "ready", false, CHANNEL_GAZE, 0.5, 2},
    [DIRECTION_WALK] = {"locomotion", "target", "start", false, CHANNEL_COUNT, 0, 0},
    [DIRECTION_EVENT] = {"event", "message", "start", false, CHANNEL_COUNT, 0, 0},
};

/* Seconds for which a directed move has its channel, after its word or its hold. */
static const double ROOM_AFTER = 1.1;

static const Behavior *make_behavior(Performance *performance, Direction direction, Arena *arena)
{
    Element *element = element_add_child(arena, &(Element){0}, FORMS[direction.kind].element);
    if (direction.kind == DIRECTION_GESTURE && performance->target != NULL)
        element_set(arena, element, "target", arena_string(arena, performance->target));
    element_set(arena, element, FORMS[direction.kind].attribute, direction.value);
    /* Feedback on it is feedback on the speech that asked for it. */
    return arena_copy(arena, &(Behavior){.id = "speech", .element = element}, 1, sizeof(Behavior));
}

/* A look lasts for as much of its sentence as has been heard. */
static double end_of_hold(const Performance *performance, DirectionKind kind, const Token *token, double time)
{
    const Token *heard = performance->tokens.items + performance->heard;
    while (kind == DIRECTION_LOOK && token != NULL && token->ending < ENDS_STATEMENT && token + 1 < heard)
        token++;
    return FORMS[kind].holds > 0 ? fmax(time + FORMS[kind].holds, token != NULL ? token->end : 0) : NAN;
}

static void add_move(Performance *performance, Direction direction, size_t word, Arena *arena)
{
    const Tokens *tokens = &performance->tokens;
    const Token *token = tokens->count > 0 ? &tokens->items[word < tokens->count ? word : word - 1] : NULL;
    DirectionKind kind = direction.kind;
    double time = token == NULL           ? performance->start
                  : word == tokens->count ? token->end
                  : FORMS[kind].on_accent ? token->peak
                                          : token->time;
    ChosenMove move = {.behavior = make_behavior(performance, direction, arena),
                       .sync = FORMS[kind].sync,
                       .time = time,
                       .relax = end_of_hold(performance, kind, token, time),
                       .is_directed = true,
                       .run_up = FORMS[kind].run_up};
    LIST_ADD(performance->directed) = (DirectedMove){move, token};
    if (FORMS[kind].channel != CHANNEL_COUNT)
        slots_reserve(performance, FORMS[kind].channel, time - move.run_up, fmax(time, move.relax) + ROOM_AFTER);
}

void directed_add_heard(Performance *performance, bool is_last, Arena *arena)
{
    for (; performance->next_hint < performance->hint_count; performance->next_hint++) {
        const Hint *hint = &performance->hints[performance->next_hint];
        if (hint->type != HINT_DIRECTION)
            continue;
        size_t word = tokens_from(&performance->tokens, hint->offset);
        if (word >= performance->heard && !is_last)
            return;
        Direction direction;
        if (direction_read(arena, hint->text, &direction, &(Problem){0}) && direction.kind < COUNT_OF(FORMS))
            add_move(performance, direction, word, arena);
    }
}
