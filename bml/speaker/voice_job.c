#include "bml/speaker/voice_job.h"

#include "bml/speaker/delivery.h"

#include <string.h>
#include <unicode/utf8.h>

typedef struct {
    Work work;
    Deliver *deliver;
    Arena arena;
    VoiceRequest voice;
    Script script;
    const char *rest; /* its own text, if it is a part or has been split; else NULL */
    size_t length;    /* of a part */
    Delivery delivery;
    const char *warning;
    double waited;
} VoiceWork;

static Delivery deliver_part(const VoiceWork *work, const Utterance *utterance)
{
    Delivery delivery = {.script = work->script, .more = work->work.more, .length = work->length};
    delivery.script.text = work->rest;
    if (utterance != NULL && words_fit(utterance, work->rest))
        delivery.utterance = utterance;
    else
        utterance_release(utterance);
    return delivery;
}

/* Takes the reference. */
static const Utterance *without_words(const Utterance *utterance)
{
    Utterance parts = *utterance;
    parts.word_count = 0;
    const Utterance *wordless = utterance_create(&parts, &(Problem){0});
    utterance_release(utterance);
    return wordless;
}

void job_set_voice_result(Job *job, const Utterance *utterance, const char *failure)
{
    VoiceWork *work = (VoiceWork *)job;
    /* A text may have been longer then, as where a sign is now an emoji. Its sound and lips are still right. */
    if (work->work.of_format_1 && utterance != NULL && !words_fit(utterance, work->script.text))
        utterance = without_words(utterance);
    work->delivery = work->rest != NULL ? deliver_part(work, utterance)
                                        : delivery_from_voice(&work->arena, &work->script, utterance);
    if (failure == NULL && work->delivery.utterance == NULL)
        failure = "its words do not fit the text";
    work->delivery.failure = failure != NULL ? arena_string(&work->arena, failure) : NULL;
}

void job_set_wait(Job *job, double seconds)
{
    ((VoiceWork *)job)->waited = seconds;
}

size_t job_text_taken(const Job *job)
{
    const VoiceWork *work = (const VoiceWork *)job;
    return work->rest != NULL ? (size_t)(work->rest - work->script.text) : 0;
}

Job *job_split(Job *job, size_t length)
{
    VoiceWork *whole = (VoiceWork *)job;
    const char *text = whole->rest != NULL ? whole->rest : whole->script.text;
    if (job->partition == PARTITION_NONE || length > strlen(text) || U8_IS_TRAIL(text[length]))
        return NULL;
    VoiceWork *part = memory_zeroed(1, sizeof *part);
    *part = (VoiceWork){.work = whole->work, .deliver = whole->deliver, .length = length};
    part->work.job = (Job){.id = job->id, .voice = &part->voice};
    part->work.more = true;
    if (whole->rest == NULL) /* Only the first part's marks are read. */
        part->script = script_copy(&part->arena, &whole->script);
    part->rest = arena_substring(&part->arena, text, length - (length > 0 && text[length - 1] == ' '));
    whole->rest = text + length;
    return &part->work.job;
}

void job_set_warning(Job *job, const char *warning)
{
    VoiceWork *work = (VoiceWork *)job;
    work->warning = arena_string(&work->arena, warning);
}

bool job_set_recording(Job *job, const Utterance *audio, const char *timing, size_t timing_length, Problem *problem)
{
    VoiceWork *work = (VoiceWork *)job;
    return delivery_from_recording(&work->arena, &work->script, audio, timing, timing_length, &work->delivery, problem);
}

static void finish(Work *done, void *waiter)
{
    VoiceWork *work = (VoiceWork *)done;
    if (work->delivery.utterance == NULL && work->delivery.failure == NULL)
        job_set_voice_result(&done->job, NULL, "it gave no answer");
    work->delivery.warning = work->warning;
    work->delivery.waited = work->waited;
    work->deliver(waiter, &work->delivery);
}

static void release(Work *done)
{
    VoiceWork *work = (VoiceWork *)done;
    if (work->delivery.utterance != NULL)
        utterance_release(work->delivery.utterance);
    arena_free(&work->arena);
}

static const char *copy_attribute(VoiceWork *work, const Behavior *speech, const char *name)
{
    const char *value = element_value(speech->element, name);
    return value != NULL ? arena_string(&work->arena, value) : NULL;
}

Work *voice_job_create(const Behavior *speech, const VoiceRequest *voice, Partition partition, Deliver *deliver)
{
    VoiceWork *work = memory_zeroed(1, sizeof *work);
    *work = (VoiceWork){.work = {.finish = finish, .release = release}, .deliver = deliver};
    work->script = script_copy(&work->arena, speech->script);
    work->voice = (VoiceRequest){.text = work->script.text,
                                 .voice = arena_string(&work->arena, voice->voice),
                                 .language = arena_string(&work->arena, voice->language),
                                 .rate = voice->rate,
                                 .cues = work->script.cues,
                                 .cue_count = work->script.cue_count};
    Job *job = &work->work.job;
    job->voice = &work->voice;
    job->audio = copy_attribute(work, speech, "audio");
    job->recording = job->audio == NULL ? work->script.recording : NULL;
    job->timings_json = copy_attribute(work, speech, "timings");
    job->sound = work->script.sound;
    job->timings = work->script.timings;
    job->partition = job->audio == NULL && job->recording == NULL && job->sound == NULL ? partition : PARTITION_NONE;
    return &work->work;
}
