#include "bml/speech/transcript.h"

#include "bml/math/easing.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of pieces, and of phonemes, in a line. */
enum { MOST_TIMINGS = 200000 };

/* Words that are matched at once; those that are matched again, in case what follows shows them wrong; and how many of
 * them, and of the pieces, must fail to match for the timings to be of another text. */
enum { MATCHED_AT_ONCE = 200, MATCHED_AGAIN = 2, FOREIGN_WORDS = 20, PIECES_A_WORD = 8 };

/* Seconds: that a byte of a word takes, and the bytes that this counts for against the speaker's own; of a pause at
 * punctuation; and by which services' times may be out of order. */
static const double USUAL_PACE = 0.06, USUAL_PACE_WEIGHT = 40, PAUSE = 0.25, SLACK = 0.02;

size_t transcript_add_text(Transcript *transcript, const char *text)
{
    const char *at = text;
    if (transcript->text.length > 0 && *text != '\0' && !letter_is_unspaced(letter_next(&at)))
        text_put(&transcript->text, " ");
    size_t offset = transcript->text.length;
    text_put(&transcript->text, text);
    Words words = words_split(text);
    for (const Word *word = words.items; word < words.items + words.count; word++)
        LIST_ADD(transcript->words) = (Word){word->offset + (uint32_t)offset, word->length, INFINITY, INFINITY};
    free(words.items);
    transcript->has_news = true;
    return offset;
}

/* ---- The client's timings ---- */

/* A whole sentence, as some frameworks time it, says less of its words than an alignment does. */
static bool is_sentence(const char *text)
{
    Words words = words_split(text);
    bool has_several = words.count > 2 && strchr(text + words.items[0].offset, ' ') != NULL;
    free(words.items);
    return has_several;
}

static bool add_piece(Transcript *transcript, TimedText piece)
{
    TimedText *last = transcript->pieces.count > 0 ? &transcript->pieces.items[transcript->pieces.count - 1] : NULL;
    if ((last != NULL && piece.start < last->start - SLACK) || transcript->pieces.count == MOST_TIMINGS)
        return false;
    if (piece.start < transcript->start - PAUSE || is_sentence(piece.text))
        return true;
    if (last != NULL && isnan(last->end))
        last->end = piece.start;
    piece.text = arena_string(&transcript->arena, piece.text);
    LIST_ADD(transcript->pieces) = piece;
    return true;
}

/* One with no end lasts until `time`, and one that runs past it gives way. */
static void end_last_phoneme(Transcript *transcript, float time)
{
    Phoneme *last = transcript->phonemes.count > 0 ? &transcript->phonemes.items[transcript->phonemes.count - 1] : NULL;
    if (last != NULL)
        last->end = greater(fminf(last->end, time), last->start);
}

static bool add_phoneme(Transcript *transcript, Phoneme phoneme)
{
    size_t count = transcript->phonemes.count;
    float earliest = count > 0 ? transcript->phonemes.items[count - 1].start : 0;
    if (phoneme.start < earliest - SLACK || count == MOST_TIMINGS)
        return false;
    phoneme.start = greater(phoneme.start, earliest);
    end_last_phoneme(transcript, phoneme.start);
    LIST_ADD(transcript->phonemes) = phoneme;
    return true;
}

bool transcript_add_timings(Transcript *transcript, const Timings *timings, double origin)
{
    bool all = true;
    for (size_t i = 0; i < timings->piece_count; i++) {
        TimedText piece = timings->pieces[i];
        piece.start += (float)origin;
        piece.end += (float)origin;
        all = add_piece(transcript, piece) && all;
        transcript->by_character = timings->by_character;
        transcript->has_news = true;
    }
    if (timings->opens_silent)
        end_last_phoneme(transcript, (float)origin + timings->silence);
    for (size_t i = 0; i < timings->phoneme_count; i++) {
        Phoneme phoneme = timings->phonemes[i];
        phoneme.start += (float)origin;
        phoneme.end += (float)origin;
        all = add_phoneme(transcript, phoneme) && all;
    }
    return all;
}

/* Those from the anchor's on. */
static Timings pieces_to_match(const Transcript *transcript)
{
    const TimedText *pieces = transcript->pieces.items;
    size_t first = transcript->anchor > 0 ? transcript->pieces.count - 1 : 0;
    while (first > 0 && pieces[first].start > transcript->words.items[transcript->anchor].start + 1e-4F)
        first--;
    size_t count = transcript->pieces.count - first, most = (size_t)MATCHED_AT_ONCE * PIECES_A_WORD;
    return (Timings){
        .pieces = pieces + first, .piece_count = count < most ? count : most, .by_character = transcript->by_character};
}

