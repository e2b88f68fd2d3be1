/* Letters: abbreviations, acronyms, interjections, and words in a script that the voice cannot read. */
#include "bml/speech/text/reading/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

/* Bytes of letters that are read at once. */
enum { LONGEST_RUN = 300 };

/* Dots are the one way in which every voice says an A by its name. Alone it would be the article. */
const char *spell_letters(Reader *reader, Slice letters)
{
    char *spelt = arena_alloc(&reader->arena, letters.length + 1, 2);
    for (size_t i = 0, length = 0; i < letters.length; i++) {
        if (!isalpha((unsigned char)letters.at[i]))
            continue;
        if (length > 0)
            spelt[length++] = '.';
        spelt[length++] = (char)toupper((unsigned char)letters.at[i]);
    }
    return strcmp(spelt, "A") == 0 ? "eigh" : spelt;
}

/* ---- Abbreviations ---- */

/* A space may follow each inner dot, and a small first letter may be a capital. */
static const char *match_abbreviation(const char *at, const char *entry)
{
    if (code_at(at) != code_at(entry) && u_tolower(code_at(at)) != code_at(entry))
        return NULL;
    at = next_code(at);
    for (entry = next_code(entry); *entry != ' '; entry++) {
        if (*at++ != *entry)
            return NULL;
        at += *entry == '.' && entry[1] != ' ' && *at == ' ';
    }
    return is_one_of(at[-1], ".°") || (ends_word(at) && *at != '\'') || (at[-1] == '/' && *at == ' ') ? at : NULL;
}

static bool ends_sentence(const char *end)
{
    return *skip_space(end) == '\0' || (*end == ' ' && is_capitalised(word_after(end)));
}

/* Those that depend on their neighbours: a title comes before a name, and a street after one. */
static const char *choose_english_meaning(Reader *reader, Slice word, const char *end)
{
    static const char *const BEFORE_NAME[] = {"St Saint ",    "Dr Doctor ",          "Ft Fort ",
                                              "Gen General ", "Rep Representative ", NULL};
    static const char *const AFTER_NAME[] = {"St Street", "Dr Drive", "Ave Avenue", "Rd Road", "Blvd Boulevard", NULL};
    static const char *const BEFORE_NUMBER[] = {"No number ",     "no number ",     "Nos numbers ", "p page ",
                                                "pp pages ",      "Fig figure ",    "fig figure ",  "Vol volume ",
                                                "vol volume ",    "Ch chapter ",    "ch chapter ",  "Sec section ",
                                                "Eq equation ",   "c circa ",       "ca circa ",    "ext extension ",
                                                "Apt apartment ", "est estimated ", "v version ",   NULL};
    static const char *const DAYS[] = {"Mon Monday",     "Tue Tuesday", "Tues Tuesday", "Wed Wednesday", "Thu Thursday",
                                       "Thurs Thursday", "Fri Friday",  "Sat Saturday", "Sun Sunday",    NULL};
    Slice before = word_before(word.at), after = word_after(end);
    bool is_dotted = end[-1] == '.', has_number = is_digit(*skip_space(end));
    bool is_refusal = is_listed(word, "no") && is_listed(before, "say says said is was or");
    if (has_number && !is_refusal && (is_dotted || (*word.at == 'v' && is_digit(*end))) &&
        table_find(BEFORE_NUMBER, word) != NULL)
        return table_find(BEFORE_NUMBER, word);
    if (!is_capitalised(word) || is_in_capitals(word))
        return NULL;
    bool follows_name =
        before.length > 0 && ((is_capitalised(before) && !starts_word(before.at - 1)) || is_digit(before.at[-1]) ||
                              (is_capitalised(before) && !is_capitalised(after)));
    if (table_find(AFTER_NAME, word) != NULL && follows_name && !(is_capitalised(after) && *word.at == 'D'))
        return table_find(AFTER_NAME, word);
    if (table_find(BEFORE_NAME, word) != NULL && (is_dotted || word.length == 2) &&
        (is_capitalised(after) || *word.at == 'D'))
        return table_find(BEFORE_NAME, word);
    bool in_range = *end == '-' || word.at[-1] == '-' || code_at(end) == EN_DASH || code_before(word.at) == EN_DASH;
    if (table_find(DAYS, word) != NULL &&
        (!is_listed(word, "sun sat wed") || has_number || (in_range && !islower((unsigned char)end[*end != '\0'])) ||
         month_named(reader, word_after(end + (*end == ','))) > 0))
        return table_find(DAYS, word);
    int month = word.length <= 4 && (has_number || is_digit(word.at[-2])) ? month_named(reader, word) : 0;
    return month > 0 && strlen(reader->calendar.months[month - 1]) > word.length ? reader->calendar.months[month - 1]
                                                                                 : NULL;
}

