/* Feedback as the elements of BML 1.0. What the standard has no place for is in our namespace, or in ASAP's. */
#include "bml/wire/message_id.h"

#include <math.h>
#include <string.h>

#define CORE " xmlns=\"http://www.bml-initiative.org/bml/bml-1.0\""
#define EXTENSIONS " xmlns=\"http://www.bml-initiative.org/bml/coreextensions-1.0\""
#define OURS " xmlns=\"urn:gestus:1\""
#define OUR_PREFIX " xmlns:gestus=\"urn:gestus:1\""
#define ASAP_PREFIX " xmlns:bmla=\"http://www.asap-project.org/bmla\""

/* Both leave the attribute out if there is no value. */
static void put_attribute(Text *out, const char *name, const char *value)
{
    if (value == NULL)
        return;
    text_printf(out, " %s=\"", name);
    text_xml_escaped(out, value);
    text_put(out, "\"");
}

static void put_time(Text *out, const char *name, double seconds)
{
    if (!isfinite(seconds))
        return;
    text_printf(out, " %s=\"", name);
    text_number(out, seconds, 6);
    text_put(out, "\"");
}

static void put_id(Text *out, const Feedback *feedback)
{
    Text id = {0};
    wire_feedback_id(&id, feedback);
    put_attribute(out, "id", text_string(&id));
    text_free(&id);
}

static void put_words(Text *out, const Script *script, size_t from, size_t to)
{
    Text words = {0};
    text_append(&words, script->text + from, to - from);
    text_xml_escaped(out, words.bytes);
    text_free(&words);
}

static void put_marks(Text *out, const PredictedBehavior *behavior)
{
    const Script *script = behavior->behavior->script;
    size_t written = 0;
    text_put(out, "<text>");
    for (size_t i = 1; i + 1 < behavior->sync_count; i++) {
        size_t until = i <= script->mark_count ? script->marks[i - 1].offset : written;
        put_words(out, script, written, until);
        written = until;
        text_put(out, "<sync");
        put_attribute(out, "id", behavior->syncs[i]);
        put_time(out, "ref", behavior->times[i]);
        text_put(out, "/>");
    }
    put_words(out, script, written, strlen(script->text));
    text_put(out, "</text>");
}

static bool is_standard(const char *kind)
{
    static const char *const KINDS[] = {"speech",  "gesture",      "pointing",   "head",       "headDirectionShift",
                                        "gaze",    "gazeShift",    "face",       "faceLexeme", "faceShift",
                                        "posture", "postureShift", "locomotion", "wait"};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (strcmp(KINDS[i], kind) == 0)
            return true;
    return false;
}

static void put_behavior(Text *out, const Feedback *feedback, const PredictedBehavior *behavior)
{
    static const char *const KEPT[] = {"lexeme",     "mode",      "target",      "amount",
                                       "repetition", "influence", "offsetAngle", "offsetDirection",
                                       "au",         "side",      "manner",      "name"};
    bool speaks = strcmp(behavior->kind, "speech") == 0 && behavior->behavior->script != NULL;
    if (strcmp(behavior->kind, "faceFacs") == 0) {
        text_put(out, "<faceFacs" EXTENSIONS);
    } else if (is_standard(behavior->kind)) {
        text_printf(out, "<%s", behavior->kind);
    } else {
        text_put(out, "<behavior" OURS);
        put_attribute(out, "kind", behavior->kind);
    }
    put_id(out, &(Feedback){.block = feedback->block, .behavior = behavior->id});
    for (size_t i = 0; i < COUNT_OF(KEPT); i++)
        put_attribute(out, KEPT[i], element_value(behavior->behavior->element, KEPT[i]));
    for (size_t i = 0; i < behavior->sync_count; i++)
        if (!speaks || i == 0 || i + 1 == behavior->sync_count)
            put_time(out, behavior->syncs[i], behavior->times[i]);
    text_put(out, speaks ? ">" : "/>");
    if (speaks) {
        put_marks(out, behavior);
        text_put(out, "</speech>");
    }
}

static void put_prediction(Text *out, const Message *message)
{
    const Feedback *feedback = &message->feedback;
    text_put(out, "<predictionFeedback" CORE ASAP_PREFIX);
    put_attribute(out, "characterId", message->character);
    text_put(out, "><bml");
    put_id(out, feedback);
    put_time(out, "globalStart", feedback->start);
    put_time(out, "globalEnd", feedback->end);
    put_attribute(out, "bmla:status", feedback->status);
    text_put(out, "/>");
    for (size_t i = 0; i < feedback->behavior_count; i++)
        put_behavior(out, feedback, &feedback->behaviors[i]);
    text_put(out, "</predictionFeedback>");
}

static void put_progress(Text *out, const Message *message)
{
    const Feedback *feedback = &message->feedback;
    bool of_block = feedback->behavior == NULL;
    text_put(out, of_block ? "<blockProgress" CORE ASAP_PREFIX OUR_PREFIX : "<syncPointProgress" CORE);
    put_id(out, feedback);
    put_attribute(out, "characterId", message->character);
    put_time(out, "time", of_block ? INFINITY : feedback->time - feedback->start);
    put_time(out, "globalTime", feedback->time);
    put_attribute(out, "bmla:status", of_block ? feedback->status : NULL);
    put_attribute(out, "gestus:reason", feedback->reason);
    text_put(out, "/>");
}

static void put_warning(Text *out, const Message *message)
{
    const Feedback *feedback = &message->feedback;
    text_put(out, "<warningFeedback" CORE OUR_PREFIX);
    put_id(out, feedback);
    put_attribute(out, "characterId", message->character);
    put_attribute(out, "type", feedback->code);
    if (feedback->line > 0)
        text_printf(out, " gestus:line=\"%d\"", feedback->line);
    text_put(out, ">");
    text_xml_escaped(out, feedback->message);
    text_put(out, "</warningFeedback>");
}

bool wire_message_xml(Text *out, const Message *message)
{
    if (message->type != MESSAGE_FEEDBACK)
        return false;
    if (message->feedback.type == FEEDBACK_PREDICTION)
        put_prediction(out, message);
    else if (message->feedback.type == FEEDBACK_PROGRESS)
        put_progress(out, message);
    else
        put_warning(out, message);
    return true;
}
