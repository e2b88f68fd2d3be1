/* Gives the words of a speech their times and accents as its sound arrives, and has moves chosen for each sentence. */
#include "bml/perform/internal.h"
#include "bml/speech/prosody.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds: from the start of a word or a vowel to its peak, where no accent tells; the silence that ends a clause
 * without punctuation; and the most that is taken for a syllable on each side of an accent. */
static const double TO_VOWEL = 0.06, TO_PEAK = 0.03, CLAUSE_PAUSE = 0.3, HALF_SYLLABLE = 0.12;

/* With no words to go by, a phrase whose pitch rises by this much is taken for a question. */
static const float QUESTION_RISE = 0.6F;

/* ---- The text ---- */

static const Language *choose_language(const SaySpeaker *speaker, const char *text)
{
    const char *tag = speaker->language[0] != '\0' ? speaker->language : language_of_script(text);
    return languages_find(speaker->rules, tag[0] != '\0' ? tag : "en");
}

/* In a language without a list of such words, those of up to three letters are taken for them. */
static bool is_minor(const Language *language, Spelling word)
{
    if (language != NULL && language->unstressed.count > 0)
        return word_set_has(&language->unstressed, word);
    size_t letters = 0;
    for (const char *at = word.text; *at != '\0'; letters++)
        if (letter_is_unspaced(letter_next(&at)))
            return false;
    return letters <= 3 && strpbrk(word.text, "0123456789") == NULL;
}

static const Hint *copy_hints(Arena *arena, const Script *script)
{
    Hint *hints = arena_alloc(arena, script->hint_count + 1, sizeof *hints);
    for (size_t i = 0; i < script->hint_count; i++) {
        hints[i] = script->hints[i];
        hints[i].text = arena_string(arena, hints[i].text);
    }
    return hints;
}

/* [neutral] leaves the face as it is, and so the style. */
static void follow_hints(Performance *performance, const FaceConfig *face)
{
    Token *tokens = performance->tokens.items;
    char *remembered = performance->memory->emotion;
    const char *emotion = arena_string(&performance->arena, remembered);
    size_t coloured = 0;
    for (const Hint *hint = performance->hints; hint < performance->hints + performance->hint_count; hint++) {
        size_t word = tokens_from(&performance->tokens, hint->offset);
        if (hint->type == HINT_STRESS && word < performance->tokens.count)
            tokens[word].emphatic = true;
        if (hint->type != HINT_TAG)
            continue;
        while (coloured < word)
            tokens[coloured++].emotion = emotion;
        const char *name = arena_substring(&performance->arena, hint->text + 1, strcspn(hint->text + 1, ":]"));
        name = face_config_emotion(face, name);
        if (name != NULL && strcmp(name, "neutral") != 0)
            emotion = arena_string(&performance->arena, name);
    }
    while (coloured < performance->tokens.count)
        tokens[coloured++].emotion = emotion;
    snprintf(remembered, sizeof performance->memory->emotion, "%s", emotion);
}

Performance *performance_create(const SaySpeaker *speaker, SayMemory *memory, const Script *script)
{
    Performance *performance = memory_zeroed(1, sizeof *performance);
    *performance = (Performance){.rules = say_rules_retain(speaker->rules),
                                 .memory = memory,
                                 .language = choose_language(speaker, script->text),
                                 .hint_count = script->hint_count,
                                 .most_cues = (size_t)speaker->limits->behaviors - 1,
                                 .seed = random_derive(speaker->seed, speaker->name),
                                 .left_handed = say_is_left_handed(speaker->name),
                                 .only_directed = speaker->only_directed,
                                 .start = NAN};
    Arena *arena = &performance->arena;
    performance->text = arena_string(arena, script->text);
    performance->target = speaker->target != NULL ? arena_string(arena, speaker->target) : NULL;
    performance->hints = copy_hints(arena, script);
    performance->tokens = tokens_read(arena, script->text, &memory->sentences);
    for (size_t i = 0; i < performance->tokens.count; i++)
        performance->tokens.items[i].minor = is_minor(performance->language, performance->tokens.items[i].spelling);
    follow_hints(performance, speaker->face);
    return performance;
}

void performance_free(Performance *performance)
{
    if (performance == NULL)
        return;
    say_rules_release(performance->rules);
    free(performance->tokens.items);
    free(performance->occasions.items);
    free(performance->cues.items);
    free(performance->directed.items);
    arena_free(&performance->arena);
    free(performance);
}

void say_memory_free(SayMemory *memory)
{
    free(memory->slots.items);
    *memory = (SayMemory){0};
}

/* ---- The sound ---- */

/* How far a walk through an utterance has come. */
typedef struct {
    size_t word, phoneme, accent;
} Cursor;

/* A voice may take several of our words for one, or one for several. */
static double time_of_byte(const Utterance *utterance, Cursor *cursor, size_t byte, bool is_end)
{
    const Word *words = utterance->words;
    if (utterance->word_count == 0)
        return 0;
    while (cursor->word + 1 < utterance->word_count &&
           (is_end ? words[cursor->word + 1].offset < byte
                   : words[cursor->word].offset + words[cursor->word].length <= byte))
        cursor->word++;
    const Word *word = &words[cursor->word];
    return word->start + (word->end - word->start) * fmin(fmax(((double)byte - word->offset) / word->length, 0), 1);
}

