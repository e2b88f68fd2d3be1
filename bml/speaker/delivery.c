#include "bml/speaker/delivery.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Speech is never hurried or drawled, but it will wait this long at a mark or at its end for a time that the author
 * gave. */
static const Micros LONGEST_PADDING = 1000000;
static const double FADE_SECONDS = 0.004;

Script script_copy(Arena *arena, const Script *script)
{
    Script copy = *script;
    copy.hint_count = 0; /* They are no business of the voice. */
    copy.text = arena_string(arena, script->text);
    copy.recording = script->recording != NULL ? arena_string(arena, script->recording) : NULL;
    copy.cues = arena_copy(arena, script->cues, script->cue_count, sizeof *script->cues);
    copy.marks = arena_copy(arena, script->marks, script->mark_count, sizeof *script->marks);
    for (size_t i = 0; i < copy.mark_count; i++)
        copy.marks[i].id = arena_string(arena, script->marks[i].id);
    copy.language = script->language != NULL ? arena_string(arena, script->language) : NULL;
    copy.timings = timings_copy(arena, &script->timings);
    if (script->sound != NULL) {
        const Utterance *sound = script->sound;
        Utterance own = {.rate = sound->rate,
                         .samples = arena_copy(arena, sound->samples, sound->sample_count, sizeof *sound->samples),
                         .sample_count = sound->sample_count};
        copy.sound = arena_copy(arena, &own, 1, sizeof own);
    }
    return copy;
}

/* Of two marks between the same words, the first closes the word before, as SmartBody's do. */
size_t marks_time(const Mark *marks, size_t count, const Utterance *utterance, size_t from, size_t to, Micros *times)
{
    const Word *words = utterance->words;
    for (size_t i = 0, word = 0; i < count; i++) {
        size_t before = word, offset = marks[i].offset > from ? marks[i].offset - from : 0;
        while (word < utterance->word_count && words[word].offset < offset)
            word++;
        size_t next = word < utterance->word_count ? from + words[word].offset : to;
        bool closes_word = word > before && next != SIZE_MAX && i + 1 < count && marks[i + 1].offset <= next;
        if (word == utterance->word_count && to != SIZE_MAX && !closes_word)
            return i;
        bool opens_part = from > 0 && word == 0 && utterance->word_count > 0;
        times[i] = micros_from(closes_word  ? words[word - 1].end
                               : opens_part ? words[0].start
                                            : utterance_time_at(utterance, offset));
    }
    return count;
}

static void put_in_order(Delivery *delivery)
{
    size_t last = delivery->script.mark_count + 1;
    Micros *times = delivery->times;
    times[last] = micros_from(utterance_seconds(delivery->utterance));
    for (size_t i = 1; i < last; i++)
        times[i] = times[i] < times[i - 1] ? times[i - 1] : times[i] > times[last] ? times[last] : times[i];
}

static double pinned_time(const Script *script, size_t point)
{
    return point == 0                   ? script->pinned_start
           : point > script->mark_count ? script->pinned_end
                                        : script->marks[point - 1].pinned;
}

/* The silence to add before each point. Returns the total. */
static Micros choose_padding(const Delivery *delivery, Micros *padding)
{
    const Script *script = &delivery->script;
    Micros total = 0;
    for (size_t point = 1, from = 0; point <= script->mark_count + 1; point++) {
        if (isnan(pinned_time(script, point)))
            continue;
        if (!isnan(pinned_time(script, from))) {
            Micros wanted = micros_from(pinned_time(script, point)) - micros_from(pinned_time(script, from));
            padding[point] = wanted - (delivery->times[point] - delivery->times[from]);
            if (padding[point] < 0 || padding[point] > LONGEST_PADDING)
                return 0;
            total += padding[point];
        }
        from = point;
    }
    return total;
}

static size_t sample_at(const Utterance *utterance, Micros time)
{
    return (size_t)((time * utterance->rate + 500000) / 1000000);
}

static void fade_edges(int16_t *samples, size_t count, size_t fade)
{
    for (size_t i = 0; i < fade && i < count; i++) {
        samples[i] = (int16_t)(samples[i] * (int)i / (int)fade);
        samples[count - 1 - i] = (int16_t)(samples[count - 1 - i] * (int)i / (int)fade);
    }
}

