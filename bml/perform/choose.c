/* Picks the moves that are made. Occasions come by falling priority, and each takes what room the others have left. */
#include "bml/perform/internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds. A channel's rate is held in every stretch of this length, which makes runs of moves and rests between. */
static const double WINDOW = 6;

/* Seconds: how near an accent draws the move of an unaccented word; by which a face starts before its accent, so as to
 * peak on it; and the least that a held face or a glance lasts. */
static const double NEAR_ACCENT = 0.3, FACE_LEAD = 0.2, SHORTEST_HOLD = 0.7;

/* A question's face comes this many seconds before its main stress, and a glance takes this share of its clause. */
static const double QUESTION_LEAD = 0.7, GLANCE_SHARE = 0.5;

/* Of sentences, the share that use both hands where they may, and that use no more than the leading hand. */
static const float BOTH_HANDS_SHARE = 0.2F, LEADING_HAND_SHARE = 0.8F;

enum { DICE_CHANCE = 1, DICE_LEXEME, DICE_AMOUNT, DICE_LENGTH, DICE_COUNT };

static float roll(const Performance *performance, const Cue *cue, uint64_t what)
{
    return performance_random(performance, cue->token,
                              cue->rule->key + DICE_COUNT * (uint64_t)cue->slot.channel + what);
}

/* ---- Room ---- */

