#include "server/stage/backstage.h"

#include <string.h>

static const double SECONDS_KEPT_AFTER_LINE = 60;

struct Clip {
    char epoch[EPOCH_SIZE];
    uint64_t audio;
    const Utterance *utterance;
    double expiry;
};

static size_t size_of(const Utterance *utterance)
{
    return sizeof(Clip) + utterance->sample_count * sizeof(int16_t);
}

static Clip *find(Clips *clips, const char *epoch, uint64_t audio)
{
    for (size_t i = 0; i < clips->clips.count; i++)
        if (clips->clips.items[i].audio == audio && strcmp(clips->clips.items[i].epoch, epoch) == 0)
            return &clips->clips.items[i];
    return NULL;
}

static void forget(Clips *clips, size_t index)
{
    clips->bytes -= size_of(clips->clips.items[index].utterance);
    utterance_release(clips->clips.items[index].utterance);
    clips->clips.items[index] = clips->clips.items[--clips->clips.count];
}

static void make_room(Clips *clips, size_t wanted, size_t limit)
{
    while (clips->clips.count > 0 && clips->bytes + wanted > limit) {
        size_t soonest = 0;
        for (size_t i = 1; i < clips->clips.count; i++)
            if (clips->clips.items[i].expiry < clips->clips.items[soonest].expiry)
                soonest = i;
        forget(clips, soonest);
    }
}

void clips_keep(Hub *hub, const Stage *stage, const Message *speech)
{
    Clips *clips = &hub->clips;
    double expiry = stage->origin + speech->time + utterance_seconds(speech->utterance) + SECONDS_KEPT_AFTER_LINE;
    pthread_mutex_lock(&clips->lock);
    Clip *resumed = find(clips, stage->epoch, speech->audio);
    if (resumed != NULL) {
        resumed->expiry = expiry;
    } else {
        Clip clip = {.audio = speech->audio, .utterance = utterance_retain(speech->utterance), .expiry = expiry};
        memcpy(clip.epoch, stage->epoch, EPOCH_SIZE);
        make_room(clips, size_of(clip.utterance), (size_t)hub->setup.settings->limits.speech_bytes);
        LIST_ADD(clips->clips) = clip;
        clips->bytes += size_of(clip.utterance);
    }
    pthread_mutex_unlock(&clips->lock);
}

void clips_expire(Clips *clips, double now)
{
    pthread_mutex_lock(&clips->lock);
    for (size_t i = clips->clips.count; i-- > 0;)
        if (clips->clips.items[i].expiry <= now)
            forget(clips, i);
    pthread_mutex_unlock(&clips->lock);
}

const Utterance *hub_speech(Hub *hub, const char *epoch, uint64_t audio)
{
    pthread_mutex_lock(&hub->clips.lock);
    const Clip *clip = find(&hub->clips, epoch, audio);
    const Utterance *utterance = clip != NULL ? utterance_retain(clip->utterance) : NULL;
    pthread_mutex_unlock(&hub->clips.lock);
    return utterance;
}