static float padding_before(const Delivery *delivery, const Micros *padding, float time)
{
    Micros total = 0;
    for (size_t point = 1; point <= delivery->script.mark_count && delivery->times[point] <= micros_from(time) + 10;
         point++)
        total += padding[point];
    return (float)((double)total / 1e6);
}

static const Utterance *padded_utterance(Arena *arena, const Delivery *delivery, const Micros *padding, Micros total)
{
    const Utterance *source = delivery->utterance;
    Utterance parts = *source;
    parts.sample_count += sample_at(source, total);
    int16_t *samples = arena_alloc(arena, parts.sample_count, sizeof *samples);
    size_t last = delivery->script.mark_count + 1, copied = 0;
    Micros added = 0;
    for (size_t point = 1; point <= last; added += padding[point++]) {
        size_t until = sample_at(source, delivery->times[point]);
        until = point == last || until > source->sample_count ? source->sample_count : until;
        if (padding[point] == 0 && point < last)
            continue;
        int16_t *piece = samples + copied + sample_at(source, added);
        memcpy(piece, source->samples + copied, (until - copied) * sizeof *piece);
        fade_edges(piece, until - copied, (size_t)(FADE_SECONDS * source->rate));
        copied = until;
    }
    Word *words = arena_copy(arena, source->words, source->word_count, sizeof *words);
    for (size_t i = 0; i < source->word_count; i++) {
        float later = padding_before(delivery, padding, words[i].start);
        words[i].start += later;
        words[i].end += later;
    }
    Phoneme *phonemes = arena_copy(arena, source->phonemes, source->phoneme_count, sizeof *phonemes);
    for (size_t i = 0; i < source->phoneme_count; i++) {
        float later = padding_before(delivery, padding, phonemes[i].start);
        phonemes[i].start += later;
        phonemes[i].end += later;
    }
    parts.samples = samples;
    parts.words = words;
    parts.phonemes = phonemes;
    return utterance_create(&parts, &(Problem){0});
}

static void pad_to_pins(Arena *arena, Delivery *delivery)
{
    size_t count = delivery->script.mark_count + 2;
    Micros *padding = arena_alloc(arena, count, sizeof *padding);
    Micros total = choose_padding(delivery, padding), added = 0;
    const Utterance *padded = total > 0 ? padded_utterance(arena, delivery, padding, total) : NULL;
    if (padded == NULL)
        return;
    utterance_release(delivery->utterance);
    delivery->utterance = padded;
    delivery->padded = true;
    for (size_t point = 0; point < count; point++)
        delivery->times[point] += added += padding[point];
}

/* Cuts it before each word that has less silence before it than a cue asks for. Takes the reference. */
static const Utterance *add_pauses(const Script *script, const Utterance *whole)
{
    static const double WORTH_ADDING = 0.02;
    LIST(Splice) splices = {0};
    const Word *words = whole->words;
    size_t first = 0, from = 0, word = 0;
    Problem problem = {0};
    for (const VoiceCue *cue = script->cues; cue < script->cues + script->cue_count && whole->word_count > 0; cue++) {
        while (word < whole->word_count && words[word].offset < cue->offset)
            word++;
        double before = word > 0 ? words[word - 1].end : 0;
        double after = word < whole->word_count ? words[word].start : utterance_seconds(whole);
        size_t cut = sample_at(whole, micros_from((before + after) / 2));
        if (cue->pause < after - before + WORTH_ADDING || cut < first || cut > whole->sample_count)
            continue;
        LIST_ADD(splices) = (Splice){utterance_slice(whole, first, cut, from, cue->offset, &problem), from,
                                     cue->pause - (after - before)};
        first = cut;
        from = cue->offset;
    }
    if (splices.count == 0)
        return whole;
    LIST_ADD(splices) = (Splice){utterance_slice(whole, first, whole->sample_count, from, SIZE_MAX, &problem), from, 0};
    for (size_t i = 0; i < splices.count && !problem.found; i++) /* Nobody else has the slices yet. */
        fade_edges((int16_t *)splices.items[i].utterance->samples, splices.items[i].utterance->sample_count,
                   (size_t)(FADE_SECONDS * whole->rate));
    const Utterance *joined = problem.found ? NULL : utterance_join(splices.items, splices.count, &problem);
    for (size_t i = 0; i < splices.count; i++)
        utterance_release(splices.items[i].utterance);
    free(splices.items);
    utterance_release(joined != NULL ? whole : NULL);
    return joined != NULL ? joined : whole;
}

