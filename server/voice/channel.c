#include "server/voice/channel.h"

#include "server/system/system.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

/* A worker whose memory is damaged may announce any length. */
enum { MOST_FIELD_BYTES = 256 << 20 };

static bool wait_until_ready(const Channel *channel, short event)
{
    for (;;) {
        double left = channel->deadline - clock_now();
        if (left <= 0)
            return false;
        struct pollfd watched[] = {{.fd = channel->socket, .events = event}, {.fd = channel->cancel, .events = POLLIN}};
        if (poll(watched, COUNT_OF(watched), (int)ceil(fmin(left, 3600) * 1000)) > 0)
            return watched[1].revents == 0;
    }
}

static void transfer(Channel *channel, short direction, void *bytes, size_t length)
{
    for (size_t done = 0; done < length && !channel->broken;) {
        char *at = (char *)bytes + done;
        ssize_t moved = direction == POLLOUT ? send(channel->socket, at, length - done, MSG_DONTWAIT | MSG_NOSIGNAL)
                                             : recv(channel->socket, at, length - done, MSG_DONTWAIT);
        if (moved > 0)
            done += (size_t)moved;
        else
            channel->broken =
                moved == 0 || (errno != EAGAIN && errno != EINTR) || !wait_until_ready(channel, direction);
    }
}

static void send_field(Channel *channel, const void *items, size_t count, size_t size)
{
    transfer(channel, POLLOUT, &count, sizeof count);
    transfer(channel, POLLOUT, (void *)items, count * size);
}

static void send_string(Channel *channel, const char *string)
{
    send_field(channel, string, strlen(string), 1);
}

/* One zeroed item follows those received, so a string ends, and a single value can be read even if none came. */
static void *receive_items(Channel *channel, size_t count, size_t size)
{
    channel->broken |= count > MOST_FIELD_BYTES / size;
    void *items = arena_alloc(&channel->received, channel->broken ? 1 : count + 1, size);
    transfer(channel, POLLIN, items, count * size);
    return items;
}

static void *receive_field(Channel *channel, size_t size, size_t *count_out)
{
    size_t count = 0;
    transfer(channel, POLLIN, &count, sizeof count);
    void *items = receive_items(channel, count, size);
    if (count_out != NULL)
        *count_out = channel->broken ? 0 : count;
    return items;
}

void channel_send_request(Channel *channel, const VoiceRequest *request)
{
    send_string(channel, request->text);
    send_string(channel, request->voice);
    send_string(channel, request->language);
    send_field(channel, &request->rate, 1, sizeof request->rate);
    send_field(channel, request->cues, request->cue_count, sizeof(VoiceCue));
}

bool channel_receive_request(Channel *channel, VoiceRequest *request)
{
    *request = (VoiceRequest){0};
    request->text = receive_field(channel, 1, NULL);
    request->voice = receive_field(channel, 1, NULL);
    request->language = receive_field(channel, 1, NULL);
    request->rate = *(float *)receive_field(channel, sizeof(float), NULL);
    request->cues = receive_field(channel, sizeof(VoiceCue), &request->cue_count);
    return !channel->broken;
}

void channel_send_answer(Channel *channel, const Utterance *utterance, const Problem *problem)
{
    send_string(channel, utterance != NULL ? "" : problem->found ? problem->message : "the voice gave no answer");
    if (utterance == NULL)
        return;
    send_field(channel, &utterance->rate, 1, sizeof utterance->rate);
    send_field(channel, utterance->samples, utterance->sample_count, sizeof(int16_t));
    send_field(channel, utterance->words, utterance->word_count, sizeof(Word));
    send_field(channel, utterance->phonemes, utterance->phoneme_count, sizeof(Phoneme));
}

const Utterance *channel_receive_answer(Channel *channel, Problem *problem)
{
    const char *failure = receive_field(channel, 1, NULL);
    if (!channel->broken && failure[0] != '\0') {
        problem_set(problem, 0, "%s", failure);
        return NULL;
    }
    Utterance parts = {.rate = *(int *)receive_field(channel, sizeof(int), NULL)};
    parts.samples = receive_field(channel, sizeof(int16_t), &parts.sample_count);
    parts.words = receive_field(channel, sizeof(Word), &parts.word_count);
    parts.phonemes = receive_field(channel, sizeof(Phoneme), &parts.phoneme_count);
    return channel->broken ? NULL : utterance_create(&parts, problem);
}

const int16_t *channel_decode(Channel *channel, const Text *file, SoundAnswer *answer)
{
    uint64_t length = file->length;
    transfer(channel, POLLOUT, &length, sizeof length);
    transfer(channel, POLLOUT, file->bytes, file->length);
    transfer(channel, POLLIN, answer, sizeof *answer);
    answer->message[sizeof answer->message - 1] = '\0';
    channel->broken |= answer->sample_count > MOST_SOUND_SAMPLES;
    return receive_items(channel, answer->sample_count, sizeof(int16_t));
}

const void *channel_ask_piper(Channel *channel, const Text *request, PiperAnswer *answer, size_t item_size)
{
    transfer(channel, POLLOUT, request->bytes, request->length);
    transfer(channel, POLLIN, answer, sizeof *answer);
    answer->failure[sizeof answer->failure - 1] = '\0';
    channel->broken |= answer->failure[0] != '\0';
    return receive_items(channel, answer->count, item_size);
}
