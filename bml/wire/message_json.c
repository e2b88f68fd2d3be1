#include "bml/parse/parse.h"
#include "bml/wire/wire.h"

#include <stdlib.h>
#include <string.h>

/* Microseconds for the schedule, which is solved in them; a tenth of a millisecond for sound. */
enum { TIME_DECIMALS = 6, SOUND_DECIMALS = 4 };

static void put_key(Text *out, const char *key)
{
    text_append(out, ",\"", 2);
    text_put(out, key);
    text_append(out, "\":", 2);
}

static void put_number(Text *out, const char *key, double value, int decimals)
{
    put_key(out, key);
    text_number(out, value, decimals);
}

static void open_message(Text *out, const char *type, const Message *message)
{
    text_put(out, "{\"type\":");
    text_json_string(out, type);
    text_json_member(out, "character", message->character);
}

void wire_feedback_id(Text *id, const Feedback *feedback)
{
    const char *parts[] = {feedback->block, feedback->behavior, feedback->sync};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i] != NULL) {
            text_append(id, ":", i > 0);
            text_put(id, parts[i]);
        }
}

static void put_feedback_id(Text *out, const Feedback *feedback)
{
    Text id = {0};
    wire_feedback_id(&id, feedback);
    text_json_member(out, "id", text_string(&id));
    text_free(&id);
}

static void put_prediction(Text *out, const Feedback *feedback)
{
    text_json_member(out, "block", feedback->block);
    put_number(out, "start", feedback->start, TIME_DECIMALS);
    put_number(out, "end", feedback->end, TIME_DECIMALS);
    text_put(out, ",\"behaviors\":[");
    for (size_t i = 0; i < feedback->behavior_count; i++) {
        const PredictedBehavior *behavior = &feedback->behaviors[i];
        text_put(out, i > 0 ? ",{\"id\":" : "{\"id\":");
        text_json_string(out, behavior->id);
        text_json_member(out, "kind", behavior->kind);
        put_number(out, "line", behavior->line, 0);
        text_json_member(out, "realised", behavior->realised);
        text_put(out, ",\"syncs\":{");
        for (size_t k = 0; k < behavior->sync_count; k++) {
            text_put(out, k > 0 ? "," : "");
            text_json_string(out, behavior->syncs[k]);
            text_put(out, ":");
            text_number(out, behavior->times[k], TIME_DECIMALS);
        }
        text_put(out, "}}");
    }
    text_put(out, "]");
}

static void put_feedback(Text *out, const Message *message)
{
    static const char *const TYPES[] = {"prediction", "progress", "warning"};
    const Feedback *feedback = &message->feedback;
    open_message(out, TYPES[feedback->type], message);
    if (feedback->type == FEEDBACK_PREDICTION) {
        put_prediction(out, feedback);
        return;
    }
    put_feedback_id(out, feedback);
    if (feedback->type == FEEDBACK_PROGRESS)
        put_number(out, "time", feedback->time, TIME_DECIMALS);
    text_json_member(out, "reason", feedback->reason);
    text_json_member(out, "code", feedback->code);
    text_json_member(out, "message", feedback->message);
    if (feedback->line > 0)
        put_number(out, "line", feedback->line, 0);
    if (feedback->column > 0)
        put_number(out, "column", feedback->column, 0);
}

static void put_timed(Text *out, size_t index, const char *key, const char *name, float start, float end)
{
    text_put(out, index > 0 ? ",{\"" : "{\"");
    text_put(out, key);
    text_append(out, "\":", 2);
    text_json_string(out, name);
    put_number(out, "start", start, SOUND_DECIMALS);
    put_number(out, "end", end, SOUND_DECIMALS);
    text_put(out, "}");
}

static void put_words(Text *out, const char *text, const Word *words, size_t count)
{
    text_put(out, ",\"words\":[");
    Text word = {0};
    for (size_t i = 0; i < count; i++) {
        text_clear(&word);
        text_append(&word, text + words[i].offset, words[i].length);
        put_timed(out, i, "text", word.bytes, words[i].start, words[i].end);
    }
    text_free(&word);
    text_put(out, "]");
}

static void put_speech(Text *out, const Message *message, const char *audio_url)
{
    const Utterance *utterance = message->utterance;
    if (message->is_part)
        put_number(out, "part", message->part, 0);
    text_json_member(out, "text", message->text);
    text_json_member(out, "reading", utterance->reading != NULL ? utterance->reading : message->text);
    text_json_member(out, "audio", audio_url);
    if (message->from != 0)
        put_number(out, "from", message->from, TIME_DECIMALS);
    if (message->volume != 1)
        put_number(out, "volume", message->volume, SOUND_DECIMALS);
    put_words(out, message->text, utterance->words, utterance->word_count);
    text_put(out, ",\"phonemes\":[");
    for (size_t i = 0; i < utterance->phoneme_count; i++)
        put_timed(out, i, "name", utterance->phonemes[i].name, utterance->phonemes[i].start,
                  utterance->phonemes[i].end);
    text_put(out, "]");
}