/* Words that show a dot before them to be the end of a sentence. */
static const char OPENERS[] = "the it this that then he she we they you I but and so if";

/* As in U.S., or the J. of J. Doe. */
static const char *read_initials(Reader *reader, const char *at)
{
    const char *end = at;
    while (isalpha((unsigned char)*end) && end[1] == '.')
        end += 2;
    if (end == at + 2 && (*end == ' ' || word_after(end).length > 1) && isupper((unsigned char)*at) && *at != 'I' &&
        is_capitalised(word_after(end)) && !is_listed(word_after(end), OPENERS) &&
        !is_listed(word_before(at), "vitamin plan option grade point type class section appendix figure letter")) {
        say(reader, at, at + 1, spell_letters(reader, (Slice){at, 1}));
        return end;
    }
    if (end > at && isupper((unsigned char)*end) && ends_word(end + 1))
        end++;
    if (end < at + 3 || !ends_word(end))
        return NULL;
    say(reader, at, end - (end[-1] == '.'), spell_letters(reader, (Slice){at, (size_t)(end - at)}));
    bool is_last = *end == '\0' || is_listed(word_after(end), OPENERS);
    return end - (end[-1] == '.' && is_last && ends_sentence(end));
}

const char *read_abbreviation(Reader *reader, const char *at)
{
    if (!is_letter(code_at(at)) || !starts_word(at))
        return NULL;
    const char *end = NULL, *words = NULL;
    for (Table entry = reader->vocabulary->abbreviations; entry != NULL && *entry != NULL; entry++) {
        const char *found = match_abbreviation(at, *entry);
        if (found != NULL && (end == NULL || found > end)) {
            end = found;
            words = strchr(*entry, ' ') + 1;
        }
    }
    if (words != NULL && *end == '.' && is_letter(code_before(end)) && memchr(at, '/', (size_t)(end - at)) == NULL)
        end++;
    if (words == NULL && reader->english) {
        Slice word = word_after(at);
        end = at + word.length + (at[word.length] == '.');
        words = choose_english_meaning(reader, word, end);
    }
    if (words == NULL)
        return reader->english ? read_initials(reader, at) : NULL;
    bool is_dotted = end[-1] == '.', leads_on = words[strlen(words) - 1] == ' ' && *end != '\0';
    say(reader, at, end - is_dotted, words);
    return end - (is_dotted && !leads_on && ends_sentence(end));
}

/* ---- English words ---- */

