/* What is written among the words and never spoken: tags, stage directions, emoji, emoticons and marks of stress. */
#include "bml/parse/xml.h"
#include "bml/perform/directions.h"
#include "bml/perform/tokens.h"
#include "bml/speech/text/prose.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uchar.h>

/* Bytes of an emotion's tag; words of a stage direction. */
enum { LONGEST_TAG = 80, LONGEST_STAGE_DIRECTION = 14 };

/* A tag, an emoji or a mark of stress that was taken out of the text. */
typedef struct {
    size_t offset;
    const char *tag;       /* to write there, with its brackets; or NULL */
    const char *emotion;   /* by its own name; or NULL */
    const Rule *rule;      /* or NULL */
    const char *direction; /* a tag that is no emotion, with its brackets; or NULL */
    size_t word, colours;  /* the token that follows it, and the first that its emotion is for */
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
static size_t take_emotion(Draft *draft, const char *at)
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

static void add_direction(Draft *draft, const char *tag)
{
    if (take_emotion(draft, tag) == 0)
        LIST_ADD(draft->asides) = (Aside){.offset = draft->text.length, .direction = tag};
}

/* One that is not known is taken too, and is warned of later. */
static size_t take_tag(Draft *draft, const char *at, bool after_word)
{
    size_t length = take_emotion(draft, at);
    const SayRules *rules = draft->speaker->rules;
    if (length > 0 || !rules->tags || (length = direction_length(at, after_word)) == 0)
        return length;
    const char *tag = arena_substring(&draft->arena, at, length), *staged = NULL;
    if (rules->stage_directions && strchr(tag, ':') == NULL)
        staged = stage_direction_tag(&draft->arena, rules, tag + 1);
    add_direction(draft, staged != NULL ? staged : tag);
    return length;
}

static bool ends_in(const Text *text, const char *ending)
{
    size_t length = strlen(ending);
    return text->length >= length && strcmp(text->bytes + text->length - length, ending) == 0;
}

/* As in "*adjusts her glasses* Well", but not "*Sunflowers* is his", "*Never.*" or "(He was born there.)". */
static bool stands_alone(const Draft *draft, const char *words, bool is_starred, const char *after)
{
    const Text *before = &draft->text;
    const char *first = words;
    after += strspn(after, " .");
    bool opens = before->length == 0 || ends_in(before, ". ") || ends_in(before, "! ") || ends_in(before, "? ");
    bool closes =
        (unsigned char)*after < ' ' || strchr("[\"", *after) != NULL || u_isupper((UChar32)letter_next(&after));
    return opens && closes && strpbrk(words, "0123456789?!") == NULL &&
           (u_islower((UChar32)letter_next(&first)) || (is_starred && strchr(words, ' ') != NULL));
}

/* Returns 0 if the aside is to be spoken. */
static size_t take_stage_direction(Draft *draft, const char *at)
{
    size_t length = *at == PROSE_ASIDE ? prose_tag_length(at) : 0, count = 0, spaces = 0;
    if (length == 0)
        return 0;
    char *words = arena_alloc(&draft->arena, length, 1);
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)at[i] >= ' ' && at[i] != '(' && at[i] != ')')
            words[count++] = at[i];
        spaces += at[i] == ' ';
    }
    bool is_noun = ends_in(&draft->text, " the ") || ends_in(&draft->text, "The ");
    if (count == 0 || spaces >= LONGEST_STAGE_DIRECTION || is_noun)
        return 0;
    const char *tag = stage_direction_tag(&draft->arena, draft->speaker->rules, words);
    if (tag != NULL)
        add_direction(draft, tag);
    return tag != NULL || stands_alone(draft, words, at[1] != '(', at + length) ? length : 0;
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
        size_t taken = take_stage_direction(draft, at);
        if (taken == 0 && (*at == PROSE_STRESS || *at == PROSE_ASIDE || *at == PROSE_ASIDE_END)) {
            if (*at == PROSE_STRESS || (*at == PROSE_ASIDE && at[1] != '('))
                LIST_ADD(draft->asides) = (Aside){.offset = spoken->length, .stresses = true};
            at++;
            continue;
        }
        bool after_space = spoken->length == 0 || spoken->bytes[spoken->length - 1] == ' ';
        taken = taken > 0 ? taken : take_tag(draft, at, !after_space && isalnum((unsigned char)at[-1]));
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
    return word_opening(draft->text.bytes, word > 0 ? token[-1].offset + token[-1].length : 0, token->offset);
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