static void open_timed(Text *out, const char *type, const Message *message)
{
    open_message(out, type, message);
    text_json_member(out, "id", message->id);
    put_number(out, "time", message->time, TIME_DECIMALS);
}

static void put_vector(Text *out, const char *key, const float vector[3])
{
    put_key(out, key);
    text_json_numbers(out, vector, 3, 4);
}

static void put_target(Text *out, const Message *message)
{
    open_message(out, "target", message);
    text_json_member(out, "name", message->id);
    put_vector(out, "position", message->position);
    if (message->removed)
        text_put(out, ",\"removed\":true");
}

static void put_prop_parts(Text *out, const Prop *prop)
{
    PropBox parts[MOST_PROP_PARTS];
    for (int i = 0, count = prop_parts(prop, parts); i < count; i++) {
        text_put(out, i == 0 ? ",\"parts\":[{\"position\":" : ",{\"position\":");
        text_json_numbers(out, parts[i].centre.raw, 3, 4);
        put_vector(out, "size", parts[i].size.raw);
        text_put(out, i + 1 == count ? "}]" : "}");
    }
}

static void put_prop(Text *out, const Message *message)
{
    const Prop *prop = message->prop;
    open_message(out, "prop", message);
    text_json_member(out, "name", prop->name);
    put_number(out, "time", message->time, TIME_DECIMALS);
    if (prop->serial == 0) {
        text_put(out, ",\"removed\":true");
        return;
    }
    const Placement *at = message->text != NULL ? &prop->grip : &prop->at;
    put_vector(out, "position", at->position.raw);
    put_key(out, "rotation");
    text_json_numbers(out, at->rotation.raw, 4, 5);
    text_put(out, message->text != NULL ? ",\"holder\":{\"character\":" : ",\"holder\":null");
    if (message->text != NULL) {
        text_json_string(out, message->text);
        text_json_member(out, "joint", joint_name(joint_on(prop->hand, JOINT_HAND)));
        text_put(out, "}");
    }
    text_json_member(out, "shape", PROP_SHAPES[prop->shape]);
    put_vector(out, "size", prop->size.raw);
    text_json_member(out, "model", prop->model);
    text_json_member(out, "color", prop->color);
    put_prop_parts(out, prop);
}

/* In the fewest digits that read back as the same number, since a client matches a pong by it. */
static void put_echo(Text *out, double echo)
{
    Text digits = {0};
    for (int precision = 15; precision <= 17 && (digits.length == 0 || strtod(digits.bytes, NULL) != echo);
         precision++) {
        text_clear(&digits);
        text_printf(&digits, "%.*g", precision, echo);
    }
    put_key(out, "t");
    text_put(out, text_string(&digits));
    text_free(&digits);
}

bool wire_message_json(Text *out, const Message *message, const char *audio_url)
{
    switch (message->type) {
    case MESSAGE_FEEDBACK:
        put_feedback(out, message);
        break;
    case MESSAGE_SPEECH:
        open_timed(out, "speech", message);
        put_speech(out, message, audio_url);
        break;
    case MESSAGE_SPEECH_STOP:
        open_timed(out, "speechStop", message);
        text_json_member(out, "spoken", message->text);
        text_json_member(out, "lastWord", message->last_word);
        put_number(out, "played", message->seconds, SOUND_DECIMALS);
        break;
    case MESSAGE_SPEECH_WORDS:
        open_timed(out, "speechWords", message);
        text_json_member(out, "text", message->text);
        put_words(out, message->text, message->words, message->word_count);
        break;
    case MESSAGE_SPEECH_VOLUME:
        open_timed(out, "speechVolume", message);
        put_number(out, "volume", message->volume, SOUND_DECIMALS);
        put_number(out, "seconds", message->seconds, TIME_DECIMALS);
        break;
    case MESSAGE_EVENT:
        open_timed(out, "event", message);
        text_json_member(out, "message", message->text);
        if (message->on_stroke)
            text_json_member(out, "sync", "stroke");
        break;
    case MESSAGE_PERFORMANCE:
        open_message(out, "performance", message);
        text_json_member(out, "block", message->id);
        text_json_member(out, "xml", message->text);
        break;
    case MESSAGE_REMOVED:
        open_message(out, "removed", message);
        break;
    case MESSAGE_TARGET:
        put_target(out, message);
        break;
    case MESSAGE_PROP:
        put_prop(out, message);
        break;
    case MESSAGE_PONG:
        open_message(out, "pong", message);
        put_echo(out, message->echo);
        put_number(out, "time", message->time, TIME_DECIMALS);
        break;
    default:
        return false;
    }
    text_put(out, "}");
    return true;
}

Message wire_refusal(const Problem *problem, const char *character)
{
    return (Message){.type = MESSAGE_FEEDBACK,
                     .character = character != NULL ? character : "default",
                     .feedback = {.type = FEEDBACK_WARNING,
                                  .code = CODE_PARSING_FAILURE,
                                  .message = problem->message,
                                  .line = problem->line,
                                  .column = problem->column}};
}
