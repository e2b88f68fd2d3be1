/* Private: what the rules of a reading share. */
#ifndef GESTUS_SPEECH_TEXT_READER_H
#define GESTUS_SPEECH_TEXT_READER_H

#include "bml/speech/text/reading.h"

#include <unicode/uloc.h>
#include <unicode/unum.h>
#include <unicode/uscript.h>
#include <unicode/utrans.h>

/* Characters that cannot be seen, or told from others by eye. */
enum { NO_BREAK_SPACE = 0xA0, THIN_SPACE = 0x2009, NARROW_NO_BREAK_SPACE = 0x202F };
enum { NON_JOINER = 0x200C, JOINER = 0x200D, KEYCAP = 0x20E3 };
enum { EN_DASH = 0x2013, MINUS_SIGN = 0x2212, FRACTION_SLASH = 0x2044, DIVISION_SLASH = 0x2215, DOT_OPERATOR = 0x22C5 };

typedef struct {
    const char *at;
    size_t length;
} Slice;

/* Lists of "KEY VALUE", which end in NULL. */
typedef const char *const *Table;

/* What ICU lacks of a language. Any member but the first may be NULL. */
typedef struct {
    const char *language;
    Table words;         /* for signs, and patterns in which {0} and {1} stand for numbers */
    Table abbreviations; /* a value that ends in a space leads up to the next word, so it ends no sentence */
    Table ordinals;      /* from the ending after a number to ICU's rule set */
    Table respellings;   /* for what the voice cannot read in ICU's words */
} Vocabulary;

/* The bytes of the request that a byte of the normalised text came from. */
typedef struct {
    uint32_t start, end;
} Origin;

typedef struct {
    uint32_t offset;
    float seconds;
} Pause;

typedef struct {
    const char *months[12];
    const char *long_pattern, *short_pattern;
} Calendar;

typedef LIST(const char *) Mentions;

typedef struct {
    Reading reading;
    Arena arena;
    const VoiceRequest *request;
    const Pronunciations *pronunciations;

    Text normalised; /* with single spaces, but it starts with two, so that a rule may always look back */
    LIST(Origin) origins;
    LIST(Pause) pauses;

    char locale[ULOC_FULLNAME_CAPACITY], language[ULOC_LANG_CAPACITY];
    bool english;
    const Vocabulary *vocabulary;
    UScriptCode scripts[4];
    int script_count;

    /* ICU's services are slow to open, so each is opened at its first use. */
    UNumberFormat *spellout;
    const char *rule_sets; /* "" where ICU cannot spell the language; NULL until known */
    char decimal_mark;
    bool groups_by_space;
    UTransliterator *to_latin;
    const char **local_units;
    Calendar calendar;

    bool parted;            /* the next word does not go on from the last */
    bool joined;            /* the next is said with no space before it */
    bool in_quotes;         /* so a " is no inch */
    const char *number_end; /* of the last number, with its unit */
    Mentions omitted, approximated;
} Reader;

/* Reads what stands at `at`, and returns its end; or returns NULL, having said nothing. */
typedef const char *Rule(Reader *reader, const char *at);

Rule read_address, read_date, read_time, read_digit_groups, read_quantity, read_abbreviation, read_roman_numeral,
    read_word, read_sign;

/* ---- normalise.c ---- */

void reader_normalise(Reader *reader);

/* ---- output.c. Those that take a stretch of the normalised text return its end. ---- */

const char *say(Reader *reader, const char *from, const char *to, const char *words);
const char *say_written(Reader *reader, const char *from, const char *to);

/* Says the vocabulary's word for `key`, or else the English one, with a warning. */
const char *say_sign(Reader *reader, const char *from, const char *to, const char *key);
void say_space(Reader *reader);
void say_stop(Reader *reader, const char *stop);

/* Adds the stretch, as it was written, to those that the warning names. */
const char *mention(Reader *reader, Mentions *mentions, const char *from, const char *to);

/* ---- scan.c ---- */

/* 0 at the end. */
UChar32 code_at(const char *at);
UChar32 code_before(const char *at);
const char *next_code(const char *at);

bool is_digit(char byte);
bool is_one_of(char byte, const char *bytes);
bool is_letter(UChar32 code);

/* Of a script that has no spaces between its words. */
bool is_unspaced(UChar32 code);

/* Whether no letter or digit of a spaced script comes just before, or stands at, this place. */
bool starts_word(const char *at);
bool ends_word(const char *at);