/* Voices spell out what has no vowel. Letters may be drawn out, so each run of one counts once. */
static const char *interjection_at(Reader *reader, const char *at, const char **end)
{
    static const char *const SOUNDS[] = {"hm hmm",    "mhm um-hmm", "m-hm um-hmm", "um-hm um-hmm",
                                         "m-m um-um", "sh shush",   "hmph humph",  NULL};
    static const char *const DRAWN_OUT[] = {"m hmm", "ah ah",   "oh oh",   "aw aw",    "um um",    "uh uh", "ugh ugh",
                                            "er er", "br burr", "gr gurr", "pst psst", "pft poof", "ew ew", NULL};
    static const char WORDS[] = "so no yes yay wow hey what why";
    char letters[8];
    size_t count = 0, longest_run = 1, run = 1;
    const char *rest = at;
    for (; isalpha((unsigned char)*rest) ||
           (*rest == '-' && count > 0 && letters[count - 1] == 'm' && is_one_of(rest[1], "hHmM"));
         rest++) {
        run = count > 0 && letters[count - 1] == tolower((unsigned char)*rest) ? run + 1 : 1;
        longest_run = run > longest_run ? run : longest_run;
        if (run == 1 && count == sizeof letters)
            return NULL;
        if (run == 1)
            letters[count++] = (char)tolower((unsigned char)*rest);
    }
    Slice word = {at, (size_t)(rest - at)}, sound = {letters, count};
    if (!ends_word(rest) || !starts_word(at) || at[-1] == '.' || is_listed(word, "ssh err ooh") ||
        (word.length <= 3 && is_in_capitals(word) && !is_listed(word, "hmm shh")) ||
        (word.length == 2 && *at == 'm' && is_listed(word_before(at), "in of per the")))
        return NULL;
    *end = rest;
    if (is_listed(sound, "oh") && tolower((unsigned char)at[1]) == 'o')
        return "ooh";
    if (longest_run > 2 && is_listed(sound, WORDS))
        return arena_substring(&reader->arena, letters, count);
    return table_find(SOUNDS, sound) != NULL ? table_find(SOUNDS, sound)
           : longest_run > 1                 ? table_find(DRAWN_OUT, sound)
                                             : NULL;
}

/* Short capitals are letters, unless they are a word that is shouted. */
static const char *read_capitals(Reader *reader, Slice word)
{
    static const char *const SAID[] = {"JSON jay-sahn", "JPEG jay-peg",    "MPEG em-peg", "YAML yammel",
                                       "ASCII askey",   "IEEE I-triple-E", "OK okay",     "GUI gooey",
                                       "CUDA kooda",    "WIFI why-fie",    NULL};
    static const char WORDS[] =
        "an as at be by do go he hi if in is me my no of oh on or so to up we act add age ago aim air all and any are "
        "arm art ask bad bag ban bar bed big bit box boy bug bus but buy bye can car cat cry cup cut dad day did die "
        "dog don dry due ear eat end eye fan far fat few fit fix fly for fun gas get god got gun guy had has her hey "
        "him his hit hot how ice ill its job joy key kid law leg let lie log lot low mad man map max may men mix mom "
        "net new nor not now odd off oil old one our out own pay pet put ran raw red run sad saw say sea see set she "
        "sit six sky son sun tax tea ten the tie tip too top try two use war was way web wet why win won wow yay yes "
        "yet you zip pin ram rom lan sim gif";
    static const char LETTERS[] = "usda ncaa ucla adhd asap aclu isbn oecd uefi uuid nvme hdmi usps espn nyse ucsd "
                                  "eeoc iaea naacp usaf ussr ipcc";
    const char *said = table_find(SAID, word);
    if (said != NULL)
        return said;
    Slice before = word_before(word.at), after = word_after(word.at + word.length);
    bool is_shouted =
        (before.length > 1 && is_in_capitals(before) && (before.length > 3 || is_listed(before, WORDS))) ||
        (after.length > 1 && is_in_capitals(after) && (after.length > 3 || is_listed(after, WORDS)));
    bool is_contracted = word.at[word.length] == '\'' && isupper((unsigned char)word.at[word.length + 1]);
    if (word.at[word.length] == '&' || word.at[-1] == '&')
        return spell_letters(reader, word);
    if (is_listed(word, WORDS) || is_contracted ||
        (is_listed(word, "us it who am") && (is_shouted || is_listed(before, "I"))))
        return in_small_letters(reader, word);
    bool has_vowel = strcspn(word.at, "AEIOUY") < word.length;
    return word.length <= 3 || !has_vowel || is_listed(word, LETTERS)
               ? spell_letters(reader, word)
               : arena_substring(&reader->arena, word.at, word.length);
}

