#include "bml/speaker/voice_job.h"

#include "bml/speaker/delivery.h"

typedef struct {
    Work work;
    Deliver *deliver;
    Arena arena;
    VoiceRequest voice;
    Script script;
    Delivery delivery;
    const char *failure, *warning;
} VoiceWork;

void job_set_voice_result(Job *job, const Utterance *utterance, const char *failure)
{
    VoiceWork *work = (VoiceWork *)job;
    work->delivery = delivery_from_voice(&work->arena, &work->script, utterance);
    if (failure == NULL && work->delivery.utterance == NULL)
        failure = "its words do not fit the text";
    work->failure = failure != NULL ? arena_string(&work->arena, failure) : NULL;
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
    if (work->delivery.times == NULL)
        job_set_voice_result(&done->job, NULL, "it gave no answer");
    work->delivery.warning = work->warning;
    work->deliver(waiter, &work->delivery, work->failure);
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

Work *voice_job_create(const Behavior *speech, const VoiceRequest *voice, Deliver *deliver)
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
    return &work->work;
}