size_t count_digits(const char *at);
const char *skip_letters(const char *at);
const char *skip_space(const char *at);

/* The end of `prefix` if the text starts with it; else NULL. */
const char *skip_prefix(const char *at, const char *prefix);

/* The letters on that side, past one space. Empty if there are none. */
Slice word_before(const char *at);
Slice word_after(const char *at);

/* Whether it is one of the space-separated words, whatever the case of its ASCII letters. */
bool is_listed(Slice word, const char *words);
bool is_capitalised(Slice word);
bool is_in_capitals(Slice word);

/* NULL if the table is, or lacks the key. */
const char *table_find(Table table, Slice key);

/* The value of the longest key that the text starts with, and that ends a word there. */
const char *table_match(Table table, const char *at, const char **end);

/* These return text in the reader's arena. */
const char *fill_pattern(Reader *reader, const char *pattern, const char *first, const char *second);
const char *replace_all(Reader *reader, const char *text, Slice old, const char *replacement);
const char *in_small_letters(Reader *reader, Slice word); /* of ASCII alone */
const char *to_utf8(Reader *reader, const UChar *text, int32_t length);
UChar *to_utf16(Reader *reader, Slice text);
Slice slice_of(const char *text);

/* ---- vocabulary.c ---- */

/* An empty one for a language that has none. */
const Vocabulary *vocabulary_for(const char *language);

/* NULL if the language has none. */
const char *word_for(const Reader *reader, const char *key);
const char *word_for_or(const Reader *reader, const char *key, const char *otherwise);
bool speaks(const Reader *reader, const char *languages);

/* ---- numerals.c ---- */

typedef struct {
    const char *start, *end;
    const char *whole, *fraction; /* digits alone; either may be "" */
    bool is_plain;                /* written as digits alone */
} Numeral;

bool numeral_read(Reader *reader, const char *at, Numeral *numeral);

/* `rules` names one of ICU's rule sets without its "%spellout-", or several with spaces between: the first that the
 * language has is used, else the one for counting. Where ICU cannot spell the language, digits are left to the voice.
 */
const char *spell_integer(Reader *reader, int64_t value, const char *rules);
const char *spell_numeral(Reader *reader, const Numeral *numeral, const char *rules);
const char *spell_digits(Reader *reader, const char *digits, size_t count);
bool can_spell(Reader *reader, const char *rule_set);

/* The sign of a negative number. */
const char *say_negative(Reader *reader, const char *from, const char *to);

/* ICU's words, as the voice can read them. */
const char *respell(Reader *reader, const char *words);

#define ORDINAL "ordinal ordinal-masculine"

/* The rule set for the case that the word before `at` asks for. */
const char *german_ordinal_rules(const char *at, const char *otherwise);

/* ---- units.c ---- */

typedef struct {
    const char *start, *end; /* NULL if there is none */
    const char *skeleton;    /* ICU's name for it, or NULL */
    const char *names;       /* or else English words: "ONE/MANY" */
    bool is_money;
} Unit;

Unit currency_at(Reader *reader, const char *at);

/* A unit or currency after a number that ends at `at`. */
Unit unit_after(Reader *reader, const char *at);

/* The words round {0} for so many of the unit; `amount` is a decimal number. */
const char *unit_pattern(Reader *reader, const Unit *unit, const char *amount);

/* The rule sets for a number that agrees with the unit. */
const char *unit_rules(Reader *reader, const Unit *unit);

/* ---- numbers.c: a number without a unit, which is read by the words round it ---- */

const char *read_bare_number(Reader *reader, const Numeral *numeral);

/* The words for a fraction that starts with the numeral, whose end is moved past it; or NULL. */
const char *read_fraction(Reader *reader, Numeral *numeral, bool *is_below_one);

/* ---- dates.c ---- */

/* From 1, for a month's name or its abbreviation; else 0. */
int month_named(Reader *reader, Slice word);

/* The rule sets for a day of the month; NULL if they are those for counting. */
const char *day_rules(const Reader *reader, int64_t day);

/* As in "the third of", for an English day that is written at `at`, before its month. */
const char *english_day_of(Reader *reader, const char *at, const char *day);

/* ---- signs.c ---- */

/* Whether only numbers, single letters and brackets lie between this place and an operator such as =. */
bool is_in_equation(const Reader *reader, const char *at);

/* ---- words.c ---- */

/* So that the voice says each letter's name. */
const char *spell_letters(Reader *reader, Slice letters);

#endif