static void put_in_order(Transcript *transcript, size_t first)
{
    Word *words = transcript->words.items;
    for (size_t i = first; i < transcript->measured; i++) {
        words[i].start = greater(words[i].start, i > 0 ? words[i - 1].start : 0);
        words[i].end = greater(words[i].end, words[i].start);
        if (i > 0)
            words[i - 1].end = lesser(words[i - 1].end, words[i].start);
    }
}

/* Words that were not found, such as a number that is spelt out, share what lies between those that were. Returns the
 * end of those. */
static size_t take_matches(Transcript *transcript, const Word *matched, size_t count)
{
    size_t first = transcript->anchor, end = first;
    Word *words = transcript->words.items;
    for (size_t i = first; i < first + count; i++) {
        if (isnan(matched[i - first].start))
            continue;
        words[i].start = matched[i - first].start;
        words[i].end = matched[i - first].end;
        float from = end > 0
                         ? words[end - 1].end
                         : greater(words[i].start - (float)(USUAL_PACE * words[i].offset), (float)transcript->start);
        from = lesser(from, words[i].start);
        for (size_t k = end; k < i; k++) {
            words[k].start = from + (words[i].start - from) * (float)(k - end) / (float)(i - end);
            words[k].end = from + (words[i].start - from) * (float)(k + 1 - end) / (float)(i - end);
        }
        end = i + 1;
    }
    for (size_t i = first; i + MATCHED_AGAIN < end; i++)
        transcript->anchor = isnan(matched[i - first].start) ? transcript->anchor : i;
    return end;
}

/* Either side may only be behind the other, so both must have words to spare. `found` is the share of the text's. */
static bool are_foreign(const Timings *timings, size_t words, float found, bool is_complete)
{
    static const float LEAST_FOUND = 0.25F;
    float written = (float)words, timed = (float)timings->piece_count / (timings->by_character ? PIECES_A_WORD : 1);
    bool has_enough =
        is_complete ? timed > written / 2 : (1 - found) * written > FOREIGN_WORDS && timed > FOREIGN_WORDS;
    return has_enough && found * written < LEAST_FOUND * lesser(written, timed);
}

bool transcript_match(Transcript *transcript, bool is_complete)
{
    size_t first = transcript->anchor, left = transcript->words.count - first;
    if (transcript->pieces.count == 0 || left == 0 || !transcript->has_news)
        return true;
    size_t count = left < MATCHED_AT_ONCE ? left : MATCHED_AT_ONCE;
    Timings timings = pieces_to_match(transcript);
    Arena arena = {0};
    Word *matched;
    const char *text = transcript_excerpt(transcript, first, first + count, 0, &arena, &matched);
    float found = timings_match(&timings, text, matched, count);
    bool is_foreign = are_foreign(&timings, count, found, is_complete);
    /* One word alone may have matched by chance, while the timings of those before it are still coming. */
    size_t sure = count;
    while (!is_complete && sure > 1 && (isnan(matched[sure - 1].start) || isnan(matched[sure - 2].start)))
        sure--;
    size_t end = is_foreign ? first : take_matches(transcript, matched, sure);
    arena_free(&arena);
    transcript->has_news = count < left && transcript->anchor > first;
    if (is_foreign) {
        transcript->pieces.count = 0;
        return false;
    }
    /* The last word may have more letters to come, or may not have its end. */
    bool is_whole = !transcript->by_character && !isnan(timings.pieces[timings.piece_count - 1].end);
    size_t timed = end - (end > 0 && !is_whole && !is_complete);
    transcript->timed = timed > transcript->timed ? timed : transcript->timed;
    transcript->measured = end > transcript->measured ? end : transcript->measured;
    put_in_order(transcript, first);
    return true;
}

/* ---- Alignments and estimates ---- */

void transcript_take_alignment(Transcript *transcript, const Utterance *aligned, size_t offset, size_t first,
                               size_t end, double from, double to)
{
    size_t index = first;
    for (const Word *heard = aligned->words; index < end && aligned->word_count > 0; index++) {
        Word *word = &transcript->words.items[index];
        while (heard + 1 < aligned->words + aligned->word_count &&
               offset + heard->offset + heard->length <= word->offset)
            heard++;
        /* A voice may take several of our words for one. */
        float into = (float)word->offset - (float)(offset + heard->offset),
              each = (heard->end - heard->start) / (float)heard->length;
        float start = (float)from + heard->start + each * clamp(into, 0, (float)heard->length);
        float stop = (float)from + heard->start + each * clamp(into + (float)word->length, 0, (float)heard->length);
        if (index < transcript->timed) {
            word->end = clamp(stop, word->start, word->end);
        } else if (stop <= to) {
            word->start = start;
            word->end = stop;
        } else {
            transcript->unsaid = start;
            break;
        }
    }
    if (index >= transcript->timed && (index < end || index > transcript->measured))
        transcript->measured = index;
    put_in_order(transcript, first);
}

