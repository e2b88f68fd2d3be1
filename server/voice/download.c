#include "server/voice/download.h"

#include "server/system/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds that an answer is given to come whole, which times it best; and more if most of it is there. */
static const double PATIENCE = 0.15, PATIENCE_NEAR_END = 0.6, NEAR_END = 0.7;

/* Seconds of sound: in hand before playing starts; at the end, which may yet be decoded or aligned otherwise; and that
 * is aligned again with the new, to know the speaker by. */
static const double BUFFER = 0.35, UNSETTLED = 0.06, CONTEXT = 3;

static const double BETWEEN_DECODINGS = 0.04;

double download_timeout(const Download *download)
{
    return download->voice->timeout > 0 ? download->voice->timeout : download->tools->timeout;
}

/* Bare samples can look like an MP3 frame, so where they are expected, only a named container overrules. */
static bool names_its_format(const Text *file)
{
    for (const char *const *name = NAMES("RIFF", "fLaC", "OggS", "ID3", "\x1A\x45\xDF\xA3"); *name != NULL; name++)
        if (string_starts_with(text_string(file), *name))
            return true;
    return file->length >= 8 && memcmp(file->bytes + 4, "ftyp", 4) == 0;
}

static const Utterance *decode_answer(const NamedVoice *voice, const Text *file, const JobTools *tools, Problem *damage,
                                      Problem *problem)
{
    Problem unread = {0};
    Utterance bare = {.rate = voice->rate, .samples = (const void *)file->bytes, .sample_count = file->length / 2};
    const Utterance *sound =
        bare.rate > 0 && bare.sample_count > 0 && !names_its_format(file)
            ? utterance_create(&bare, &unread)
            : voice_worker_decode(tools->voice, file, tools->timeout, tools->cancel, damage, &unread);
    if (sound == NULL)
        problem_set(problem, 0, "its answer cannot be played: %s", unread.message);
    return sound;
}

/* A source that is slower than speech must be far enough ahead to finish before it is caught up with. On a busy
 * machine, each part must also outlast the aligning of the next. */
static bool may_start(const Download *download, double arrived, double sent)
{
    double waited = clock_now() - download->first_byte, expected = utterance_seconds(download->sink->reference);
    if (sent == 0 && arrived > NEAR_END * expected && waited < PATIENCE_NEAR_END)
        return false;
    double slowness = (waited + 0.1) / arrived; /* The first bytes took some time to make, too. */
    return arrived - sent >= BUFFER + 4 * download->effort + fmax(expected - arrived, 0) * fmax(slowness - 1, 0);
}

/* The reference from the settled word on, as far as `seconds` of the voice could have come. */
static const Utterance *reference_ahead(const Download *download, double seconds)
{
    const Utterance *reference = download->sink->reference;
    const Word *word = reference->words, *end = word + reference->word_count;
    while (word < end && word->offset < download->settled_text)
        word++;
    double from = download->settled_text > 0 && word < end ? word->start : 0, until = from + 1.7 * seconds + 0.5;
    while (word < end && word->start < until)
        word++;
    size_t last = word < end ? (size_t)(word->start * (float)reference->rate) : reference->sample_count;
    return utterance_slice(reference, (size_t)(from * reference->rate), last, download->settled_text,
                           word < end ? word->offset : SIZE_MAX, &(Problem){0});
}

/* `timed` starts at the settled word. */
static void offer_timed(Download *download, const Utterance *timed)
{
    Arena arena = {0};
    Utterance so_far = *timed;
    Word *words = arena_copy(&arena, timed->words, timed->word_count, sizeof *words);
    Phoneme *phonemes = arena_copy(&arena, timed->phonemes, timed->phoneme_count, sizeof *phonemes);
    float shift = (float)download->settled_samples / (float)timed->rate;
    for (size_t i = 0; i < timed->word_count; i++)
        words[i] = (Word){words[i].offset + (uint32_t)download->settled_text, words[i].length, words[i].start + shift,
                          words[i].end + shift};
    for (size_t i = 0; i < timed->phoneme_count; i++) {
        phonemes[i].start += shift;
        phonemes[i].end += shift;
    }
    so_far.words = words;
    so_far.phonemes = phonemes;
    so_far.samples = download->sound->samples;
    so_far.sample_count = download->sound->sample_count - (size_t)(UNSETTLED * timed->rate);
    sink_send(download->sink, &so_far, 2 * download->effort);
    double long_ago = (double)download->sink->samples_sent / timed->rate - CONTEXT;
    for (size_t i = 1; i < timed->word_count && words[i].start < long_ago; i++) {
        download->settled_text = words[i].offset;
        download->settled_samples = (size_t)(words[i].start * (float)timed->rate);
    }
    arena_free(&arena);
}

static void offer_sound(Download *download)
{
    const Utterance *sound = download->sound;
    const VoiceSink *sink = download->sink;
    double arrived = utterance_seconds(sound), sent = (double)sink->samples_sent / sound->rate;
    bool is_playing = sent > 0 && sink->consumer->runs_out > clock_now();
    if (arrived - sent < 3 * UNSETTLED || !(is_playing || may_start(download, arrived, sent)) ||
        !voices_allow_length(download->tools->voices, sound, &(Problem){0}))
        return;
    Utterance recent = {.rate = sound->rate,
                        .samples = sound->samples + download->settled_samples,
                        .sample_count = sound->sample_count - download->settled_samples};
    double start = clock_now();
    const Utterance *reference = reference_ahead(download, utterance_seconds(&recent));
    const Utterance *timed = reference != NULL ? utterance_align_start(reference, &recent) : NULL;
    download->effort = clock_now() - start;
    if (timed != NULL)
        offer_timed(download, timed);
    utterance_release(timed);
    utterance_release(reference);
}

bool download_offer(Download *download, const Text *file)
{
    double now = clock_now();
    if (download->first_byte == 0 && file->length > 0)
        download->first_byte = now;
    bool is_needed = voice_is_needed(download->sink, 2 * download->effort);
    if (download->sink->reference == NULL || !is_needed || file->length == 0 || now < download->first_byte + PATIENCE)
        return !download->sink->consumer->has_gone;
    if (file->length != download->decoded_bytes && now >= download->last_decoded + BETWEEN_DECODINGS) {
        utterance_release(download->sound);
        download->sound = decode_answer(download->voice, file, download->tools, &(Problem){0}, &(Problem){0});
        download->decoded_bytes = file->length;
        download->last_decoded = clock_now();
    }
    if (download->sound != NULL)
        offer_sound(download);
    return !download->sink->consumer->has_gone;
}

const Utterance *download_finish(Download *download, const Text *file, Problem *problem)
{
    utterance_release(download->sound);
    Problem damage = {0};
    const Utterance *sound =
        problem->found ? NULL : decode_answer(download->voice, file, download->tools, &damage, problem);
    if (damage.found)
        warning_add(&download->sink->consumer->warning, "the answer of the voice \"%s\" plays only in part: %s",
                    download->voice->name, damage.message);
    return sound;
}
