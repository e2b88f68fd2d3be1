/* Feedback as the elements of BML 1.0. What the standard has no place for is in our namespace, or in ASAP's.
 * ASAP's parser throws on a character reference, a missing attribute, and a value that is not spelled as its type is.
 */
#include "bml/parse/parse.h"
#include "bml/wire/wire.h"

#include <math.h>
#include <string.h>

#define CORE " xmlns=\"http://www.bml-initiative.org/bml/bml-1.0\""
#define EXTENSIONS " xmlns=\"http://www.bml-initiative.org/bml/coreextensions-1.0\""
#define OURS " xmlns=\"urn:gestus:1\""
#define OUR_PREFIX " xmlns:gestus=\"urn:gestus:1\""
#define ASAP_PREFIX " xmlns:bmla=\"http://www.asap-project.org/bmla\""

/* A line break or tab would need a character reference, so it becomes a space. */
static void put_escaped(Text *out, const char *text, size_t length)
{
    Text line = {0};
    text_append(&line, text, length);
    for (size_t i = 0; i < length; i++)
        if (text[i] == '\n' || text[i] == '\r' || text[i] == '\t')
            line.bytes[i] = ' ';
    text_xml_escaped(out, text_string(&line));
    text_free(&line);
}

/* These leave the attribute out if there is no value. */
static void put_attribute(Text *out, const char *name, const char *value)
{
    if (value == NULL)
        return;
    text_printf(out, " %s=\"", name);
    put_escaped(out, value, strlen(value));
    text_put(out, "\"");
}

static void put_number(Text *out, const char *name, double value)
{
    if (!isfinite(value))
        return;
    text_printf(out, " %s=\"", name);
    text_number(out, value, 6);
    text_put(out, "\"");
}

/* In whole milliseconds since 1970. */
static void put_posix_time(Text *out, const char *name, double seconds, WireClock clock)
{
    if (isfinite(seconds))
        text_printf(out, " %s=\"%.0f\"", name, (clock.posix_origin + seconds) * 1000);
}

static void put_id(Text *out, const Feedback *feedback)
{
    Text id = {0};
    wire_feedback_id(&id, feedback);
    put_attribute(out, "id", text_string(&id));
    text_free(&id);
}

static void put_marks(Text *out, const PredictedBehavior *behavior)
{
    const Script *script = behavior->behavior->script;
    size_t written = 0;
    text_put(out, "<text>");
    for (size_t i = 1; i + 1 < behavior->sync_count; i++) {
        size_t until = i <= script->mark_count ? script->marks[i - 1].offset : written;
        put_escaped(out, script->text + written, until - written);
        written = until;
        text_put(out, "<sync");
        put_attribute(out, "id", behavior->syncs[i]);
        put_number(out, "ref", behavior->times[i]);
        text_put(out, "/>");
    }
    put_escaped(out, script->text + written, strlen(script->text + written));
    text_put(out, "</text>");
}

/* The one of the NULL-terminated spellings that `value` means; else, or for NULL, `otherwise`. */
static const char *spelling_of(const char *value, const char *const *spellings, const char *otherwise)
{
    for (; value != NULL && *spellings != NULL; spellings++)
        if (name_matches(*spellings, value))
            return *spellings;
    return otherwise;
}

/* Lexemes are an open set, of which the standard names a few. A gesture may have been given by its name alone. */
static const char *lexeme_of(const PredictedBehavior *behavior)
{
    static const char *const STANDARD[] = {"BEAT",
                                           "NOD",
                                           "SHAKE",
                                           "OBLIQUE_BROWS",
                                           "RAISE_BROWS",
                                           "RAISE_LEFT_BROW",
                                           "RAISE_RIGHT_BROW",
                                           "LOWER_BROWS",
                                           "LOWER_LEFT_BROW",
                                           "LOWER_RIGHT_BROW",
                                           "LOWER_MOUTH_CORNERS",
                                           "LOWER_LEFT_MOUTH_CORNER",
                                           "LOWER_RIGHT_MOUTH_CORNER",
                                           "RAISE_MOUTH_CORNERS",
                                           "RAISE_LEFT_MOUTH_CORNER",
                                           "RAISE_RIGHT_MOUTH_CORNER",
                                           "OPEN_MOUTH",
                                           "OPEN_LIPS",
                                           "WIDEN_EYES",
                                           "CLOSE_EYES",
                                           NULL};
    const char *lexeme = element_value(behavior->behavior->element, "lexeme");
    if (lexeme == NULL && strcmp(behavior->kind, "gesture") == 0) {
        const char *name = element_value(behavior->behavior->element, "name");
        return name != NULL ? name : "BEAT";
    }
    return spelling_of(lexeme, STANDARD, lexeme);
}

/* Whether the standard has its element, and it has the attribute that that requires. */
static bool is_standard(const PredictedBehavior *behavior)
{
    static const char *const KINDS[][2] = {{"speech"},
                                           {"gesture"},
                                           {"pointing", "target"},
                                           {"head", "lexeme"},
                                           {"headDirectionShift"},
                                           {"gaze"},
                                           {"gazeShift"},
                                           {"face"},
                                           {"faceLexeme", "lexeme"},
                                           {"faceFacs", "au"},
                                           {"faceShift"},
                                           {"posture"},
                                           {"postureShift"},
                                           {"locomotion", "target"},
                                           {"wait"}};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (strcmp(KINDS[i][0], behavior->kind) == 0)
            return KINDS[i][1] == NULL || element_value(behavior->behavior->element, KINDS[i][1]) != NULL;
    return false;
}

