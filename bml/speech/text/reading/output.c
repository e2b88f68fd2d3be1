/* Writes the reading's text, and keeps which written word each part of it is for. */
#include "bml/speech/text/reading/reader.h"

#include <string.h>
#include <unicode/uchar.h>

static Origin origin_of(const Reader *reader, const char *from, const char *to)
{
    const Origin *origins = reader->origins.items;
    return (Origin){origins[from - reader->normalised.bytes].start, origins[to - 1 - reader->normalised.bytes].end};
}

static bool needs_space(const Reader *reader, const char *words)
{
    const Text *text = &reader->reading.text;
    if (text->length == 0 || reader->joined)
        return false;
    UChar32 last = code_before(text->bytes + text->length);
    return last != ' ' && last != '(' && last < 0xFF00 && last != U'、' && last != U'。' &&
           !(is_unspaced(last) && is_unspaced(code_at(words)));
}

/* eSpeak NG takes a stop before a small letter for that of an abbreviation. */
static void capitalise_sentence(Text *text, size_t offset, const char *written)
{
    char *word = text->bytes + offset;
    bool starts_sentence = offset >= 2 ? word[-1] == ' ' && is_one_of(word[-2], ".!?") : u_isupper(code_at(written));
    UChar32 capital = u_toupper(code_at(word));
    size_t length = 0;
    if (starts_sentence && U8_LENGTH(capital) == U8_LENGTH(code_at(word)))
        U8_APPEND_UNSAFE(word, length, capital);
}

/* Pieces that are written with nothing between them, as in "5mg", are one word. */
static void add_word(Reader *reader, const char *from, const char *to, Slice words)
{
    Reading *reading = &reader->reading;
    if (words.length > 0 && needs_space(reader, words.at))
        text_put(&reading->text, " ");
    uint32_t spoken_offset = (uint32_t)reading->text.length;
    text_append(&reading->text, words.at, words.length);
    if (words.length > 0 && code_at(words.at) != code_at(from))
        capitalise_sentence(&reading->text, spoken_offset, from);
    Origin origin = origin_of(reader, from, to);
    ReadingWord *last = reading->words.count > 0 ? &reading->words.items[reading->words.count - 1] : NULL;
    bool is_apart = reader->parted || is_unspaced(code_at(from)) || is_unspaced(code_before(from));
    if (last == NULL || (is_apart && origin.start >= last->offset + last->length)) {
        LIST_ADD(reading->words) = (ReadingWord){.offset = origin.start, .spoken_offset = spoken_offset};
        last = &reading->words.items[reading->words.count - 1];
    }
    last->length = origin.end - last->offset;
    last->spoken_length = (uint32_t)reading->text.length - last->spoken_offset;
    reader->parted = reader->joined = false;
}

/* Where several words were written, each but the last gets one of the spoken words. If those run out, the
 * rest are part of the word before. */
const char *say(Reader *reader, const char *from, const char *to, const char *words)
{
    words += strspn(words, " ");
    for (bool is_silent = *words == '\0'; from < to;) {
        if (*from == ' ') {
            reader->parted = reader->parted || *words != '\0' || is_silent;
            from++;
            continue;
        }
        const char *space = memchr(from, ' ', (size_t)(to - from)), *end = space != NULL ? space : to;
        size_t length = end + 1 < to ? strcspn(words, " ") : strlen(words);
        while (length > 0 && words[length - 1] == ' ')
            length--;
        add_word(reader, from, end, (Slice){words, length});
        words += length + strspn(words + length, " ");
        from = end;
    }
    return to;
}

const char *say_written(Reader *reader, const char *from, const char *to)
{
    return say(reader, from, to, arena_substring(&reader->arena, from, (size_t)(to - from)));
}

const char *say_sign(Reader *reader, const char *from, const char *to, const char *key)
{
    const char *word = word_for(reader, key), *english = table_find(vocabulary_for("en")->words, slice_of(key));
    if (word == NULL)
        mention(reader, english != NULL ? &reader->approximated : &reader->omitted, from, to);
    return word != NULL || english != NULL ? say(reader, from, to, word != NULL ? word : english) : to;
}

void say_space(Reader *reader)
{
    Text *text = &reader->reading.text;
    if (text->length > 0 && text->bytes[text->length - 1] != ' ')
        text_put(text, " ");
    reader->parted = true;
    reader->joined = false;
}

/* A voice says the name of a stop that stands alone, so each goes right after a word. */
void say_stop(Reader *reader, const char *stop)
{
    Text *text = &reader->reading.text;
    if (text->length > 0 && text->bytes[text->length - 1] == ' ')
        text->bytes[--text->length] = '\0';
    if (text->length > 0 && text->bytes[text->length - 1] == ',' && is_one_of(*stop, ".!?;:"))
        text->bytes[text->length - 1] = *stop;
    else if (text->length > 0 && !(is_one_of(text->bytes[text->length - 1], ".,!?;:") && is_one_of(*stop, ".,;:")))
        text_put(text, stop);
    reader->parted = true;
    reader->joined = false;
}

const char *mention(Reader *reader, Mentions *mentions, const char *from, const char *to)
{
    Origin origin = origin_of(reader, from, to);
    LIST_ADD(*mentions) =
        arena_substring(&reader->arena, reader->request->text + origin.start, origin.end - origin.start);
    return to;
}
