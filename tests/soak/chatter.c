#include "tests/soak/chatter.h"

#include <stdio.h>

static const char *const GESTURES[] = {"BEAT", "CHOP", "YOU", "ME", "WAVE", "SHRUG", "THINK", "CLAP", "no such"};
static const char *const EMOTIONS[] = {"happy", "sad", "worried", "surprised", "embarrassed"};
static const char *const POSES[] = {"ARMS_CROSSED", "ARMS_AKIMBO", "HANDS_TOGETHER", "DEFAULT"};
static const char *const STATES[] = {"idle", "listening", "awaiting"};
static const char *const COMPOSITIONS[] = {"MERGE", "MERGE", "APPEND", "APPEND", "REPLACE"};
static const char *const WORDS[] = {"no", "you", "I", "never", "think", "so,", "why?", "really!", "large", "there."};

static unsigned below(Chatter *chatter, unsigned count)
{
    return (unsigned)(random_next(&chatter->random) % count);
}

#define ANY(chatter, choices) (choices)[below(chatter, COUNT_OF(choices))]

PRINTF_LIKE(3, 4) static void send(Chatter *chatter, const char *character, const char *format, ...)
{
    Arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    chatter->send(chatter->context, character, arena_vprintf(&arena, format, arguments));
    va_end(arguments);
    arena_free(&arena);
}

static void put_words(Chatter *chatter, Text *out)
{
    for (unsigned left = 1 + below(chatter, 4); left > 0; left--)
        text_printf(out, "%s ", ANY(chatter, WORDS));
}

static void put_speech(Chatter *chatter, Text *out)
{
    text_printf(out, "<speech id='s'><text>[%s]", ANY(chatter, EMOTIONS));
    put_words(chatter, out);
    text_put(out, "<sync id='m'/>");
    put_words(chatter, out);
    text_printf(out, "</text></speech><gesture id='g' lexeme='%s' stroke='s:m'/>", ANY(chatter, GESTURES));
}

static void put_behavior(Chatter *chatter, Text *out, unsigned id)
{
    double time = random_range(&chatter->random, 0.3F, 1.5F), x = random_range(&chatter->random, -2, 2);
    switch (below(chatter, 10)) {
    case 0:
        text_printf(out, "<gesture id='x%u' lexeme='%s' stroke='%.3f'/>", id, ANY(chatter, GESTURES), time);
        break;
    case 1:
        text_printf(out, "<head id='x%u' lexeme='NOD' start='b%u:end'/>", id, chatter->blocks - 1);
        break;
    case 2:
        text_printf(out, "<gaze id='x%u' target='%.2f,1.5,2' end='%.3f'/>", id, x, time);
        break;
    case 3:
        text_printf(out, "<pointing id='x%u' target='user'/><gazeShift id='z%u' target='camera'/>", id, id);
        break;
    case 4:
        text_printf(out, "<emotion id='x%u' name='%s' residual='true'/>", id, ANY(chatter, EMOTIONS));
        break;
    case 5:
        text_printf(out, "<emote id='x%u' name='smile' start='%.3f'/>", id, time);
        break;
    case 6:
        text_printf(out, "<faceFacs id='x%u' au='12' end='%.3f'/><event id='v%u' message='hi'/>", id, time, id);
        break;
    case 7:
        text_printf(out, "<postureShift id='x%u'><pose part='ARMS' lexeme='%s'/></postureShift>", id,
                    ANY(chatter, POSES));
        break;
    case 8:
        text_printf(out, "<locomotion id='x%u' target='%.2f,0,%.2f'/>", id, x / 4, -time / 4);
        break;
    default:
        text_printf(out, "<interrupt id='x%u' target='b%u' start='%.3f'/>", id, chatter->blocks - 1, time);
    }
}

static void send_bml(Chatter *chatter, const char *character)
{
    Text bml = {0};
    text_printf(&bml, "<bml id='b%u' composition='%s'>", chatter->blocks, ANY(chatter, COMPOSITIONS));
    if (below(chatter, 3) == 0)
        put_speech(chatter, &bml);
    for (unsigned left = 1 + below(chatter, 3); left > 0; left--)
        put_behavior(chatter, &bml, left);
    send(chatter, character, "%s</bml>", bml.bytes);
    text_free(&bml);
}

static void send_streamed_line(Chatter *chatter, const char *character)
{
    for (int chunk = 0; chunk < 2; chunk++) {
        Text words = {0};
        put_words(chatter, &words);
        send(chatter, character, "{\"type\":\"say\",\"block\":\"b%u\",\"text\":\"%s\",\"more\":%s}", chatter->blocks,
             words.bytes, chunk == 0 ? "true" : "false");
        text_free(&words);
    }
}

static void send_command(Chatter *chatter, const char *character)
{
    unsigned kind = below(chatter, 60);
    if (kind < 6)
        send(chatter, character, "{\"type\":\"interrupt\",\"at\":\"%s\"}", kind < 3 ? "now" : "word");
    else if (kind < 9)
        send(chatter, character, "{\"type\":\"state\",\"state\":\"%s\"}", ANY(chatter, STATES));
    else if (kind < 11)
        send(chatter, character, "{\"type\":\"target\",\"name\":\"user\",\"position\":[%u,1.5,2]}", kind - 9);
    else if (kind == 11)
        send(chatter, character, "{\"type\":\"pause\"}");
    else if (kind < 24)
        send(chatter, character, "{\"type\":\"resume\"}");
    else if (kind == 24)
        send(chatter, character, "{\"type\":\"set\",\"config\":{\"speech\":{\"rate\":1.%u}}}", below(chatter, 3));
}

typedef struct {
    char text[24];
} VisitorName;

static VisitorName visitor(const Chatter *chatter)
{
    VisitorName name;
    snprintf(name.text, sizeof name.text, "visitor%u", chatter->visitors);
    return name;
}

static void send_visitor_away(Chatter *chatter)
{
    if (chatter->has_visitor)
        send(chatter, visitor(chatter).text, "{\"type\":\"remove\"}");
    chatter->has_visitor = false;
    chatter->visitors++;
}

void chatter_send(Chatter *chatter)
{
    if (chatter->has_visitor && below(chatter, 6) == 0)
        send_visitor_away(chatter);
    bool visits = below(chatter, chatter->has_visitor ? 2 : 25) == 0;
    chatter->has_visitor |= visits;
    VisitorName name = visitor(chatter);
    const char *character = visits ? name.text : RESIDENT;
    send_command(chatter, character);
    chatter->blocks++;
    if (below(chatter, 8) == 0)
        send_streamed_line(chatter, character);
    else
        send_bml(chatter, character);
}

void chatter_hush(Chatter *chatter)
{
    send_visitor_away(chatter);
    send(chatter, RESIDENT, "{\"type\":\"target\",\"name\":\"user\",\"position\":[0,1.5,2]}");
    send(chatter, RESIDENT, "<bml id='b%u' composition='REPLACE'/>", ++chatter->blocks);
    send(chatter, RESIDENT, "{\"type\":\"state\",\"state\":\"idle\"}");
    send(chatter, RESIDENT, "{\"type\":\"place\",\"position\":[0,0,0],\"yaw\":0}");
}