/* In bytes, with its space. A digit takes as long to say as a short word. */
static double weight_of(const Transcript *transcript, const Word *word)
{
    double bytes = word->length + 1;
    for (size_t i = word->offset; i < word->offset + word->length; i++)
        bytes += isdigit((unsigned char)transcript->text.bytes[i]) ? 4 : 0;
    return bytes;
}

static double pace_of(const Transcript *transcript)
{
    enum { RECENT = 60 };
    double seconds = USUAL_PACE * USUAL_PACE_WEIGHT, bytes = USUAL_PACE_WEIGHT;
    for (size_t i = transcript->measured; i > 0 && i + RECENT > transcript->measured; i--) {
        const Word *word = &transcript->words.items[i - 1];
        seconds += fmin(word->end - word->start, 2);
        bytes += weight_of(transcript, word);
    }
    return seconds / bytes;
}

/* The pace at which the rest of the text fills the rest of the speech. */
static double pace_to_the_end(const Transcript *transcript, const RunningProsody *prosody, double from)
{
    double seconds = 0;
    for (size_t i = 0; i < prosody->phrases.count; i++)
        seconds += fmax(prosody->phrases.items[i].end - fmax(prosody->phrases.items[i].start, from), 0);
    return seconds / (double)(transcript->text.length - transcript->words.items[transcript->measured].offset + 1);
}

/* When a word that would start at `time` does, for the pauses that are heard, or that punctuation promises. */
static double after_pause(const RunningProsody *prosody, double time, double seconds, bool follows_stop, bool is_over)
{
    /* A word is not begun in the last moment of a phrase, nor a clause near its end. */
    double probe = time + (follows_stop ? PAUSE : seconds / 2);
    double next = running_prosody_next_speech(prosody, probe),
           from = next > probe ? next : running_prosody_next_speech(prosody, time);
    if (is_over)
        return from;
    if (from >= prosody->measured && time <= prosody->measured && !prosody->goes_on)
        return prosody->measured + PAUSE;
    return follows_stop && probe + PAUSE >= prosody->measured ? fmax(from, time + 1.5 * PAUSE) : from;
}

void transcript_estimate(Transcript *transcript, const RunningProsody *prosody, double until, double end)
{
    Word *words = transcript->words.items;
    size_t first = transcript->measured;
    if (first == transcript->words.count)
        return;
    double time = fmax(fmax(transcript->start, transcript->unsaid), first > 0 ? words[first - 1].end : 0);
    double pace = pace_of(transcript);
    if (prosody->settled >= end)
        pace = fmin(fmax(pace_to_the_end(transcript, prosody, time), pace / 1.5), pace * 1.5);
    for (size_t i = first; i < transcript->words.count && (time < until || isfinite(words[i].start)); i++) {
        bool follows_stop = i > 0 && words[i].offset > words[i - 1].offset + words[i - 1].length + 1;
        double seconds = pace * weight_of(transcript, &words[i]);
        double start = after_pause(prosody, i > 0 && i == first ? fmax(words[i - 1].end, transcript->start) : time,
                                   seconds, follows_stop, prosody->settled >= end);
        time = fmax(time, start);
        words[i].start = time < until ? (float)fmin(time, end) : INFINITY;
        words[i].end = time < until ? (float)fmin(time + seconds, end) : INFINITY;
        time += seconds;
    }
}

size_t transcript_offset(const Transcript *transcript, size_t word)
{
    if (word >= transcript->words.count)
        return transcript->text.length;
    const Word *at = &transcript->words.items[word];
    return word_opening(transcript->text.bytes, word > 0 ? at[-1].offset + at[-1].length : 0, at->offset);
}

const char *transcript_excerpt(const Transcript *transcript, size_t first, size_t end, double zero, Arena *arena,
                               Word **words)
{
    size_t from = transcript_offset(transcript, first), to = transcript_offset(transcript, end);
    to -= to > from && transcript->text.bytes[to - 1] == ' ';
    *words = arena_alloc(arena, end - first + 1, sizeof **words);
    for (size_t i = first; i < end; i++) {
        const Word *word = &transcript->words.items[i];
        (*words)[i - first] =
            (Word){word->offset - (uint32_t)from, word->length, word->start - (float)zero, word->end - (float)zero};
    }
    return arena_substring(arena, text_string(&transcript->text) + from, to - from);
}

void transcript_free(Transcript *transcript)
{
    text_free(&transcript->text);
    free(transcript->words.items);
    free(transcript->pieces.items);
    free(transcript->phonemes.items);
    arena_free(&transcript->arena);
}