/* The slots are kept by rising time. */
static size_t first_slot_from(const SayMemory *memory, double time)
{
    size_t low = 0, high = memory->slots.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (memory->slots.items[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void remember(SayMemory *memory, const MoveSlot *slot)
{
    size_t place = first_slot_from(memory, slot->time);
    LIST_ADD(memory->slots) = *slot;
    MoveSlot *at = memory->slots.items + place;
    memmove(at + 1, at, (memory->slots.count - 1 - place) * sizeof *at);
    *at = *slot;
}

/* The last on this channel that is no later than `time`; or NULL. */
static const MoveSlot *slot_before(const SayMemory *memory, SayChannel channel, double time)
{
    for (size_t i = first_slot_from(memory, time + 1e-6); i-- > 0;)
        if (memory->slots.items[i].channel == channel)
            return &memory->slots.items[i];
    return NULL;
}

/* The seconds that two moves on one channel keep between them, for the sake of the one that is being chosen. */
static double room_between(const Performance *performance, const Cue *cue, const MoveSlot *other)
{
    const SayRules *rules = performance->rules;
    double room = cue->rule->lull / rules->liveliness;
    if (other->rule == cue->slot.rule)
        room = fmax(room, cue->rule->rest);
    if (other->depicts && cue->slot.depicts && cue->token != NULL && !cue->token->emphatic)
        room = fmax(room, rules->depiction_rest / rules->liveliness);
    return room;
}

/* The start of the line counts as half a lull, or each of a run of short lines would get a move. */
static bool is_free(const Performance *performance, const Cue *cue)
{
    const SayMemory *memory = performance->memory;
    const MoveSlot *slot = &cue->slot, *before = slot_before(memory, slot->channel, slot->time);
    double widest = room_between(performance, cue, slot);
    for (size_t i = first_slot_from(memory, slot->time - widest);
         i < memory->slots.count && memory->slots.items[i].time < fmax(slot->until, slot->time + widest); i++) {
        const MoveSlot *other = &memory->slots.items[i];
        if (other->channel == slot->channel &&
            (fabs(other->time - slot->time) < room_between(performance, cue, other) ||
             (other->time >= slot->time && other->time < slot->until)))
            return false;
    }
    return before != NULL ? before->until <= slot->time
                          : 2 * slot->time >= cue->rule->lull / performance->rules->liveliness;
}

/* Lesser moves do not count. Only an earlier sentence can have made them first. */
static int count_rivals(const SayMemory *memory, const MoveSlot *slot, double start)
{
    int count = 0;
    const MoveSlot *end = memory->slots.items + memory->slots.count;
    for (const MoveSlot *other = memory->slots.items + first_slot_from(memory, start);
         other < end && other->time < start + WINDOW; other++)
        count += other->channel == slot->channel && other->priority >= slot->priority;
    return count;
}

/* The fullest stretch that would hold it starts at a slot, or at itself. */
static bool is_within_rate(const Performance *performance, const MoveSlot *slot)
{
    const SayRules *rules = performance->rules;
    const SayMemory *memory = performance->memory;
    double most = round(rules->channels[slot->channel].per_minute * rules->liveliness * WINDOW / 60);
    for (size_t i = first_slot_from(memory, slot->time - WINDOW);
         i < memory->slots.count && memory->slots.items[i].time < slot->time; i++)
        if (memory->slots.items[i].channel == slot->channel &&
            count_rivals(memory, slot, memory->slots.items[i].time) >= most)
            return false;
    return count_rivals(memory, slot, slot->time) < most;
}

/* ---- Times ---- */

/* The token, within this word's clause, whose accent is nearest to its peak between two times; or NULL. */
static const Token *nearest_accent(const Performance *performance, const Token *word, double from, double to)
{
    const Token *tokens = performance->tokens.items, *token = word, *best = NULL;
    while (token > &tokens[word->clause_first] && token[-1].peak >= from)
        token--;
    for (; token <= &tokens[word->clause_last] && token->peak <= to; token++)
        if (token->accent > 0 && token->peak >= from &&
            (best == NULL || fabs(token->peak - word->peak) < fabs(best->peak - word->peak)))
            best = token;
    return best;
}

/* Where a move on this word is best felt. A word that the writer stressed keeps it, even if the voice did not. */
static double accent_for(const Performance *performance, const Token *word)
{
    const Token *near = nearest_accent(performance, word, word->peak - NEAR_ACCENT, word->peak + NEAR_ACCENT);
    return near != NULL && !word->emphatic ? near->peak : word->peak;
}

/* A beat is on its accent or not at all. Any other stroke may wait for the hand, and a phrase's for an earlier word's
 * stroke too; it then takes a later accent if there is one. */
static bool time_stroke(const Performance *performance, Cue *cue)
{
    const SayRules *rules = performance->rules;
    MoveSlot *slot = &cue->slot;
    double wanted = cue->token != NULL ? accent_for(performance, cue->token) : slot->word;
    double ready = performance->now + (slot->channel == CHANNEL_GESTURE ? rules->earliest : rules->earliest / 2);
    double latest = wanted + (cue->rule->on == ON_PHRASE ? rules->lateness : 0);
    const MoveSlot *before = slot_before(performance->memory, slot->channel, latest);
    slot->time = fmax(fmax(wanted, ready), before != NULL && before->word < slot->word ? before->until : 0);
    if (slot->time == wanted)
        return true;
    if (cue->rule->on == ON_STRESS || cue->rule->on == ON_FOCUS || (slot->time > latest && slot->time != ready))
        return false;
    const Token *later =
        cue->token != NULL ? nearest_accent(performance, cue->token, slot->time, wanted + rules->lateness) : NULL;
    slot->time = later != NULL ? later->peak : slot->time;
    return true;
}

/* A question's face rises on an earlier accent than its last, and stays to its end. */
static void time_face(const Performance *performance, Cue *cue)
{
    const Token *word = cue->token;
    if (cue->rule->on == ON_QUESTION) {
        const Token *earlier = nearest_accent(performance, word, performance->now, word->peak - QUESTION_LEAD);
        cue->token = earlier != NULL ? earlier : word;
        cue->last = &performance->tokens.items[word->clause_last];
    }
    cue->slot.word = cue->token->time;
    cue->slot.time = fmax(accent_for(performance, cue->token) - FACE_LEAD, fmax(performance->now, performance->start));
    if (cue->last != NULL)
        cue->length = fmax(cue->last->end - cue->slot.time, SHORTEST_HOLD);
}

/* The eyes are back well before the clause ends, and do not leave at words that are meant for the listener. */
static bool time_glance(const Performance *performance, Cue *cue)
{
    const Token *last = &performance->tokens.items[cue->token->clause_last];
    double longest = SHORTEST_HOLD + 0.6 * roll(performance, cue, DICE_LENGTH);
    cue->length = fmax(fmin(GLANCE_SHARE * (last->end - cue->token->time), longest), SHORTEST_HOLD);
    for (const Token *token = cue->token; token <= last && token->time < cue->slot.time + cue->length; token++)
        if (token->eye_contact && !cue->rule->eye_contact)
            return false;
    return true;
}

static bool time_cue(const Performance *performance, Cue *cue)
{
    cue->slot.word = cue->token != NULL ? cue->token->time : performance->start;
    cue->slot.time = fmax(cue->slot.word, performance->now);
    cue->length = SHORTEST_HOLD;
    if (cue->slot.channel < CHANNEL_FACE)
        return time_stroke(performance, cue);
    if (cue->token != NULL && cue->slot.channel == CHANNEL_FACE)
        time_face(performance, cue);
    return cue->token == NULL || cue->slot.channel == CHANNEL_FACE || time_glance(performance, cue);
}

/* ---- Forms ---- */

/* Each character likes a few lexemes several times better than the rest. It repeats one only if it is listed twice. */
static float liking(const Performance *performance, const Names *lexemes, size_t index, const MoveSlot *before)
{
    uint64_t lexeme = random_derive(0, lexemes->items[index]);
    size_t copies = 0;
    for (size_t i = 0; i < lexemes->count; i++)
        copies += strcmp(lexemes->items[i], lexemes->items[index]) == 0;
    if (copies == 1 && before != NULL && before->lexeme == lexeme)
        return 0;
    float habit = performance_random(performance, NULL, lexeme);
    return 0.2F + habit * habit;
}

static void choose_lexeme(const Performance *performance, Cue *cue, const Names *lexemes)
{
    const MoveSlot *before = slot_before(performance->memory, cue->slot.channel, cue->slot.time);
    float total = 0;
    for (size_t i = 0; i < lexemes->count; i++)
        total += liking(performance, lexemes, i, before);
    size_t index = 0;
    for (float left = total * roll(performance, cue, DICE_LEXEME); index + 1 < lexemes->count; index++) {
        left -= liking(performance, lexemes, index, before);
        if (left < 0)
            break;
    }
    cue->lexeme = lexemes->items[index];
    cue->slot.lexeme = random_derive(0, cue->lexeme);
}

/* A sentence keeps to one hand, most often the leading one. Whom it addresses decides instead, if that is given. */
static const char *choose_hands(const Performance *performance, const Cue *cue, HandUse use)
{
    float dice = performance_random(performance, NULL,
                                    performance->memory->seed + (cue->token != NULL ? cue->token->sentence : 0));
    if (use == USES_ANY_HANDS && dice < BOTH_HANDS_SHARE)
        return "BOTH_HANDS";
    if (use == USES_OWN_HANDS || performance->target != NULL)
        return NULL;
    return (dice < LEADING_HAND_SHARE) == performance->left_handed ? "LEFT_HAND" : "RIGHT_HAND";
}

/* Gestures and head movements grow with their accent, and with the speaker's liveliness. */
static float choose_amount(const Performance *performance, const Cue *cue, float amount)
{
    amount *= 0.9F + 0.1F * roll(performance, cue, DICE_AMOUNT);
    if (cue->slot.channel >= CHANNEL_FACE)
        return amount;
    if (cue->token != NULL && (cue->rule->on == ON_STRESS || cue->rule->on == ON_FOCUS))
        amount *= 0.85F + 0.3F * cue->token->accent;
    amount *= 0.7F + 0.3F * fminf(performance->rules->liveliness, 2);
    return fminf(amount, cue->slot.channel == CHANNEL_GESTURE ? 2 : 1);
}

/* ---- Choosing ---- */

static void try_move(Performance *performance, const Occasion *occasion, SayChannel channel)
{
    const Move *move = &occasion->rule->moves[channel];
    const Token *token = occasion->token;
    Cue cue = {.slot = {.channel = channel,
                        .rule = occasion->rule->key,
                        .priority = occasion->priority,
                        .depicts = move->depicts && !occasion->by_emoji},
               .rule = occasion->rule,
               .token = token};
    if (move->lexemes.count == 0 || (cue.slot.depicts && token != NULL && !token->is_point && !token->emphatic) ||
        (channel == CHANNEL_FACE && !move->over_emotion && token != NULL && token->emotion[0] != '\0'))
        return;
    float chance = move->chance < 1 ? move->chance * performance->rules->liveliness : 1;
    if (roll(performance, &cue, DICE_CHANCE) >= chance || !time_cue(performance, &cue))
        return;
    cue.slot.until = cue.slot.time + fmax(move->lasts, channel >= CHANNEL_FACE ? cue.length : 0);
    if (!is_free(performance, &cue) || !is_within_rate(performance, &cue.slot))
        return;
    choose_lexeme(performance, &cue, &move->lexemes);
    cue.amount = choose_amount(performance, &cue, move->amount);
    cue.mode = choose_hands(performance, &cue, move->hands);
    remember(performance->memory, &cue.slot);
    LIST_ADD(performance->cues) = cue;
}

void slots_reserve(Performance *performance, SayChannel channel, double from, double until)
{
    remember(performance->memory, &(MoveSlot){.channel = channel, .word = INFINITY, .time = from, .until = until});
}

void cues_choose(Performance *performance, size_t end)
{
    const Token *tokens = performance->tokens.items;
    if (performance->memory->seed == 0 && performance->tokens.count > 0)
        performance->memory->seed = tokens[tokens[0].clause_last].spelling.hash;
    size_t kept = 0;
    for (size_t i = 0; i < performance->occasions.count; i++) {
        Occasion occasion = performance->occasions.items[i];
        if (occasion.token != NULL && occasion.token >= tokens + end) {
            performance->occasions.items[kept++] = occasion;
            continue;
        }
        for (SayChannel channel = 0; channel < CHANNEL_COUNT && performance->cues.count < performance->most_cues;
             channel++)
            try_move(performance, &occasion, channel);
    }
    performance->occasions.count = kept;
}
