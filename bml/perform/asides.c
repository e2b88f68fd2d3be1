/* What is written among the words and never spoken: tags, emoji, emoticons and marks of stress. */
#include "bml/perform/passage.h"
#include "bml/speech/text/prose.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_TAG = 80 };

/* What follows a tag's name: nothing, or a colon and one plain number. */
static bool is_amount(const char *at, const char *close)
{
    if (at == close)
        return true;
    char *end;
    (void)strtod(at + 1, &end);
    return at + 1 + strspn(at + 1, " 0123456789.") == close && end != at + 1 && end + strspn(end, " ") == close;
}

/* One such as [sad:0.5], which goes back into the speech as it was written. */
static size_t take_tag(Passage *passage, const char *at)
{
    const char *close = *at == '[' ? memchr(at, ']', strnlen(at, LONGEST_TAG)) : NULL;
    if (close == NULL)
        return 0;
    size_t length = (size_t)(close + 1 - at), name = strcspn(at + 1, ":]");
    const char *emotion = face_config_emotion(passage->speaker->face, arena_substring(&passage->arena, at + 1, name));
    if (emotion == NULL || !is_amount(at + 1 + name, close))
        return 0;
    LIST_ADD(passage->asides) = (Aside){
        .offset = passage->text.length, .tag = arena_substring(&passage->arena, at, length), .emotion = emotion};
    return length;
}

/* Returns whether any sign is written so. */
static bool read_sign(const Passage *passage, const char *sign, size_t length, Aside *aside)
{
    const SayRules *rules = passage->speaker->rules;
    bool found = false;
    for (const Sign *known = rules->signs.items; known < rules->signs.items + rules->signs.count; known++) {
        if (known->text[0] != sign[0] || strncmp(known->text, sign, length) != 0 || known->text[length] != '\0')
            continue;
        found = true;
        if (known->rule != NULL)
            aside->rule = known->rule;
        else if (face_config_emotion(passage->speaker->face, known->emotion) != NULL)
            aside->emotion = face_config_emotion(passage->speaker->face, known->emotion);
    }
    return found;
}

/* A joined emoji that is not listed means what its first part does. An emoticon must stand between spaces. */
static size_t take_sign(Passage *passage, const char *at, bool after_space)
{
    Aside aside = {.offset = passage->text.length};
    size_t length = emoji_length(at);
    if (length > 0) {
        Text plain = {0};
        emoji_plain(at, length, &plain);
        const char *sign = text_string(&plain), *joiner = strstr(sign, "\u200D");
        if (!read_sign(passage, sign, plain.length, &aside) && joiner != NULL)
            read_sign(passage, sign, (size_t)(joiner - sign), &aside);
        text_free(&plain);
    } else if (after_space && *at != ' ' && !emoticon_is_comparison(&passage->text, at) &&
               read_sign(passage, at, strcspn(at, " "), &aside)) {
        length = strcspn(at, " ");
    }
    if (length > 0 && passage->speaker->rules->enabled)
        LIST_ADD(passage->asides) = aside;
    return length;
}

static bool starts_spaced_word(const char *text)
{
    uint32_t letter = *text != '\0' ? letter_folded(letter_next(&text)) : 0;
    return letter != 0 && !letter_is_unspaced(letter);
}

/* What has gone leaves no space before a stop, and joins no words. */
static void close_up(Passage *passage, const char *next)
{
    Text *text = &passage->text;
    const char *before = text->length > 0 ? &text->bytes[text->length - 1] : "";
    if (*before == ' ' && strchr(".,;:!?)", *next) != NULL) {
        text->bytes[--text->length] = '\0';
        for (size_t i = passage->asides.count; i-- > 0 && passage->asides.items[i].offset > text->length;)
            passage->asides.items[i].offset = text->length;
    } else if (strchr(" ([\"'", *before) == NULL && starts_spaced_word(next)) {
        text_put(text, " ");
    }
}

