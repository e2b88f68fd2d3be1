/* Performs loose sound: by its transcript where it has one, and by its accents where it has none. */
#include "bml/speaker/sound.h"

#include <string.h>

/* Seconds before it is heard by which a word must have its moves; and the least that is then performed at once. */
static const double NOTICE = 1.2, LEAST_STEP = 0.5;

static SpokenPart spoken_part(const Line *line, const Utterance *utterance, const Prosody *prosody)
{
    return (SpokenPart){.utterance = utterance,
                        .prosody = prosody,
                        .to = SIZE_MAX,
                        .start = line->gaps,
                        .now = fmax(line_seconds_in(line), 0)};
}

static Utterance silence_of(const SoundLine *sound)
{
    return (Utterance){.rate = 1000, .sample_count = (size_t)(sound->buffer.end * 1000)};
}

/* ---- Words ---- */

/* When the first word from this byte of the clause on starts; with none, when the one before ends. */
static double time_at(const SoundLine *sound, const Clause *clause, size_t offset)
{
    const Word *words = sound->transcript.words.items;
    size_t word = clause->first;
    while (word < clause->end && words[word].offset < clause->offset + offset)
        word++;
    return word < clause->end ? words[word].start : word > 0 ? words[word - 1].end : sound->transcript.start;
}

static void perform_words(Line *line, Clause *clause, size_t end)
{
    SoundLine *sound = line->sound;
    const Transcript *transcript = &sound->transcript;
    Arena arena = {0};
    Word *words;
    Utterance utterance = silence_of(sound);
    Prosody prosody = running_prosody(&sound->prosody);
    SpokenPart part = spoken_part(line, &utterance, &prosody);
    transcript_excerpt(transcript, sound->performed, end, 0, &arena, &words);
    utterance.words = words;
    utterance.word_count = end - sound->performed;
    if (clause->first < clause->end)
        part.from = transcript_offset(transcript, sound->performed) - clause->offset;
    else
        part.start += time_at(sound, clause, 0);
    part.to = end < clause->end ? transcript_offset(transcript, end) - clause->offset : SIZE_MAX;
    prosody = clause->first < clause->end ? prosody : (Prosody){0};
    if (clause->performance == NULL) {
        SaySpeaker speaker = line_performer(line);
        clause->performance = performance_create(&speaker, &line->performed, clause->block->behaviors[0].script);
    }
    moves_add(line, performance_hear(clause->performance, &part, &clause->block->arena), &clause->block->arena,
              line->gaps + time_at(sound, clause, 0));
    arena_free(&arena);
    sound->performed = end;
    if (end > 0)
        sound->performed_until = fmax(sound->performed_until, transcript->words.items[end - 1].end);
    if (end < clause->end)
        return;
    performance_free(clause->performance);
    clause->performance = NULL;
    sound->clause_performed++;
}

/* As late as may be, when their times are best known. A clause whose sound has not begun may be long in coming. */
static bool perform_next_words(Line *line, double now)
{
    SoundLine *sound = line->sound;
    Clause *clause = &sound->clauses.items[sound->clause_performed];
    const Word *words = sound->transcript.words.items;
    double begins = time_at(sound, clause, 0),
           next = sound->performed < clause->end ? words[sound->performed].start : begins;
    if (next > now + NOTICE || (clause->first < clause->end && begins >= sound->buffer.end && !line->stream->closed))
        return false;
    size_t end = sound->performed;
    while (end < clause->end && (words[end].start <= now + NOTICE + LEAST_STEP ||
                                 (end < sound->transcript.measured && words[end].end < sound->prosody.settled)))
        end++;
    perform_words(line, clause, end);
    return true;
}

static void time_marks(Line *line, double now)
{
    const SoundLine *sound = line->sound;
    for (size_t i = sound->emotion_clause - (sound->emotion_clause > 0); i < sound->clauses.count; i++) {
        const Clause *clause = &sound->clauses.items[i];
        const Script *script = clause->block->behaviors[0].script;
        for (size_t k = 0; k < script->mark_count; k++) {
            double time = time_at(sound, clause, script->marks[k].offset);
            bool is_in_sight = time < now + 2 * NOTICE && (time < sound->buffer.end || line->stream->closed);
            act_time_mark(line->act, script->marks[k].id, is_in_sight ? line->gaps + time : INFINITY);
        }
        if (time_at(sound, clause, 0) > now + 2 * NOTICE)
            break;
    }
}

void sound_follow_emotions(Line *line, double time)
{
    SoundLine *sound = line->sound;
    if (line->first == NULL || !line->first->tags.begun)
        return;
    for (; sound->emotion_clause < sound->clauses.count; sound->emotion_clause++) {
        Clause *clause = &sound->clauses.items[sound->emotion_clause];
        Tags *tags = &clause->tags;
        while (tags->reached < tags->count && time_at(sound, clause, tags->items[tags->reached].offset) <= time)
            face_line_reach(line->speaker->face, tags->items[tags->reached++].feeling);
        if (tags->reached < tags->count || time_at(sound, clause, SIZE_MAX / 2) > time)
            return;
    }
}

/* ---- Accents ---- */

static void perform_prosody(Line *line, const Prosody *prosody)
{
    SaySpeaker speaker = line_performer(line);
    Performance *performance = performance_create(&speaker, &line->performed, &(Script){.text = ""});
    Utterance utterance = silence_of(line->sound);
    SpokenPart part = spoken_part(line, &utterance, prosody);
    moves_add(line, performance_hear(performance, &part, line->act->arena), line->act->arena,
              line->gaps + prosody->accents[0].time);
    performance_free(performance);
}

/* To the end of a phrase if one is in sight, since its last accent is the main one. */
static void perform_accents(Line *line, double now)
{
    SoundLine *sound = line->sound;
    Prosody prosody = running_prosody(&sound->prosody);
    double from = fmax(fmax(sound->performed_until, sound->transcript.start), now), to = sound->prosody.settled;
    if (from > now + NOTICE || to <= from || (to < from + LEAST_STEP && !line->stream->closed))
        return;
    for (size_t i = prosody.phrase_count; i-- > 0;) {
        if (prosody.phrases[i].end <= to && prosody.phrases[i].end > from + LEAST_STEP) {
            to = prosody.phrases[i].end;
            break;
        }
    }
    sound->performed_until = to;
    for (; prosody.accent_count > 0 && prosody.accents[0].time <= from; prosody.accents++)
        prosody.accent_count--;
    while (prosody.accent_count > 0 && prosody.accents[prosody.accent_count - 1].time > to)
        prosody.accent_count--;
    if (prosody.accent_count > 0)
        perform_prosody(line, &prosody);
}

void sound_perform(Line *line)
{
    SoundLine *sound = line->sound;
    bool is_empty = line->stream->closed && line->unplaced == NULL;
    if (!(line->has_begun || is_empty) || (!line->act->waiting && line_seconds_in(line) < -NOTICE))
        return;
    double now = sound_now(line);
    while (sound->clause_performed < sound->clauses.count && perform_next_words(line, now))
        continue;
    time_marks(line, now);
    bool has_text = sound->clause_performed < sound->clauses.count || line->stream->prose.plain.length > 0;
    if (line->perform == PERFORM_ALL && sound->is_loose && !has_text)
        perform_accents(line, now);
}
