#include "server/live/internal.h"

#include <string.h>

static const double SECONDS_KEPT_AFTER_LINE = 60;

struct CachedSpeech {
    char epoch[EPOCH_SIZE];
    uint64_t audio;
    const Utterance *utterance;
    double expiry;
};

static size_t size_of(const Utterance *utterance)
{
    return sizeof(CachedSpeech) + utterance->sample_count * sizeof(int16_t);
}

static CachedSpeech *find(SpeechCache *cache, const char *epoch, uint64_t audio)
{
    for (size_t i = 0; i < cache->entries.count; i++)
        if (cache->entries.items[i].audio == audio && strcmp(cache->entries.items[i].epoch, epoch) == 0)
            return &cache->entries.items[i];
    return NULL;
}

static void forget(SpeechCache *cache, size_t index)
{
    cache->bytes -= size_of(cache->entries.items[index].utterance);
    utterance_release(cache->entries.items[index].utterance);
    cache->entries.items[index] = cache->entries.items[--cache->entries.count];
}

static void make_room(SpeechCache *cache, size_t wanted, size_t limit)
{
    while (cache->entries.count > 0 && cache->bytes + wanted > limit) {
        size_t soonest = 0;
        for (size_t i = 1; i < cache->entries.count; i++)
            if (cache->entries.items[i].expiry < cache->entries.items[soonest].expiry)
                soonest = i;
        forget(cache, soonest);
    }
}

void speech_cache_put(Runtime *runtime, const LiveScene *live, const Message *speech)
{
    SpeechCache *cache = &runtime->speech;
    double expiry = live->origin + speech->time + utterance_seconds(speech->utterance) + SECONDS_KEPT_AFTER_LINE;
    pthread_mutex_lock(&cache->lock);
    CachedSpeech *resumed = find(cache, live->epoch, speech->audio);
    if (resumed != NULL) {
        resumed->expiry = expiry;
    } else {
        CachedSpeech entry = {
            .audio = speech->audio, .utterance = utterance_retain(speech->utterance), .expiry = expiry};
        memcpy(entry.epoch, live->epoch, EPOCH_SIZE);
        make_room(cache, size_of(entry.utterance), (size_t)runtime->setup.settings->limits.speech_bytes);
        LIST_ADD(cache->entries) = entry;
        cache->bytes += size_of(entry.utterance);
    }
    pthread_mutex_unlock(&cache->lock);
}

void speech_cache_expire(SpeechCache *cache, double now)
{
    pthread_mutex_lock(&cache->lock);
    for (size_t i = cache->entries.count; i-- > 0;)
        if (cache->entries.items[i].expiry <= now)
            forget(cache, i);
    pthread_mutex_unlock(&cache->lock);
}

const Utterance *runtime_speech(Runtime *runtime, const char *epoch, uint64_t audio)
{
    pthread_mutex_lock(&runtime->speech.lock);
    const CachedSpeech *entry = find(&runtime->speech, epoch, audio);
    const Utterance *utterance = entry != NULL ? utterance_retain(entry->utterance) : NULL;
    pthread_mutex_unlock(&runtime->speech.lock);
    return utterance;
}