/* Of a value that the standard does not have, its elements say nothing. */
static void put_choices(Text *out, const Element *element, bool standard)
{
    static const char *const CHOICES[][12] = {{"mode", "LEFT_HAND", "RIGHT_HAND", "BOTH_HANDS"},
                                              {"influence", "EYES", "HEAD", "NECK", "SHOULDER", "WAIST", "WHOLE"},
                                              {"offsetDirection", "RIGHT", "LEFT", "UP", "DOWN", "UPRIGHT", "UPLEFT",
                                               "DOWNRIGHT", "DOWNLEFT", "NONE", "POLAR"},
                                              {"side", "BOTH", "LEFT", "RIGHT"},
                                              {"manner", "WALK", "RUN"}};
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++) {
        const char *value = element_value(element, CHOICES[i][0]);
        put_attribute(out, CHOICES[i][0], standard ? spelling_of(value, CHOICES[i] + 1, NULL) : value);
    }
}

/* NAN if it is not there, or no number. */
static double number_of(const Element *element, const char *name)
{
    double value = NAN;
    parse_number(element_value(element, name), &value);
    return value;
}

static void put_parameters(Text *out, const PredictedBehavior *behavior, bool standard)
{
    const Element *element = behavior->behavior->element;
    put_attribute(out, "lexeme", lexeme_of(behavior));
    put_attribute(out, "name", element_value(element, "name"));
    put_attribute(out, "target", element_value(element, "target"));
    put_choices(out, element, standard);
    put_number(out, "amount", number_of(element, "amount"));
    put_number(out, "offsetAngle", number_of(element, "offsetAngle"));
    put_number(out, "au", number_of(element, "au"));
    double repetition = number_of(element, "repetition"); /* The standard's is a whole number. */
    put_number(out, repetition == floor(repetition) ? "repetition" : "gestus:repetition", repetition);
}

static void put_behavior(Text *out, const Feedback *feedback, const PredictedBehavior *behavior)
{
    bool standard = is_standard(behavior);
    bool speaks = strcmp(behavior->kind, "speech") == 0 && behavior->behavior->script != NULL;
    if (standard) {
        text_printf(out, "<%s%s", behavior->kind, strcmp(behavior->kind, "faceFacs") == 0 ? EXTENSIONS : "");
    } else {
        text_put(out, "<behavior" OURS);
        put_attribute(out, "kind", behavior->kind);
    }
    put_id(out, &(Feedback){.block = feedback->block, .behavior = behavior->id});
    put_parameters(out, behavior, standard);
    for (size_t i = 0; i < behavior->sync_count; i++)
        if (!speaks || i == 0 || i + 1 == behavior->sync_count)
            put_number(out, behavior->syncs[i], behavior->times[i]);
    text_put(out, speaks ? ">" : "/>");
    if (speaks) {
        put_marks(out, behavior);
        text_put(out, "</speech>");
    }
}

static void put_prediction(Text *out, const Message *message, WireClock clock)
{
    const Feedback *feedback = &message->feedback;
    text_put(out, "<predictionFeedback" CORE ASAP_PREFIX OUR_PREFIX);
    put_attribute(out, "characterId", message->character);
    text_put(out, "><bml");
    put_id(out, feedback);
    /* A prediction must have a time, so a block that is waiting gets the earliest at which it could start. */
    bool has_no_time = !isfinite(feedback->start) && !isfinite(feedback->end);
    double start = has_no_time ? clock.now : feedback->start;
    put_number(out, "globalStart", start);
    put_number(out, "globalEnd", feedback->end);
    put_attribute(out, "bmla:status", feedback->status);
    put_posix_time(out, "bmla:posixStartTime", start, clock);
    put_posix_time(out, "bmla:posixEndTime", feedback->end, clock);
    put_attribute(out, "gestus:provisional", has_no_time ? "true" : NULL);
    text_put(out, "/>");
    for (size_t i = 0; i < feedback->behavior_count; i++)
        put_behavior(out, feedback, &feedback->behaviors[i]);
    text_put(out, "</predictionFeedback>");
}

static void put_progress(Text *out, const Message *message, WireClock clock)
{
    const Feedback *feedback = &message->feedback;
    bool of_block = feedback->behavior == NULL;
    text_put(out, of_block ? "<blockProgress" CORE ASAP_PREFIX OUR_PREFIX : "<syncPointProgress" CORE ASAP_PREFIX);
    put_id(out, feedback);
    put_attribute(out, "characterId", message->character);
    put_number(out, "time", of_block ? INFINITY : feedback->time - feedback->start);
    put_number(out, "globalTime", feedback->time);
    put_attribute(out, "bmla:status", of_block ? feedback->status : NULL);
    put_posix_time(out, "bmla:posixTime", feedback->time, clock);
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
    put_escaped(out, feedback->message, strlen(feedback->message));
    text_put(out, "</warningFeedback>");
}

bool wire_message_xml(Text *out, const Message *message, WireClock clock)
{
    if (message->type != MESSAGE_FEEDBACK)
        return false;
    if (message->feedback.type == FEEDBACK_PREDICTION)
        put_prediction(out, message, clock);
    else if (message->feedback.type == FEEDBACK_PROGRESS)
        put_progress(out, message, clock);
    else
        put_warning(out, message);
    return true;
}
