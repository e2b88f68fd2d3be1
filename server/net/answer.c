/* The reply to an input: its messages so far, once it has been answered or has finished. */
#include "server/net/connection.h"

static const char XML_OPENING[] = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                                  "<feedback xmlns=\"http://www.bml-initiative.org/bml/bml-1.0\">\n";

static void add_message(Connection *connection, Packet *packet)
{
    AnswerForm form = connection->request.answer;
    Text *messages = &connection->reply.messages;
    if (form == ANSWER_XML && packet_bytes(packet)[0] != '<') /* The standard has no element for it. */
        return;
    if (form == ANSWER_JSON && messages->length > 0)
        text_put(messages, ",\n");
    text_append(messages, packet_bytes(packet), packet->length);
    if (form == ANSWER_XML || form == ANSWER_LINES)
        text_put(messages, "\n");
}

static void answer_whole(Connection *connection, int status)
{
    AnswerForm form = connection->request.answer;
    Text body = {0};
    text_put(&body, form == ANSWER_XML ? XML_OPENING : form == ANSWER_JSON ? "[" : "");
    text_put(&body, text_string(&connection->reply.messages));
    text_put(&body, form == ANSWER_XML ? "</feedback>\n" : form == ANSWER_JSON ? "]\n" : "");
    const char *type = form == ANSWER_XML     ? "application/xml"
                       : form == ANSWER_PLAIN ? "text/plain; charset=utf-8"
                                              : "application/json";
    reply_with(connection, status, type, &body, "");
    text_free(&body);
}

static void stream_messages(Connection *connection, bool last)
{
    reply_stream(connection, &connection->reply.messages, last);
    text_clear(&connection->reply.messages);
}

static void reach_mark(Connection *connection, const Envelope *mark)
{
    int refusal = mark->for_now ? HTTP_STATUS_SERVICE_UNAVAILABLE : HTTP_STATUS_BAD_REQUEST;
    int status = mark->refused ? refusal : HTTP_STATUS_OK;
    bool last = mark->kind == ENVELOPE_FINISHED || !connection->request.wait;
    if (connection->request.answer != ANSWER_LINES) {
        if (last)
            answer_whole(connection, status);
        return;
    }
    if (connection->reply.state == REPLY_UNKNOWN)
        reply_begin(connection, status, "application/x-ndjson", SIZE_MAX, "");
    stream_messages(connection, last);
}

void answer_from_mail(Connection *connection)
{
    Reply *reply = &connection->reply;
    mailbox_collect(connection->mailbox, &connection->envelopes);
    for (size_t i = 0; i < connection->envelopes.count && reply->state < REPLY_COMPLETE; i++) {
        const Envelope *envelope = &connection->envelopes.items[i];
        if (envelope->packet != NULL)
            add_message(connection, envelope->packet);
        else
            reach_mark(connection, envelope);
    }
    envelopes_clear(&connection->envelopes);
    if (reply->state == REPLY_STREAMING)
        stream_messages(connection, false);
    if (reply->state != REPLY_UNKNOWN)
        return;

    Refusal refusal = {0};
    int limit = connection->server->settings->limits.feedback_bytes;
    if (mailbox_has_overflowed(connection->mailbox) || reply->messages.length > (size_t)limit)
        refuse(&refusal, HTTP_STATUS_SERVICE_UNAVAILABLE, "the answer is over %d bytes (server.limits.feedbackBytes)",
               limit);
    else if (connection->server->leaving)
        refuse(&refusal, HTTP_STATUS_SERVICE_UNAVAILABLE, "the server is shutting down");
    if (refusal.status != 0)
        reply_refusal(connection, &refusal, "");
}
