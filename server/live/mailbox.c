#include "server/live/internal.h"

#include <stdlib.h>
#include <string.h>

/* A client may be this far ahead of its scene. Small inputs weigh more than their bytes, so that few fit in a tick. */
enum { MOST_UNTAKEN_WEIGHT = 1 << 20, INPUT_WEIGHT = 2048 };

/* Ticks that make up for a late one come in a burst, of which a client that keeps up loses nothing. */
enum { SPARE_TICKS = 6 };

Packet *packet_create(const Text *bytes, bool binary)
{
    Packet *packet = memory_resize(NULL, 1, sizeof *packet + PACKET_HEADROOM + bytes->length);
    atomic_init(&packet->references, 1);
    packet->binary = binary;
    packet->length = bytes->length;
    memcpy(packet_bytes(packet), text_string(bytes), bytes->length);
    return packet;
}

void packet_release(Packet *packet)
{
    if (packet != NULL && --packet->references == 0)
        free(packet);
}

void envelopes_clear(Envelopes *envelopes)
{
    for (size_t i = 0; i < envelopes->count; i++)
        packet_release(envelopes->items[i].packet);
    envelopes->count = 0;
}

Mailbox *mailbox_open(Runtime *runtime, void *owner, bool xml)
{
    Mailbox *mailbox = memory_zeroed(1, sizeof *mailbox);
    *mailbox = (Mailbox){.runtime = runtime, .owner = owner, .xml = xml, .references = 1};
    pthread_mutex_init(&mailbox->lock, NULL);
    return mailbox;
}

Mailbox *mailbox_retain(Mailbox *mailbox)
{
    if (mailbox != NULL)
        mailbox->references++;
    return mailbox;
}

void mailbox_release(Mailbox *mailbox)
{
    if (mailbox == NULL || --mailbox->references > 0)
        return;
    envelopes_clear(&mailbox->envelopes);
    free(mailbox->envelopes.items);
    pthread_mutex_destroy(&mailbox->lock);
    free(mailbox);
}

void mailbox_abandon(Mailbox *mailbox)
{
    /* Its requests may hold it for long, but not its mail. */
    mailbox->abandoned = true;
    Envelopes unread = {0};
    mailbox_collect(mailbox, &unread);
    envelopes_clear(&unread);
    free(unread.items);
    mailbox_release(mailbox);
}

static void announce(Mailbox *mailbox)
{
    if (!atomic_exchange(&mailbox->has_mail, true))
        queue_push(&mailbox->runtime->mail, mailbox_retain(mailbox));
}

void *runtime_next_owner_with_mail(Runtime *runtime)
{
    void *owner = NULL;
    for (Mailbox *mailbox; owner == NULL && (mailbox = queue_poll(&runtime->mail)) != NULL; mailbox_release(mailbox)) {
        mailbox->has_mail = false;
        owner = mailbox->abandoned ? NULL : mailbox->owner;
    }
    return owner;
}

static void post(Mailbox *mailbox, Envelope envelope)
{
    if (mailbox->abandoned || mailbox->overflowed)
        return;
    pthread_mutex_lock(&mailbox->lock);
    mailbox->feedback_bytes += sizeof envelope + (envelope.packet != NULL ? envelope.packet->length : 0);
    if (mailbox->feedback_bytes > (size_t)mailbox->runtime->setup.settings->limits.feedback_bytes) {
        mailbox->overflowed = true;
        mailbox->runtime->counters.overflows++;
    } else {
        if (envelope.packet != NULL)
            envelope.packet->references++;
        LIST_ADD(mailbox->envelopes) = envelope;
    }
    pthread_mutex_unlock(&mailbox->lock);
    announce(mailbox);
}

void mailbox_post(Mailbox *mailbox, Packet *packet)
{
    post(mailbox, (Envelope){.kind = ENVELOPE_MESSAGE, .packet = packet});
}

void mailbox_post_text(Mailbox *mailbox, const Text *text)
{
    Packet *packet = packet_create(text, false);
    mailbox_post(mailbox, packet);
    packet_release(packet);
}

