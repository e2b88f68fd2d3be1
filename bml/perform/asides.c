/* What is written among the words and never spoken: tags, emoji, emoticons and marks of stress. */
#include "bml/parse/xml.h"
#include "bml/perform/tokens.h"
#include "bml/speech/text/prose.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_TAG = 80 };

/* A tag, an emoji or a mark of stress that was taken out of the text. */
typedef struct {
    size_t offset;
    const char *tag;      /* to write there, with its brackets; or NULL */
    const char *emotion;  /* by its own name; or NULL */
    const Rule *rule;     /* or NULL */
    size_t word, colours; /* the token that follows it, and the first that its emotion is for */
    bool stresses;
} Aside;

/* A text on its way to becoming a speech. */
typedef struct {
    const SaySpeaker *speaker;
    Arena arena;
    Text text; /* what is spoken */
    Tokens tokens;
    LIST(Aside) asides;
} Draft;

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
static size_t take_tag(Draft *draft, const char *at)
{
    const char *close = *at == '[' ? memchr(at, ']', strnlen(at, LONGEST_TAG)) : NULL;
    if (close == NULL)
        return 0;
    size_t length = (size_t)(close + 1 - at), name = strcspn(at + 1, ":]");
    const char *emotion = face_config_emotion(draft->speaker->face, arena_substring(&draft->arena, at + 1, name));
    if (emotion == NULL || !is_amount(at + 1 + name, close))
        return 0;
    LIST_ADD(draft->asides) =
        (Aside){.offset = draft->text.length, .tag = arena_substring(&draft->arena, at, length), .emotion = emotion};
    return length;
}

/* Returns whether any sign is written so. */
static bool read_sign(const Draft *draft, const char *sign, size_t length, Aside *aside)
{
    const SayRules *rules = draft->speaker->rules;
    bool found = false;
    for (const Sign *known = rules->signs.items; known < rules->signs.items + rules->signs.count; known++) {
        if (known->text[0] != sign[0] || strncmp(known->text, sign, length) != 0 || known->text[length] != '\0')
            continue;
        found = true;
        if (known->rule != NULL)
            aside->rule = known->rule;
        else if (face_config_emotion(draft->speaker->face, known->emotion) != NULL)
            aside->emotion = face_config_emotion(draft->speaker->face, known->emotion);
    }
    return found;
}

/* A joined emoji that is not listed means what its first part does. An emoticon must stand between spaces. */
static size_t take_sign(Draft *draft, const char *at, bool after_space)
{
    Aside aside = {.offset = draft->text.length};
    size_t length = emoji_length(at);
    if (length > 0) {
        Text plain = {0};
        emoji_plain(at, length, &plain);
        const char *sign = text_string(&plain), *joiner = strstr(sign, "\u200D");
        if (!read_sign(draft, sign, plain.length, &aside) && joiner != NULL)
            read_sign(draft, sign, (size_t)(joiner - sign), &aside);
        text_free(&plain);
    } else if (after_space && *at != ' ' && !emoticon_is_comparison(&draft->text, at) &&
               read_sign(draft, at, strcspn(at, " "), &aside)) {
        length = strcspn(at, " ");
    }
    if (length > 0 && draft->speaker->rules->enabled)
        LIST_ADD(draft->asides) = aside;
    return length;
}

static bool starts_spaced_word(const char *text)
{
    uint32_t letter = *text != '\0' ? letter_folded(letter_next(&text)) : 0;
    return letter != 0 && !letter_is_unspaced(letter);
}

/* What has gone leaves no space before a stop, and joins no words. */
static void close_up(Draft *draft, const char *next)
{
    Text *text = &draft->text;
    const char *before = text->length > 0 ? &text->bytes[text->length - 1] : "";
    if (*before == ' ' && strchr(".,;:!?)", *next) != NULL) {
        text->bytes[--text->length] = '\0';
        for (size_t i = draft->asides.count; i-- > 0 && draft->asides.items[i].offset > text->length;)
            draft->asides.items[i].offset = text->length;
    } else if (strchr(" ([\"'", *before) == NULL && starts_spaced_word(next)) {
        text_put(text, " ");
    }
}

/* What XML cannot hold is replaced, so that the line's BML says the same. Returns the bytes that it has read. */
static size_t put_letter(Text *spoken, const char *at)
{
    const char *next = at;
    uint32_t code = letter_next(&next);
    if (code < ' ' || code == 0xFFFE || code == 0xFFFF)
        text_put(spoken, "\uFFFD");
    else
        text_append(spoken, at, (size_t)(next - at));
    return (size_t)(next - at);
}

static void take_asides(Draft *draft, const char *text)
{
    Text *spoken = &draft->text;
    bool has_taken = false;
    for (const char *at = text; *at != '\0';) {
        if (*at == PROSE_STRESS) {
            LIST_ADD(draft->asides) = (Aside){.offset = spoken->length, .stresses = true};
            at++;
            continue;
        }
        bool after_space = spoken->length == 0 || spoken->bytes[spoken->length - 1] == ' ';
        size_t taken = take_tag(draft, at);
        taken = taken > 0 ? taken : take_sign(draft, at, after_space);
        if (taken == 0 && has_taken)
            close_up(draft, at);
        has_taken = taken > 0;
        if (taken == 0 && (*at != ' ' || !after_space))
            taken = put_letter(spoken, at);
        at += taken > 0 ? taken : 1;
    }
    close_up(draft, "");
}

