/* Picks the moves that are made. Occasions come by falling priority, and each takes what room the others have left. */
#include "bml/perform/passage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds. A channel's rate is held in every stretch of this length, which makes runs of moves and rests between. */
static const double WINDOW = 6;

/* Seconds from the start of a word to its first vowel, and the least that a held face or a glance lasts. */
static const double ONSET = 0.06, SHORTEST_HOLD = 0.7;

/* A question's face comes this many seconds before its main stress, and a glance takes this share of its clause. */
static const double QUESTION_LEAD = 0.9, GLANCE_SHARE = 0.5;

enum { DICE_CHANCE = 1, DICE_LEXEME, DICE_AMOUNT, DICE_LENGTH, DICE_COUNT };

static float roll(const Passage *passage, const Cue *cue, uint64_t what)
{
    return passage_dice(passage, cue->token, cue->rule->key + DICE_COUNT * (uint64_t)cue->deed.channel + what);
}

/* The deeds are kept by rising time. */
static size_t first_deed_from(const SayMemory *memory, double time)
{
    size_t low = 0, high = memory->deeds.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (memory->deeds.items[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void remember(SayMemory *memory, const SayDeed *deed)
{
    size_t place = first_deed_from(memory, deed->time);
    LIST_ADD(memory->deeds) = *deed;
    SayDeed *at = memory->deeds.items + place;
    memmove(at + 1, at, (memory->deeds.count - 1 - place) * sizeof *at);
    *at = *deed;
}

/* The last on this channel that is no later than `time`; or NULL. */
static const SayDeed *deed_before(const SayMemory *memory, SayChannel channel, double time)
{
    for (size_t i = first_deed_from(memory, time + 1e-6); i-- > 0;)
        if (memory->deeds.items[i].channel == channel)
            return &memory->deeds.items[i];
    return NULL;
}

static bool is_free(const SayMemory *memory, const Cue *cue)
{
    const SayDeed *deed = &cue->deed, *end = memory->deeds.items + memory->deeds.count;
    const SayDeed *before = deed_before(memory, deed->channel, deed->time);
    for (const SayDeed *other = memory->deeds.items + first_deed_from(memory, deed->time - cue->rule->rest);
         other < end && other->time < fmax(deed->until, deed->time + cue->rule->rest); other++) {
        bool rests = other->rule == deed->rule && fabs(other->time - deed->time) < cue->rule->rest;
        if (other->channel == deed->channel && (rests || (other->time >= deed->time && other->time < deed->until)))
            return false;
    }
    return before == NULL || fmax(before->until, before->time + cue->rule->lull) <= deed->time;
}

/* Lesser moves do not count. Only an earlier clause of a streamed line can have made them first. */
static int count_rivals(const SayMemory *memory, const SayDeed *deed, double start)
{
    int count = 0;
    const SayDeed *end = memory->deeds.items + memory->deeds.count;
    for (const SayDeed *other = memory->deeds.items + first_deed_from(memory, start);
         other < end && other->time < start + WINDOW; other++)
        count += other->channel == deed->channel && other->priority >= deed->priority;
    return count;
}

/* The fullest stretch that would hold it starts at a deed, or at itself. */
static bool is_within_rate(const Passage *passage, const SayDeed *deed)
{
    const SayRules *rules = passage->speaker->rules;
    const SayMemory *memory = passage->memory;
    double most = round(rules->channels[deed->channel].per_minute * rules->liveliness * WINDOW / 60);
    for (size_t i = first_deed_from(memory, deed->time - WINDOW);
         i < memory->deeds.count && memory->deeds.items[i].time < deed->time; i++)
        if (memory->deeds.items[i].channel == deed->channel &&
            count_rivals(memory, deed, memory->deeds.items[i].time) >= most)
            return false;
    return count_rivals(memory, deed, deed->time) < most;
}

/* A phrase's stroke may come a little late, behind an earlier word's. On the first words any but a beat must, and so
 * must a beat if the line is too short to have another. */
static bool time_stroke(const Passage *passage, Cue *cue, double word)
{
    const SayRules *rules = passage->speaker->rules;
    bool is_beat = cue->rule->on == ON_STRESS || cue->rule->on == ON_FOCUS;
    double earliest = cue->deed.channel == CHANNEL_GESTURE ? rules->earliest : rules->earliest / 2;
    double time = fmax(word + ONSET, earliest),
           latest = word + ONSET + (cue->rule->on == ON_PHRASE ? rules->lateness : 0);
    const SayDeed *before = deed_before(passage->memory, cue->deed.channel, latest);
    if (before != NULL && before->word < word)
        time = fmax(time, before->until);
    cue->deed.time = time;
    return time <= latest || (time == earliest && (!is_beat || passage->end < earliest + 1));
}

static void time_question(const Passage *passage, Cue *cue)
{
    const Token *focus = cue->token, *first = &passage->tokens.items[focus->clause_first];
    cue->last = &passage->tokens.items[focus->clause_last];
    while (cue->token > first && focus->time - cue->token->time < QUESTION_LEAD)
        cue->token--;
    cue->deed.word = cue->deed.time = cue->token->time;
    cue->length = fmax(cue->last->end - cue->deed.time, SHORTEST_HOLD);
}

/* The eyes are back well before the clause ends, and do not leave at words that are meant for the listener. */
static bool time_glance(const Passage *passage, Cue *cue)
{
    const Token *last = &passage->tokens.items[cue->token->clause_last];
    double longest = SHORTEST_HOLD + 0.6 * roll(passage, cue, DICE_LENGTH);
    cue->length = fmax(fmin(GLANCE_SHARE * (last->end - cue->token->time), longest), SHORTEST_HOLD);
    for (const Token *token = cue->token; token <= last && token->time < cue->deed.time + cue->length; token++)
        if (token->eye_contact && !cue->rule->eye_contact)
            return false;
    return true;
}

static bool time_cue(const Passage *passage, Cue *cue)
{
    cue->deed.word = cue->deed.time = cue->token != NULL ? cue->token->time : passage->start;
    cue->length = SHORTEST_HOLD;
    if (cue->deed.channel == CHANNEL_GAZE)
        return cue->token == NULL || time_glance(passage, cue);
    if (cue->deed.channel != CHANNEL_FACE)
        return time_stroke(passage, cue, cue->deed.word);
    if (cue->rule->on == ON_QUESTION && cue->token != NULL)
        time_question(passage, cue);
    return true;
}

/* Not the one that it made last, unless the list has it twice. */
static void choose_lexeme(const Passage *passage, Cue *cue, const Move *move)
{
    const char **lexemes = move->lexemes.items;
    size_t count = move->lexemes.count, index = (size_t)(roll(passage, cue, DICE_LEXEME) * (float)count) % count;
    size_t copies = 0;
    for (size_t i = 0; i < count; i++)
        copies += strcmp(lexemes[i], lexemes[index]) == 0;
    const SayDeed *before = deed_before(passage->memory, cue->deed.channel, cue->deed.time);
    index += copies == 1 && before != NULL && before->lexeme == random_derive(0, lexemes[index]);
    cue->lexeme = lexemes[index % count];
    cue->deed.lexeme = random_derive(0, cue->lexeme);
}

/* A sentence keeps to one hand, most often the right. Whom it addresses decides instead, if that is given. */
static const char *choose_hands(const Passage *passage, const Cue *cue, HandUse use)
{
    float dice = passage_dice(passage, NULL, passage->memory->seed + (cue->token != NULL ? cue->token->sentence : 0));
    if (use == USES_ANY_HANDS && dice < 0.25F)
        return "BOTH_HANDS";
    if (use == USES_OWN_HANDS || passage->speaker->target != NULL)
        return NULL;
    return dice < 0.72F ? "RIGHT_HAND" : "LEFT_HAND";
}

static void try_move(Passage *passage, const Occasion *occasion, SayChannel channel)
{
    const Move *move = &occasion->rule->moves[channel];
    Cue cue = {.deed = {.channel = channel, .rule = occasion->rule->key, .priority = occasion->priority},
               .rule = occasion->rule,
               .token = occasion->token};
    if (channel == CHANNEL_FACE && !move->over_emotion && cue.token != NULL && cue.token->emotion[0] != '\0')
        return;
    float chance = move->chance < 1 ? move->chance * passage->speaker->rules->liveliness : 1;
    if (move->lexemes.count == 0 || roll(passage, &cue, DICE_CHANCE) >= chance || !time_cue(passage, &cue))
        return;
    cue.deed.until = cue.deed.time + fmax(move->lasts, channel >= CHANNEL_FACE ? cue.length : 0);
    if (!is_free(passage->memory, &cue) || !is_within_rate(passage, &cue.deed))
        return;
    choose_lexeme(passage, &cue, move);
    cue.amount = move->amount * (0.85F + 0.15F * roll(passage, &cue, DICE_AMOUNT));
    cue.mode = choose_hands(passage, &cue, move->hands);
    remember(passage->memory, &cue.deed);
    LIST_ADD(passage->cues) = cue;
}

static int compare_cues(const void *left, const void *right)
{
    const SayDeed *a = &((const Cue *)left)->deed, *b = &((const Cue *)right)->deed;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : (int)a->channel - (int)b->channel;
}

void passage_choose_cues(Passage *passage)
{
    SayMemory *memory = passage->memory;
    if (memory->seed == 0 && passage->tokens.count > 0)
        memory->seed = passage->tokens.items[passage->tokens.items[0].clause_last].spelling.hash;
    size_t most = (size_t)passage->speaker->limits->behaviors - 1;
    for (size_t i = 0; i < passage->occasions.count; i++)
        for (SayChannel channel = 0; channel < CHANNEL_COUNT && passage->cues.count < most; channel++)
            try_move(passage, &passage->occasions.items[i], channel);
    if (passage->cues.count > 1)
        qsort(passage->cues.items, passage->cues.count, sizeof(Cue), compare_cues);
}
