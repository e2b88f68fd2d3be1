/* Runs the rules over a text, and carries cues and times between it and its reading. */
#include "bml/speech/text/reading/reader.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Bytes of a warning's list, and of each thing that it names. */
enum { LONGEST_LIST = 600, LONGEST_MENTION = 120 };

/* The first that applies is taken, and the last always does. */
static Rule *const RULES[] = {read_address,  read_date,         read_time,          read_digit_groups,
                              read_quantity, read_abbreviation, read_roman_numeral, read_word};

static void choose_locale(Reader *reader, const char *tag)
{
    UErrorCode error = U_ZERO_ERROR;
    tag = tag[0] == '\0' ? "en" : language_is(tag, "cmn") ? "zh" : tag;
    char given[ULOC_FULLNAME_CAPACITY] = "";
    uloc_forLanguageTag(tag, given, sizeof given - 1, NULL, &error);
    uloc_addLikelySubtags(given, reader->locale, sizeof reader->locale - 1, &error);
    uloc_getLanguage(given, reader->language, sizeof reader->language - 1, &error);
    reader->english = strcmp(reader->language, "en") == 0;
    reader->vocabulary = vocabulary_for(strcmp(reader->language, "yue") == 0 ? "zh" : reader->language);
    int count = uscript_getCode(reader->locale, reader->scripts, COUNT_OF(reader->scripts), &error);
    reader->script_count = U_SUCCESS(error) ? count : 0;
}

static void add_cue(Reading *reading, size_t *word, VoiceCue cue)
{
    while (*word < reading->words.count && reading->words.items[*word].offset < cue.offset)
        ++*word;
    cue.offset = *word < reading->words.count ? reading->words.items[*word].spoken_offset : reading->text.length;
    LIST_ADD(reading->cues) = cue;
}

static void move_cues(Reader *reader)
{
    const VoiceRequest *request = reader->request;
    VoiceCue cue = {.rate = 1, .pitch = 1, .volume = 1};
    for (size_t next = 0, pause = 0, word = 0; next < request->cue_count || pause < reader->pauses.count;) {
        if (pause == reader->pauses.count ||
            (next < request->cue_count && request->cues[next].offset <= reader->pauses.items[pause].offset)) {
            cue = request->cues[next++];
        } else {
            cue.offset = reader->pauses.items[pause].offset;
            cue.pause = reader->pauses.items[pause++].seconds;
        }
        add_cue(&reader->reading, &word, cue);
    }
}

static void warn_of(Reader *reader, const Mentions *mentions, const char *what)
{
    Text list = {0};
    size_t unnamed = 0;
    for (size_t i = 0; i < mentions->count; i++) {
        const char *written = mentions->items[i], *end = written;
        while (*end != '\0' && end - written < LONGEST_MENTION)
            end = next_code(end);
        const char *quoted =
            arena_printf(&reader->arena, "\"%.*s%s\"", (int)(end - written), written, *end != '\0' ? "…" : "");
        if (strstr(text_string(&list), quoted) != NULL)
            continue;
        if (list.length < LONGEST_LIST)
            text_printf(&list, "%s%s", list.length > 0 ? ", " : "", quoted);
        else
            unnamed++;
    }
    if (unnamed > 0)
        text_printf(&list, " and %zu more", unnamed);
    Text *warning = &reader->reading.warning;
    if (list.length > 0)
        text_printf(warning, "%sthe voice for \"%s\" %s %s", warning->length > 0 ? "; " : "", reader->language, what,
                    list.bytes);
    text_free(&list);
}

static void trim_end(Reading *reading)
{
    Text *text = &reading->text;
    text_put(text, "");
    if (text->length > 0 && text->bytes[text->length - 1] == ' ')
        text->bytes[--text->length] = '\0';
    for (size_t i = reading->words.count; i-- > 0;) {
        ReadingWord *word = &reading->words.items[i];
        if (word->spoken_offset > text->length)
            word->spoken_offset = (uint32_t)text->length;
        if (word->spoken_offset + word->spoken_length > text->length)
            word->spoken_length = (uint32_t)text->length - word->spoken_offset;
    }
}

Reading reading_create(const VoiceRequest *request, const Pronunciations *pronunciations)
{
    Reader reader = {.request = request, .pronunciations = pronunciations};
    choose_locale(&reader, request->language != NULL ? request->language : "");
    reader_normalise(&reader);
    for (const char *at = reader.normalised.bytes + 2; *at != '\0';) {
        const char *end = NULL;
        for (size_t i = 0; i < COUNT_OF(RULES) && end == NULL && *at != ' '; i++)
            end = RULES[i](&reader, at);
        at = end != NULL ? end : read_sign(&reader, at);
    }
    trim_end(&reader.reading);
    move_cues(&reader);
    warn_of(&reader, &reader.omitted, "leaves out");
    warn_of(&reader, &reader.approximated, "can only approximate");
    unum_close(reader.spellout);
    utrans_close(reader.to_latin);
    text_free(&reader.normalised);
    free(reader.origins.items);
    free(reader.pauses.items);
    free(reader.omitted.items);
    free(reader.approximated.items);
    arena_free(&reader.arena);
    return reader.reading;
}

void reading_free(Reading *reading)
{
    text_free(&reading->text);
    text_free(&reading->warning);
    free(reading->words.items);
    free(reading->cues.items);
    *reading = (Reading){0};
}

VoiceRequest reading_request(const Reading *reading, const VoiceRequest *request)
{
    VoiceRequest spoken = *request;
    spoken.text = text_string(&reading->text);
    spoken.cues = reading->cues.items;
    spoken.cue_count = reading->cues.count;
    return spoken;
}

/* A voice's word may span several written ones, which then share its time by their bytes. */
static float time_within(const Word *word, uint32_t offset)
{
    if (offset >= word->offset + word->length)
        return word->end;
    float share = offset > word->offset ? (float)(offset - word->offset) / (float)word->length : 0;
    return word->start + share * (word->end - word->start);
}

Words reading_time_words(const Reading *reading, const Word *spoken, size_t count)
{
    Words words = {0};
    float reached = 0;
    for (size_t i = 0, first = 0; i < reading->words.count; i++) {
        const ReadingWord *word = &reading->words.items[i];
        uint32_t end = word->spoken_offset + word->spoken_length;
        while (first < count && spoken[first].offset + spoken[first].length <= word->spoken_offset)
            first++;
        size_t after = first;
        while (after < count && spoken[after].offset < end)
            after++;
        Word timed = {word->offset, word->length, reached, reached};
        if (after > first) {
            timed.start = fmaxf(time_within(&spoken[first], word->spoken_offset), reached);
            timed.end = reached = fmaxf(time_within(&spoken[after - 1], end), timed.start);
        }
        LIST_ADD(words) = timed;
    }
    return words;
}

const Utterance *reading_utterance(const Reading *reading, const Utterance *spoken, Problem *problem)
{
    Words words = reading_time_words(reading, spoken->words, spoken->word_count);
    Utterance parts = *spoken;
    parts.words = words.items;
    parts.word_count = spoken->word_count > 0 ? words.count : 0;
    parts.reading = text_string(&reading->text);
    const Utterance *utterance = utterance_create(&parts, problem);
    free(words.items);
    return utterance;
}

bool reading_has_gaps(const Utterance *utterance)
{
    size_t silent = 0;
    for (size_t i = 0; i < utterance->word_count; i++)
        silent += utterance->words[i].end == utterance->words[i].start;
    return utterance->word_count == 0 || 10 * silent > utterance->word_count;
}