void passage_take_asides(Passage *passage, const char *text)
{
    Text *spoken = &passage->text;
    bool has_taken = false;
    for (const char *at = text; *at != '\0';) {
        if (*at == PROSE_STRESS) {
            LIST_ADD(passage->asides) = (Aside){.offset = spoken->length, .stresses = true};
            at++;
            continue;
        }
        bool after_space = spoken->length == 0 || spoken->bytes[spoken->length - 1] == ' ';
        size_t taken = take_tag(passage, at);
        taken = taken > 0 ? taken : take_sign(passage, at, after_space);
        if (taken == 0 && has_taken)
            close_up(passage, at);
        has_taken = taken > 0;
        if (taken == 0 && (*at != ' ' || !after_space))
            text_append(spoken, at, 1);
        at += taken > 0 ? taken : 1;
    }
    close_up(passage, "");
}

/* ---- Emotions ---- */

/* Before any quote or sign that opens the word. */
static size_t place_for_tag(const Passage *passage, size_t word)
{
    if (word == passage->tokens.count)
        return passage->text.length;
    const Token *token = &passage->tokens.items[word];
    size_t least = word > 0 ? token[-1].offset + token[-1].length : 0, offset = token->offset;
    while (offset > least && passage->text.bytes[offset - 1] != ' ')
        offset--;
    return offset > least || word == 0 ? offset : token->offset;
}

/* People put an emoji after what it colours, so its emotion starts with that sentence, or after the last emoji in it.
 * It starts where it stands if those words have an emotion of their own, or if the text opens with one. */
static void give_emoji_their_tags(Passage *passage)
{
    const Token *tokens = passage->tokens.items;
    size_t length = passage->text.length;
    for (size_t i = 0; i < passage->asides.count; i++)
        length += passage->asides.items[i].tag != NULL ? strlen(passage->asides.items[i].tag) : 0;
    const Aside *previous = NULL;
    bool emoji_lead = false;
    for (Aside *aside = passage->asides.items; aside < passage->asides.items + passage->asides.count; aside++) {
        if (aside->emotion == NULL || aside->tag != NULL) {
            previous = aside->tag != NULL ? aside : previous;
            continue;
        }
        size_t from = previous != NULL ? previous->word : 0, first = aside->word;
        length += strlen(aside->emotion) + strlen("[]");
        if ((previous != NULL && from == aside->word) || length > (size_t)passage->speaker->limits->text_bytes)
            continue;
        while (first > from && tokens[first - 1].sentence == tokens[aside->word - 1].sentence)
            first--;
        emoji_lead = emoji_lead || aside->word == 0;
        if ((previous != NULL && previous->colours == first) || (emoji_lead && aside->word < passage->tokens.count))
            first = aside->word;
        aside->tag = arena_printf(&passage->arena, "[%s]", aside->emotion);
        aside->offset = place_for_tag(passage, aside->colours = first);
        previous = aside;
    }
}

void passage_place_asides(Passage *passage)
{
    Token *tokens = passage->tokens.items;
    size_t count = passage->tokens.count, word = 0;
    for (Aside *aside = passage->asides.items; aside < passage->asides.items + passage->asides.count; aside++) {
        while (word < count && tokens[word].offset < aside->offset)
            word++;
        aside->word = aside->colours = word;
        if (aside->stresses && word < count)
            tokens[word].emphatic = true;
    }
    give_emoji_their_tags(passage);

    char *remembered = passage->memory->emotion;
    const char *emotion = arena_string(&passage->arena, remembered);
    for (size_t i = 0, next = 0; i <= count; i++) {
        for (; next < passage->asides.count; next++) {
            const Aside *aside = &passage->asides.items[next];
            if (aside->tag != NULL && aside->colours > i)
                break;
            if (aside->tag != NULL && strcmp(aside->emotion, "neutral") != 0) /* which leaves the face as it is */
                emotion = aside->emotion;
        }
        if (i < count)
            tokens[i].emotion = emotion;
    }
    snprintf(remembered, sizeof passage->memory->emotion, "%s", emotion);
}