/* One word, or one part of a name such as getUserID or OpenAI. */
static const char *read_english_word(Reader *reader, const char *at, const char *end)
{
    const char *sound_end, *sound = interjection_at(reader, at, &sound_end);
    if (sound != NULL)
        return say(reader, at, sound_end, sound);
    size_t capitals = 0;
    while (at + capitals < end && isupper((unsigned char)at[capitals]))
        capitals++;
    bool is_plural = at[capitals] == 's' && at + capitals + 1 == end;
    capitals -= capitals > 1 && at + capitals < end && !is_plural;
    if (capitals > 1 && (at + capitals == end || isascii(at[capitals + 1]))) {
        const char *words = read_capitals(reader, (Slice){at, capitals});
        const char *ending = !is_plural ? "" : strchr(words, '.') != NULL ? "'s" : "s";
        return say(reader, at, at + capitals + is_plural, arena_printf(&reader->arena, "%s%s", words, ending));
    }
    for (const char *part = at + 1; part < end; part++)
        if (islower((unsigned char)part[-1]) && isupper((unsigned char)*part) &&
            (part - at > 3 || isupper((unsigned char)part[1])))
            return say_written(reader, at, part);
    bool is_label =
        end == at + 1 && is_one_of(*at, "aA") &&
        (is_one_of(*end, "0123456789*+=&/_@") || (*end == ' ' && is_one_of(end[1], "*+=<>^") && end[2] == ' '));
    bool is_name = end == at + 1 && *at == 'A' && (word_before(at).length > 0 || is_digit(at[-1])) &&
                   word_after(end).length > 0 && !is_capitalised(word_after(end)); /* as in "plan A is" */
    if (is_name)
        return say(reader, at, end, spell_letters(reader, (Slice){at, 1}));
    say(reader, at, end, is_label ? "A-" : arena_substring(&reader->arena, at, (size_t)(end - at)));
    reader->joined = is_label;
    return end;
}

/* ---- Scripts ---- */

/* The English voices know the Latin letters of living European languages, and not those of phonetics. */
static bool is_plain_latin(UChar32 code)
{
    UErrorCode error = U_ZERO_ERROR;
    UChar parts[8];
    return code < 0x180 ||
           (unorm2_getDecomposition(unorm2_getNFDInstance(&error), code, parts, COUNT_OF(parts), &error) > 0 &&
            parts[0] < 0x180);
}

/* eSpeak NG reads Latin letters in any language, but Chinese characters in Chinese alone. */
static bool is_readable(const Reader *reader, UChar32 code)
{
    UErrorCode error = U_ZERO_ERROR;
    UScriptCode script = uscript_getScript(code, &error);
    if (reader->english)
        return is_plain_latin(code) || script == USCRIPT_INHERITED;
    if (script == USCRIPT_HAN)
        return speaks(reader, "zh yue hak");
    for (int i = 0; i < reader->script_count; i++)
        if (reader->scripts[i] == script)
            return true;
    return script == USCRIPT_LATIN || script == USCRIPT_INHERITED || script == USCRIPT_COMMON ||
           reader->script_count == 0 || (script == USCRIPT_CYRILLIC && speaks(reader, "sr uz az bs"));
}

static const char *in_latin_letters(Reader *reader, Slice word)
{
    UErrorCode error = U_ZERO_ERROR;
    if (reader->to_latin == NULL)
        reader->to_latin =
            utrans_openU(u"Any-Latin; Latin-ASCII; [^a-zA-Z\\ ] Remove", -1, UTRANS_FORWARD, NULL, 0, NULL, &error);
    int32_t capacity = 8 * (int32_t)word.length, length = -1;
    UChar *text = u_strcpy(arena_alloc(&reader->arena, (size_t)capacity + 1, sizeof(UChar)), to_utf16(reader, word));
    int32_t limit = u_strlen(text);
    utrans_transUChars(reader->to_latin, text, &length, capacity, 0, &limit, &error);
    return U_SUCCESS(error) ? to_utf8(reader, text, limit) : "";
}

/* A Greek letter that stands alone is said by its name. */
static const char *greek_letter_name(Reader *reader, UChar32 code)
{
    UErrorCode error = U_ZERO_ERROR;
    char name[64] = "";
    u_charName(u_tolower(code), U_UNICODE_CHAR_NAME, name, sizeof name - 1, &error);
    const char *letter = skip_prefix(name, "GREEK SMALL LETTER ");
    return letter != NULL && strchr(letter, ' ') == NULL ? in_small_letters(reader, slice_of(letter)) : NULL;
}