bool words_fit(const Utterance *utterance, const char *text)
{
    size_t length = strlen(text);
    for (size_t i = 0; i < utterance->word_count; i++)
        if ((size_t)utterance->words[i].offset + utterance->words[i].length > length)
            return false;
    return true;
}

Delivery delivery_from_voice(Arena *arena, const Script *script, const Utterance *utterance)
{
    Delivery delivery = {.script = *script, .times = arena_alloc(arena, script->mark_count + 2, sizeof(Micros))};
    if (utterance != NULL && words_fit(utterance, script->text)) {
        bool is_recording = script->pauses_sound && utterance->reading == NULL;
        delivery.utterance = is_recording ? add_pauses(script, utterance) : utterance;
        marks_time(script->marks, script->mark_count, delivery.utterance, 0, SIZE_MAX, delivery.times + 1);
        put_in_order(&delivery);
        pad_to_pins(arena, &delivery);
        return delivery;
    }
    if (utterance != NULL)
        utterance_release(utterance);
    for (size_t i = 0; i <= script->mark_count; i++)
        delivery.times[i + 1] = micros_from(SECONDS_A_BYTE) *
                                (Micros)(i < script->mark_count ? script->marks[i].offset : strlen(script->text));
    return delivery;
}

/* A mark that the timing file does not name falls on the word that has as many before it. */
static double recorded_time(const TimingFile *file, const Script *script, const Mark *mark)
{
    for (size_t i = 0; i < file->script.mark_count; i++)
        if (strcmp(file->script.marks[i].id, mark->id) == 0)
            return file->script.marks[i].time;
    size_t words = mark->offset > 0 && script->text[mark->offset - 1] != ' ';
    for (size_t i = 0; i < mark->offset; i++)
        words += script->text[i] == ' ';
    if (file->word_count == 0)
        return 0;
    return words < file->word_count ? file->words[words].start : file->words[file->word_count - 1].end;
}

/* Timing files often run a few milliseconds past their audio. */
static bool trim_to_audio(TimingFile *file, float seconds, Problem *problem)
{
    static const float LONGEST_OVERRUN = 0.25F;
    float end = fmaxf(file->word_count > 0 ? file->words[file->word_count - 1].end : 0,
                      file->phoneme_count > 0 ? file->phonemes[file->phoneme_count - 1].end : 0);
    if (end > seconds + LONGEST_OVERRUN)
        return problem_set(problem, 0, "the timing file runs to %.2f s, but the audio lasts %.2f s", end, seconds);
    for (size_t i = 0; i < file->word_count; i++) {
        file->words[i].start = fminf(file->words[i].start, seconds);
        file->words[i].end = fminf(file->words[i].end, seconds);
    }
    while (file->phoneme_count > 0 && file->phonemes[file->phoneme_count - 1].start >= seconds)
        file->phoneme_count--;
    if (file->phoneme_count > 0)
        file->phonemes[file->phoneme_count - 1].end = fminf(file->phonemes[file->phoneme_count - 1].end, seconds);
    return true;
}

bool delivery_from_recording(Arena *arena, const Script *script, const Utterance *audio, const char *timing,
                             size_t timing_length, Delivery *delivery, Problem *problem)
{
    TimingFile file;
    if (!parse_timing_file(arena, timing, timing_length, &file, problem) ||
        !trim_to_audio(&file, (float)audio->sample_count / (float)audio->rate, problem))
        return false;
    Utterance parts = {audio->rate,     audio->samples, audio->sample_count, file.words,
                       file.word_count, file.phonemes,  file.phoneme_count,  NULL};
    const Utterance *utterance = utterance_create(&parts, problem);
    if (utterance == NULL)
        return false;
    const Script *marked = script->mark_count > 0 ? script : &file.script;
    *delivery = (Delivery){
        .utterance = utterance, .script = *marked, .times = arena_alloc(arena, marked->mark_count + 2, sizeof(Micros))};
    delivery->script.text = file.script.text;
    for (size_t i = 0; i < marked->mark_count; i++)
        delivery->times[i + 1] = micros_from(recorded_time(&file, marked, &marked->marks[i]));
    put_in_order(delivery);
    return true;
}