static void warn_of_tag(Block *block, const char *tag, const char *cause)
{
    Notice **link = &block->notices;
    for (int count = 0; *link != NULL; link = &(*link)->next)
        if (++count == MOST_NOTICES)
            return;
    Notice notice = {.code = CODE_CUSTOM_ATTRIBUTE,
                     .message = arena_printf(&block->arena, "%s is left out: %s", tag, cause),
                     .behavior = block->behaviors[0].id};
    *link = arena_copy(&block->arena, &notice, 1, sizeof notice);
}

static bool add_mark(Script *script, const ParseLimits *limits, const char *name, size_t offset, Problem *problem)
{
    if (script->mark_count >= 2 * (size_t)limits->behaviors)
        return problem_set(problem, 0, "past the limit of %d marks (twice limits.behaviors)", 2 * limits->behaviors);
    for (size_t i = 0; i < script->mark_count; i++)
        if (strcmp(script->marks[i].id, name) == 0)
            return problem_set(problem, 0, "the line has that mark already");
    script->marks[script->mark_count++] = (Mark){name, offset, NAN, NAN};
    return true;
}

static void add_pause(Script *script, float seconds, size_t offset)
{
    if (script->cue_count == 0 || script->cues[script->cue_count - 1].offset < offset)
        script->cues[script->cue_count++] = (VoiceCue){.offset = offset, .rate = 1, .pitch = 1, .volume = 1};
    script->cues[script->cue_count - 1].pause += seconds;
}

/* False, with a warning, if it cannot be followed. */
static bool follow_direction(const Draft *draft, Block *block, const char *tag, size_t offset)
{
    Script *script = block->behaviors[0].script;
    Direction direction;
    Problem problem = {0};
    if (direction_read(&block->arena, tag, &direction, &problem) && direction.kind == DIRECTION_MARK)
        add_mark(script, draft->speaker->limits, direction.value, offset, &problem);
    else if (!problem.found && direction.kind == DIRECTION_PAUSE)
        add_pause(script, direction.seconds, offset);
    if (problem.found)
        warn_of_tag(block, tag, problem.message);
    return !problem.found;
}

/* A hint lies at the start of the word that follows it, so it comes after every tag that is not past that. */
static void write_hints(const Draft *draft, Block *block)
{
    Script *script = block->behaviors[0].script;
    const Aside *asides = draft->asides.items;
    size_t count = draft->asides.count, tag_bytes = 0, length = strlen(script->text);
    script->hints = arena_alloc(&block->arena, count + 1, sizeof(Hint));
    script->marks = arena_alloc(&block->arena, count + 1, sizeof(Mark));
    script->cues = arena_alloc(&block->arena, count + 1, sizeof(VoiceCue));
    for (size_t i = 0, tag = 0; i < count; i++) {
        if (!asides[i].stresses && asides[i].rule == NULL && asides[i].direction == NULL)
            continue;
        size_t offset = asides[i].word < draft->tokens.count ? draft->tokens.items[asides[i].word].offset : length;
        for (; tag < count && (asides[tag].tag == NULL || asides[tag].offset <= offset); tag++)
            tag_bytes += asides[tag].tag != NULL ? strlen(asides[tag].tag) : 0;
        offset = asides[i].direction != NULL ? place_for_tag(draft, asides[i].word) : offset;
        Hint hint = {HINT_STRESS, offset + tag_bytes < length ? offset + tag_bytes : length, ""};
        if (asides[i].rule != NULL)
            hint = (Hint){HINT_RULE, hint.offset, arena_string(&block->arena, asides[i].rule->name)};
        if (asides[i].direction != NULL)
            hint = (Hint){HINT_DIRECTION, hint.offset, arena_string(&block->arena, asides[i].direction)};
        if (hint.type != HINT_DIRECTION || follow_direction(draft, block, hint.text, hint.offset))
            script->hints[script->hint_count++] = hint;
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
        element_set(&block->arena, speech, "perform", speaker->only_directed ? "false" : "true");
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

Block *say_block_of_prose(const SaySpeaker *speaker, const char *id, const char *text)
{
    Prose prose = say_rules_prose(speaker->rules);
    prose_add(&prose, text, true);
    Block *block = say_block(speaker, id, text_string(&prose.plain));
    prose_free(&prose);
    return block;
}