/* Times here count from the utterance's first sample. */
static void find_peak(const SpokenPart *part, Cursor *cursor, Token *token)
{
    const Utterance *utterance = part->utterance;
    const Phoneme *phonemes = utterance->phonemes;
    token->peak = NAN;
    for (; cursor->phoneme < utterance->phoneme_count && phonemes[cursor->phoneme].start < token->end - 0.001;
         cursor->phoneme++)
        if (isnan(token->peak) && phonemes[cursor->phoneme].stressed && phonemes[cursor->phoneme].end > token->time)
            token->peak = fmax(phonemes[cursor->phoneme].start + TO_PEAK, token->time);
    if (isnan(token->peak))
        token->peak = token->time + TO_VOWEL;

    const Prosody *prosody = part->prosody;
    for (; cursor->accent < prosody->accent_count && prosody->accents[cursor->accent].time < token->end;
         cursor->accent++) {
        const Accent *accent = &prosody->accents[cursor->accent];
        if (accent->time >= token->time && accent->strength > token->accent) {
            token->accent = accent->strength;
            token->peak = accent->time;
        }
    }
}

static void time_words(Performance *performance, const SpokenPart *part)
{
    Tokens *tokens = &performance->tokens;
    const Utterance *utterance = part->utterance;
    Cursor cursor = {0};
    for (size_t first = performance->heard, end = tokens_from(tokens, part->to); performance->heard < end;) {
        size_t index = performance->heard++;
        Token *token = &tokens->items[index];
        size_t byte = token->offset > part->from ? token->offset - part->from : 0;
        token->time = time_of_byte(utterance, &cursor, byte, false);
        token->end = time_of_byte(utterance, &cursor, byte + token->length, true);
        find_peak(part, &cursor, token);
        token->mark =
            part->start + (index == first && part->from > 0 ? token->time : utterance_time_at(utterance, byte));
        token->time += part->start;
        token->end += part->start;
        token->peak += part->start;
        if (index > first && token[-1].ending == GOES_ON && token->time - token[-1].end >= CLAUSE_PAUSE)
            token[-1].ending = ENDS_CLAUSE;
    }
}

/* Each accent stands for a word, and each phrase for a sentence. */
static void take_accents_for_words(Performance *performance, const SpokenPart *part)
{
    const Prosody *prosody = part->prosody;
    size_t next = 0;
    Tokens *tokens = &performance->tokens;
    const char *emotion = arena_string(&performance->arena, performance->memory->emotion);
    tokens->count = 0;
    for (size_t i = 0; i < prosody->phrase_count; i++) {
        const Phrase *phrase = &prosody->phrases[i];
        size_t first = tokens->count;
        for (; next < prosody->accent_count && prosody->accents[next].time <= phrase->end; next++) {
            const Accent *accent = &prosody->accents[next];
            double peak = part->start + accent->time;
            LIST_ADD(*tokens) = (Token){.spelling = {"", (uint64_t)(accent->time * 100)},
                                        .sentence = performance->memory->sentences,
                                        .emotion = emotion,
                                        .time = fmax(peak - HALF_SYLLABLE, part->start),
                                        .end = peak + HALF_SYLLABLE,
                                        .peak = peak,
                                        .accent = accent->strength};
        }
        if (tokens->count == first)
            continue;
        tokens->items[first].time = part->start + phrase->start;
        tokens->items[tokens->count - 1].end = part->start + phrase->end;
        tokens->items[tokens->count - 1].ending = phrase->rise >= QUESTION_RISE ? ENDS_QUESTION : ENDS_STATEMENT;
        performance->memory->sentences++;
    }
    performance->heard = performance->matched = tokens->count;
}

/* A sentence at a time, so that the choice is much the same however the voice cuts the line into parts. */
static void choose_for_sentences(Performance *performance, size_t first)
{
    do {
        size_t end = first;
        while (end < performance->heard && performance->tokens.items[end++].ending < ENDS_STATEMENT)
            ;
        occasions_find(performance, first, end);
        cues_choose(performance, end);
        first = end;
    } while (first < performance->heard);
}

static int compare_cues(const void *left, const void *right)
{
    const MoveSlot *a = &((const Cue *)left)->slot, *b = &((const Cue *)right)->slot;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : (int)a->channel - (int)b->channel;
}

ChosenMoves performance_hear(Performance *performance, const SpokenPart *part, Arena *arena)
{
    size_t first_token = performance->heard, first_cue = performance->cues.count;
    size_t first_directed = performance->directed.count;
    bool is_first = isnan(performance->start);
    performance->start = is_first ? part->start : performance->start;
    performance->now = part->now;
    performance->end = part->start + utterance_seconds(part->utterance);
    if (is_first && part->to == SIZE_MAX && part->utterance->word_count == 0)
        take_accents_for_words(performance, part);
    else
        time_words(performance, part);
    tokens_find_clauses(&performance->tokens);
    if (is_first)
        occasions_add_emoji(performance);
    directed_add_heard(performance, part->to == SIZE_MAX, arena);
    if (say_rules_liveliness(performance->rules) > 0 && !performance->only_directed)
        choose_for_sentences(performance, first_token);

    size_t count = performance->cues.count - first_cue, directed = performance->directed.count - first_directed;
    if (count + directed == 0)
        return (ChosenMoves){0};
    if (count > 1)
        qsort(performance->cues.items + first_cue, count, sizeof(Cue), compare_cues);
    ChosenMove *moves = arena_alloc(arena, count + directed, sizeof *moves);
    for (size_t i = 0; i < count; i++) {
        Cue *cue = &performance->cues.items[first_cue + i];
        bool is_held = cue->slot.channel >= CHANNEL_FACE;
        cue->behavior = cue_behavior(performance, cue, arena);
        moves[i] = (ChosenMove){cue->behavior, is_held ? "start" : "stroke", cue->slot.time,
                                .relax = is_held ? cue->slot.time + cue->length : NAN};
    }
    for (size_t i = 0; i < directed; i++)
        moves[count + i] = performance->directed.items[first_directed + i].move;
    return (ChosenMoves){moves, count + directed};
}

bool say_is_left_handed(const char *name)
{
    return random_derive(0, name) % 8 == 1;
}