/* ---- Emotions ---- */

/* Before any quote or sign that opens the word. */
static size_t place_for_tag(const Draft *draft, size_t word)
{
    if (word == draft->tokens.count)
        return draft->text.length;
    const Token *token = &draft->tokens.items[word];
    size_t least = word > 0 ? token[-1].offset + token[-1].length : 0, offset = token->offset;
    while (offset > least && draft->text.bytes[offset - 1] != ' ')
        offset--;
    return offset > least || word == 0 ? offset : token->offset;
}

/* People put an emoji after what it colours, so its emotion starts with that sentence, or after the last emoji in it.
 * It starts where it stands if those words have an emotion of their own, or if the text opens with one. */
static void give_emoji_their_tags(Draft *draft)
{
    const Token *tokens = draft->tokens.items;
    size_t length = draft->text.length;
    for (size_t i = 0; i < draft->asides.count; i++)
        length += draft->asides.items[i].tag != NULL ? strlen(draft->asides.items[i].tag) : 0;
    const Aside *previous = NULL;
    bool emoji_lead = false;
    for (Aside *aside = draft->asides.items; aside < draft->asides.items + draft->asides.count; aside++) {
        if (aside->emotion == NULL || aside->tag != NULL) {
            previous = aside->tag != NULL ? aside : previous;
            continue;
        }
        size_t from = previous != NULL ? previous->word : 0, first = aside->word;
        length += strlen(aside->emotion) + strlen("[]");
        if ((previous != NULL && from == aside->word) || length > (size_t)draft->speaker->limits->text_bytes)
            continue;
        while (first > from && tokens[first - 1].sentence == tokens[aside->word - 1].sentence)
            first--;
        emoji_lead = emoji_lead || aside->word == 0;
        if ((previous != NULL && previous->colours == first) || (emoji_lead && aside->word < draft->tokens.count))
            first = aside->word;
        aside->tag = arena_printf(&draft->arena, "[%s]", aside->emotion);
        aside->offset = place_for_tag(draft, aside->colours = first);
        previous = aside;
    }
}

/* ---- The speech ---- */

static void write_tags(const Draft *draft, Text *text)
{
    const char *spoken = text_string(&draft->text);
    size_t written = 0;
    for (size_t i = 0; i < draft->asides.count; i++) {
        const Aside *aside = &draft->asides.items[i];
        if (aside->tag == NULL)
            continue;
        size_t offset = aside->offset > written ? aside->offset : written;
        text_append(text, spoken + written, offset - written);
        text_put(text, aside->tag);
        written = offset;
    }
    text_put(text, spoken + written);
}

/* A hint lies at the start of the word that follows it, so it comes after every tag that is not past that. */
static void write_hints(const Draft *draft, Block *block)
{
    Script *script = block->behaviors[0].script;
    const Aside *asides = draft->asides.items;
    size_t count = draft->asides.count, tag_bytes = 0, length = strlen(script->text);
    script->hints = arena_alloc(&block->arena, count + 1, sizeof(Hint));
    for (size_t i = 0, tag = 0; i < count; i++) {
        if (!asides[i].stresses && asides[i].rule == NULL)
            continue;
        size_t offset = asides[i].word < draft->tokens.count ? draft->tokens.items[asides[i].word].offset : length;
        for (; tag < count && (asides[tag].tag == NULL || asides[tag].offset <= offset); tag++)
            tag_bytes += asides[tag].tag != NULL ? strlen(asides[tag].tag) : 0;
        Hint *hint = &script->hints[script->hint_count++];
        *hint = (Hint){HINT_STRESS, offset + tag_bytes < length ? offset + tag_bytes : length, ""};
        if (asides[i].rule != NULL)
            *hint = (Hint){HINT_RULE, hint->offset, arena_string(&block->arena, asides[i].rule->name)};
    }
}

Block *say_block(const SaySpeaker *speaker, const char *id, const char *text)
{
    Draft draft = {.speaker = speaker};
    take_asides(&draft, text);
    /* A text that is over the limit is about to be refused. */
    if (draft.asides.count > 0 && draft.text.length <= (size_t)speaker->limits->text_bytes) {
        draft.tokens = tokens_read(&draft.arena, text_string(&draft.text), &(size_t){0});
        for (Aside *aside = draft.asides.items; aside < draft.asides.items + draft.asides.count; aside++)
            aside->word = aside->colours = tokens_from(&draft.tokens, aside->offset);
        give_emoji_their_tags(&draft);
    }
    Text tagged = {0};
    write_tags(&draft, &tagged);
    Block *block = block_of_speech(id, text_string(&tagged), speaker->limits);
    if (!block->refusal.found) {
        Element *speech = block->behaviors[0].element;
        element_set(&block->arena, speech, "perform", "true");
        element_set(&block->arena, speech, "target",
                    speaker->target != NULL ? arena_string(&block->arena, speaker->target) : NULL);
        write_hints(&draft, block);
    }
    text_free(&tagged);
    text_free(&draft.text);
    free(draft.tokens.items);
    free(draft.asides.items);
    arena_free(&draft.arena);
    return block;
}