/* Each character of a script without spaces is a word, with the marks that belong to it. */
static const char *say_characters(Reader *reader, const char *at, const char *end, bool is_silent)
{
    const char *text = arena_substring(&reader->arena, at, (size_t)(end - at)), *from = at;
    Words words = words_split(text);
    for (size_t i = 1; i <= words.count || from < end; i++) {
        const char *to = i < words.count ? at + words.items[i].offset : end;
        from = is_silent ? say(reader, from, to, "") : say_written(reader, from, to);
    }
    free(words.items);
    return end;
}

static const char *read_foreign_word(Reader *reader, const char *at, const char *end)
{
    Slice word = {at, (size_t)(end - at)};
    const char *name = end == next_code(at) ? greek_letter_name(reader, code_at(at)) : NULL;
    if (name != NULL)
        return say(reader, at, end, name);
    bool is_kanji = speaks(reader, "ja") && is_unspaced(code_at(at));
    const char *counter =
        is_kanji && reader->number_end == at ? respell(reader, arena_substring(&reader->arena, at, word.length)) : at;
    bool is_counter = counter != at;
    for (const char *rest = counter; is_counter && *rest != '\0'; rest = next_code(rest))
        is_counter = is_readable(reader, code_at(rest));
    if (is_counter)
        return say(reader, at, end, counter);
    /* ICU would give kanji their Chinese sounds. */
    const char *latin = is_kanji ? "" : in_latin_letters(reader, word);
    bool is_silent = latin[strspn(latin, " ")] == '\0';
    mention(reader, is_silent ? &reader->omitted : &reader->approximated, at, end);
    if (is_silent)
        return say_characters(reader, at, end, true);
    /* Each Chinese character is a syllable, and stays a word of its own. */
    for (const char *next = next_code(at); next < end && u_hasBinaryProperty(code_at(at), UCHAR_IDEOGRAPHIC);
         next = next_code(at)) {
        at = say(reader, at, next, in_latin_letters(reader, (Slice){at, (size_t)(next - at)}));
        latin = in_latin_letters(reader, (Slice){at, (size_t)(end - at)});
    }
    return say(reader, at, end, latin);
}

/* As in 3x faster, 4 x 5 or 1920x1080. */
static const char *read_times_sign(Reader *reader, const char *at)
{
    if (*at != 'x' || (reader->number_end != at && reader->number_end != at - 1) || word_for(reader, "×") == NULL)
        return NULL;
    bool is_attached = reader->number_end == at;
    if (is_attached && at[-1] == '0' && at[-2] == ' ') /* hexadecimal */
        return NULL;
    if (is_digit(*skip_space(at + 1)))
        return say_sign(reader, at, at + 1, reader->english && is_attached && !is_in_equation(reader, at) ? "by" : "×");
    return is_attached && ends_word(at + 1) && !is_in_equation(reader, at) ? say_sign(reader, at, at + 1, "×") : NULL;
}

const char *read_word(Reader *reader, const char *at)
{
    UChar32 first = code_at(at);
    if (!is_letter(first) || first == U'º' || first == U'ª')
        return NULL;
    const char *end = read_times_sign(reader, at);
    if (end != NULL)
        return end;
    bool readable = is_readable(reader, first), unspaced = is_unspaced(first);
    for (end = next_code(at); end - at < LONGEST_RUN; end = next_code(end)) {
        UChar32 code = code_at(end);
        bool is_mark = (U_GET_GC_MASK(code) & U_GC_M_MASK) != 0 || code == NON_JOINER || code == JOINER;
        if (!is_mark && !(is_letter(code) && is_readable(reader, code) == readable && is_unspaced(code) == unspaced))
            break;
    }
    if (!readable)
        return read_foreign_word(reader, at, end);
    if (unspaced)
        return say_characters(reader, at, end, false);
    if (reader->english && at[-1] == '\'' && reader->joined && end - at <= 2)
        return say(reader, at, end, in_small_letters(reader, (Slice){at, (size_t)(end - at)}));
    return reader->english ? read_english_word(reader, at, end) : say_written(reader, at, end);
}
