/* What spoken lines tell the face: their tags, and when they begin and end. */
#include "bml/face/state.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_TAG = LONGEST_SHAPE_NAME + 16 };

/* A plain decimal number; one above 1 counts as 1. */
static bool read_amount(const char *text, float *amount)
{
    char *end;
    *amount = lesser(strtof(text, &end), 1);
    return end != text && text[strspn(text, " 0123456789.")] == '\0' && end[strspn(end, " ")] == '\0';
}

size_t face_read_tag(const FaceConfig *config, const char *text, Feeling *feeling)
{
    char name[LONGEST_TAG + 1];
    size_t length = 0;
    if (text[0] != '[')
        return 0;
    for (; length < LONGEST_TAG && text[length + 1] != ']' && text[length + 1] != '\0'; length++)
        name[length] = text[length + 1];
    name[length] = '\0';
    char *colon = strchr(name, ':');
    feeling->amount = config->line.amount;
    if (text[length + 1] != ']' || (colon != NULL && !read_amount(colon + 1, &feeling->amount)))
        return 0;
    if (colon != NULL)
        *colon = '\0';
    const Emotion *emotion = library_find_emotion(config, name, NULL);
    feeling->key = emotion != NULL ? emotion->key : 0;
    return emotion != NULL || name_matches(name, "neutral") ? length + 2 : 0;
}

const char *face_config_emotion(const FaceConfig *config, const char *name)
{
    const Emotion *emotion = library_find_emotion(config, name, NULL);
    return emotion != NULL ? emotion->name : name_matches(name, "neutral") ? "neutral" : NULL;
}

void face_line_begin(Face *face, bool continues)
{
    Feelings *feelings = &face->feelings;
    feelings->open_lines++;
    feelings->mood.memory.count = 0;
    if (continues)
        return;
    feelings->line.count = 0;
    feelings->ends_neutral = false;
}

void face_line_reach(Face *face, Feeling feeling)
{
    Memory *line = &face->feelings.line;
    face->feelings.ends_neutral = feeling.key == 0 || feeling.amount == 0;
    if (feeling.key == 0)
        return;
    int kept = 0;
    for (int i = line->count == MOST_REMEMBERED; i < line->count; i++)
        if (line->items[i].key != feeling.key)
            line->items[kept++] = line->items[i];
    line->items[kept] = feeling;
    line->count = kept + 1;
}

void face_line_end(Face *face)
{
    Feelings *feelings = &face->feelings;
    if (--feelings->open_lines > 0)
        return;
    if (feelings->ends_neutral)
        feelings->mood.memory.count = 0;
    else if (feelings->line.count > 0)
        mood_leave(&feelings->mood, &face->config->mood, &feelings->line, face->queue.now);
}