void mailbox_post_mark(Mailbox *mailbox, EnvelopeKind kind, bool refused)
{
    post(mailbox, (Envelope){.kind = kind, .refused = refused});
}

void mailbox_warn(Mailbox *mailbox, const char *code, const Problem *problem, const char *character)
{
    Message warning = wire_refusal(problem, character);
    warning.feedback.code = code;
    Text text = {0};
    if (!mailbox->xml || !wire_message_xml(&text, &warning, (WireClock){0}))
        wire_message_json(&text, &warning, NULL);
    mailbox_post_text(mailbox, &text);
    text_free(&text);
}

void mailbox_refuse(Mailbox *mailbox, const char *code, const Problem *problem, const char *character)
{
    mailbox_warn(mailbox, code, problem, character);
    post(mailbox,
         (Envelope){.kind = ENVELOPE_FINISHED, .refused = true, .for_now = strcmp(code, CODE_LIMIT_EXCEEDED) == 0});
    mailbox->runtime->counters.refused_inputs++;
}

static void drop_frames(Mailbox *mailbox)
{
    Envelope *frames = mailbox->envelopes.items + mailbox->first_frame;
    for (size_t i = 0; i < mailbox->frame_count; i++)
        packet_release(frames[i].packet);
    mailbox->envelopes.count -= mailbox->frame_count;
    memmove(frames, frames + mailbox->frame_count, (mailbox->envelopes.count - mailbox->first_frame) * sizeof *frames);
    mailbox->has_dropped = true;
    mailbox->runtime->counters.dropped_frames += mailbox->frame_count;
}

void mailbox_post_frames(Mailbox *mailbox, Packet *const *frames, size_t count)
{
    pthread_mutex_lock(&mailbox->lock);
    if (mailbox->frame_count > 0 && mailbox->spare_ticks > 0)
        mailbox->spare_ticks--;
    else if (mailbox->frame_count > 0)
        drop_frames(mailbox);
    mailbox->first_frame = mailbox->envelopes.count;
    mailbox->frame_count = count;
    for (size_t i = 0; i < count; i++) {
        frames[i]->references++;
        LIST_ADD(mailbox->envelopes) = (Envelope){.kind = ENVELOPE_FRAME, .packet = frames[i]};
    }
    pthread_mutex_unlock(&mailbox->lock);
    mailbox->runtime->counters.frames += count;
    announce(mailbox);
}

void mailbox_collect(Mailbox *mailbox, Envelopes *envelopes)
{
    pthread_mutex_lock(&mailbox->lock);
    Envelopes empty = *envelopes;
    *envelopes = mailbox->envelopes;
    mailbox->envelopes = empty;
    if (mailbox->frame_count > 0)
        mailbox->spare_ticks = mailbox->has_dropped ? 0 : SPARE_TICKS;
    mailbox->has_dropped = false;
    mailbox->feedback_bytes = mailbox->frame_count = 0;
    pthread_mutex_unlock(&mailbox->lock);
}

bool mailbox_has_overflowed(Mailbox *mailbox)
{
    return mailbox->overflowed;
}

void mailbox_overflow_past(Mailbox *mailbox, size_t bytes)
{
    pthread_mutex_lock(&mailbox->lock);
    bool is_past = mailbox->feedback_bytes > bytes;
    pthread_mutex_unlock(&mailbox->lock);
    if (is_past && !atomic_exchange(&mailbox->overflowed, true)) {
        mailbox->runtime->counters.overflows++;
        announce(mailbox);
    }
}

bool mailbox_is_congested(Mailbox *mailbox)
{
    return mailbox->untaken > MOST_UNTAKEN_WEIGHT;
}

void mailbox_input_sent(Mailbox *mailbox, size_t length)
{
    mailbox->untaken += length + INPUT_WEIGHT;
}

void mailbox_input_taken(Mailbox *mailbox, size_t length)
{
    if (atomic_fetch_sub(&mailbox->untaken, length + INPUT_WEIGHT) > MOST_UNTAKEN_WEIGHT)
        announce(mailbox);
}
