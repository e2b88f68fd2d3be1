/* What is said for written text, and where each written word is in it. */
#include "tests/unit/check.h"

#include "bml/speech/text/reading.h"

#include <unicode/uchar.h>

typedef struct {
    const char *language, *written, *spoken;
} Sample;

static Reading read_in(const char *language, const char *text)
{
    return reading_create(&(VoiceRequest){.text = text, .language = language}, NULL);
}

static void assert_samples(const Sample *samples, size_t count)
{
    size_t wrong = 0;
    for (const Sample *sample = samples; sample < samples + count; sample++) {
        Reading reading = read_in(sample->language, sample->written);
        if (strcmp(reading.text.bytes, sample->spoken) != 0 || reading.warning.length > 0) {
            print_error("%s\n  is  %s %s\n  not %s\n", sample->written, reading.text.bytes,
                        text_string(&reading.warning), sample->spoken);
            wrong++;
        }
        reading_free(&reading);
    }
    assert_int_equal(wrong, 0);
}

#define ASSERT_SAMPLES(...) assert_samples((Sample[]){__VA_ARGS__}, COUNT_OF(((Sample[]){__VA_ARGS__})))

TEST(numbers_are_read_by_their_form_and_neighbours)
{
    ASSERT_SAMPLES(
        {"en", "-12, +3, 0.50, .25, 007",
         "minus twelve, plus three, zero point five zero, zero point two five, zero zero seven"},
        {"en", "1,200,000 or 1,2,3", "one million two hundred thousand or one, two, three"},
        {"en", "the 1st, 22nd and 40th", "the first, twenty-second and fortieth"},
        {"en", "6-8 or 6 - 8 or 8 - 6", "six to eight or six to eight or eight minus six"},
        {"en", "2/3, 1 1/2, 4½, 9/10, 110/70",
         "two thirds, one and a half, four and a half, nine out of ten, one hundred ten over seventy"},
        {"en", "in 1908, the 1960s, 1908 ships",
         "in nineteen oh-eight, the nineteen sixties, one thousand nine hundred eight ships"},
        {"en", "40k fans, 3M views, seat 9B, 8K", "forty thousand fans, three million views, seat nine B, eight K"},
        {"en", "2.5e-4", "two point five times ten to the power of minus four"},
        {"en", "the PIN is 4071", "the pin is four zero seven one"},
        {"en", "Louis XIV, Act II, an IV line, I see", "Louis the fourteenth, Act two, an I.V line, I see"});
}

TEST(money_and_units_agree_with_their_numbers)
{
    ASSERT_SAMPLES(
        {"en", "-€7, $-1, $0.05, £12.99, $4.20",
         "minus seven euros, minus one dollar, five cents, twelve pounds ninety-nine, four dollars and twenty cents"},
        {"en", "$3-4bn, $6 million, 9 CHF", "three to four billion dollars, six million dollars, nine Swiss francs"},
        {"en", "a $5 note, £8/hr, $30/year", "a five dollar note, eight pounds per hour, thirty dollars per year"},
        {"en", "1kg, 2.5 L, 70 mph, 5 mg/kg",
         "one kilogram, two point five liters, seventy miles per hour, five milligrams per kilogram"},
        {"en-GB", "3 km, -4 °F, 20 m², 15-20%",
         "three kilometres, minus four degrees Fahrenheit, twenty square metres, fifteen to twenty per cent"},
        {"en", "6'2\" and 3 in a row, \"take 5\"", "six foot two and three in a row, take five"});
}

TEST(dates_and_times_follow_the_language)
{
    ASSERT_SAMPLES(
        {"en", "2031-05-04", "May fourth, twenty thirty-one"},
        {"en", "3/4/2031 or 13/4/2031", "March fourth, twenty thirty-one or April thirteenth, twenty thirty-one"},
        {"en-GB", "on 3/4/2031", "on the third of April twenty thirty-one"},
        {"en", "Tue, Oct. 2-3, on 7/4", "Tuesday, October second to third, on July fourth"},
        {"en", "at 7:05 p.m. or 6am, 8:00, 17:45, 4:3",
         "at seven oh five P.M or six A.M, eight o'clock, seventeen forty-five, four to three"},
        {"de", "am 04.05.2031 um 9:15 Uhr", "am vierten Mai zweitausendeinunddreißig um neun Uhr fünfzehn"},
        {"ru", "в 1961 году", "в одна тысяча девятьсот шестьдесят первом году"});
}

TEST(signs_mean_what_their_place_says)
{
    ASSERT_SAMPLES({"en", "9-2*3 = 3", "nine minus two times three equals three"},
                   {"en", "x² + y^n ≠ 8 / 2", "x squared plus y to the power of n not equal to eight divided by two"},
                   {"en", "<5, >= 6, ~7, ±1, 4x faster, 2x4",
                    "less than five, at least six, about seven, plus or minus one, four times faster, two by four"},
                   {"en", "p*q, *.png, #3, C#, R&D, π", "p star q, star dot png, number three, C sharp, R and D, pi"},
                   {"en", "well-known — yes (really)... no", "well-known, yes, really, no"});
}

TEST(addresses_are_read_piece_by_piece)
{
    ASSERT_SAMPLES(
        {"en", "(415) 555-0142", "four one five, five five five, zero one four two"},
        {"en", "+49 30 901820", "plus four nine, three zero, nine zero one eight two zero"},
        {"en", "v3.12.1 at 10.0.0.1", "version three point twelve point one at ten dot zero dot zero dot one"},
        {"en", "ada_b@example.org.", "ada underscore b at example dot org."},
        {"en", "www.example.com/x-2", "W.W.W dot example dot com slash x dash two"});
}

TEST(abbreviations_acronyms_and_interjections_are_words)
{
    ASSERT_SAMPLES(
        {"en", "Dr. Ng of Oak Dr., St. Ives, etc. Then", "Doctor Ng of Oak Drive, Saint Ives, et cetera. Then"},
        {"en", "the U.K. and J. Doe, e.g. No. 4", "the U.K and J Doe, for example number four"},
        {"en", "two GPUs, the FAQ, NATO, do NOT, OpenAI", "two G.P.U's, the F.A.Q, NATO, do not, Open A.I"},
        {"en", "I said no. 2 got vitamin D. AT&T won", "I said no. Two got vitamin D. A.T and T won"},
        {"en", "Hmmm. Mhm. Shhh! Aww, a hum", "Hmm. Um-hmm. Shush! Aw, a hum"});
}

TEST(markup_is_not_spoken_but_what_looks_like_it_is)
{
    ASSERT_SAMPLES({"en", "<think>2 + 2</think>It <b>is</b> **so** [12].", "It is so."},
                   {"en", "so $y = \\frac{2}{3} \\cdot \\pi$, or $4 and 5$",
                    "so y equals two thirds times pi, or four dollars and five dollars"},
                   {"en", "this &amp; that, 2️⃣ [docs](https://example.com)", "this and that, two docs"},
                   {"en", "the <div> tag, x<y, it is [4]", "the div tag, x less than y, it is, four,"});
}

TEST(other_languages_get_their_own_words)
{
    ASSERT_SAMPLES({"de", "-3,5 °C, 1 h, 1.500 €, z. B. 2 Mio. €",
                    "minus drei Komma fünf Grad Celsius, eine Stunde, eintausendfünfhundert Euro, zum Beispiel zwei "
                    "Millionen Euro"},
                   {"fr", "le 1er, 2 000 km, 9h30, < 4 %",
                    "le premier, deux mille kilomètres, neuf heures trente, moins de quatre pour cent"},
                   {"es-MX", "21 días, $1", "veintiún días, un peso mexicano"},
                   {"ru", "-2 кг, 5 км, 3 с сыром", "минус два килограмма, пять километров, три с сыром"},
                   {"zh", "是-15度，30%，2个", "是负十五度，百分之三十，两个"},
                   {"ja", "-600円です", "マイナスろっぴゃくえんです"}, {"fi", "-4", "miinus neljä"},
                   {"eu", "12 km", "12 kilometro"});
}

static void assert_warns(const char *language, const char *text, const char *spoken, const char *warning)
{
    Reading reading = read_in(language, text);
    assert_string_equal(reading.text.bytes, spoken);
    assert_contains(text_string(&reading.warning), warning);
    reading_free(&reading);
}

TEST(what_cannot_be_said_is_named)
{
    assert_warns("en", "say да or 水", "say da or shui", "can only approximate \"да\", \"水\"");
    assert_warns("en", "a 👍🏽 b 👍🏽 ※", "a b", "leaves out \"👍🏽\", \"※\"");
    assert_warns("ja", "山がすき", "がすき", "leaves out \"山\"");
    assert_warns("eu", "2 + 2", "2 plus 2", "can only approximate \"+\"");
    assert_warns("en", "<think>never closed", "", "leaves out \"<think>…\"");
}

TEST(pronunciations_come_first_and_match_whole_words)
{
    Pronunciation entries[] = {{"aoife", "EE-fa"}, {"US", "us all"}, {"San Ysidro", "san ee-seedro"},
                               {"San", "sahn"},    {"猫", "3 cats"}, {"Noe\u0308", "no way"}};
    Pronunciations table = {entries, COUNT_OF(entries), COUNT_OF(entries)};
    Reading reading = reading_create(
        &(VoiceRequest){.text = "Aoife's US bus, us, San Ysidro, Santa, 猫, Noë", .language = "en"}, &table);
    assert_string_equal(reading.text.bytes, "ee-fa's us all bus, us, san ee-seedro, Santa, three cats, no way");
    assert_int_equal(reading.warning.length, 0);
    reading_free(&reading);
}

TEST(each_written_word_keeps_its_place)
{
    const char *text = "Pay -$4, (or) 10 kg; it’s <3 &amp; $2 billion.";
    Reading reading = read_in("en", text);
    Text pairs = {0};
    for (const ReadingWord *word = reading.words.items; word < reading.words.items + reading.words.count; word++)
        text_printf(&pairs, "%.*s=%.*s|", (int)word->length, text + word->offset, (int)word->spoken_length,
                    reading.text.bytes + word->spoken_offset);
    assert_string_equal(pairs.bytes, "Pay=Pay|-$4=minus four dollars|or=or|10=ten|kg=kilograms|it’s=it's|<3=less than "
                                     "three|&amp;=and|$2=two|billion=billion dollars|");
    text_free(&pairs);
    reading_free(&reading);
}

TEST(times_and_cues_cross_between_the_texts)
{
    VoiceRequest request = {
        .text = "$5 now <break time='250ms'/>go", .language = "en", .cues = &(VoiceCue){3, 0, 2, 1, 1}, .cue_count = 1};
    Reading reading = reading_create(&request, NULL);
    VoiceRequest spoken = reading_request(&reading, &request);
    assert_string_equal(spoken.text, "five dollars now go");
    assert_int_equal(spoken.cue_count, 2);
    assert_string_equal(spoken.text + spoken.cues[0].offset, "now go");
    assert_string_equal(spoken.text + spoken.cues[1].offset, "go");
    assert_near(spoken.cues[1].pause, 0.25, 1e-6);
    assert_near(spoken.cues[1].rate, 2, 0);

    Words words = reading_time_words(&reading, (Word[]){{0, 4, 0, 1}, {5, 7, 1, 2}, {13, 3, 3, 4}, {17, 2, 5, 6}}, 4);
    assert_int_equal(words.count, 3);
    assert_memory_equal(&words.items[0], (&(Word){0, 2, 0, 2}), sizeof(Word));
    assert_memory_equal(&words.items[1], (&(Word){3, 3, 3, 4}), sizeof(Word));
    assert_memory_equal(&words.items[2], (&(Word){28, 2, 5, 6}), sizeof(Word));
    free(words.items);
    reading_free(&reading);
}

/* At one of these lengths the text fills its buffer, so that AddressSanitizer sees any look past its end. */
TEST(a_number_may_end_a_text_of_any_length)
{
    char text[160] = "7";
    for (size_t length = 1; length + 1 < sizeof text; length++) {
        Reading reading = read_in("de", text);
        assert_contains(reading.text.bytes, "sieben");
        reading_free(&reading);
        memmove(text + 1, text, length);
        text[0] = length == 1 ? ' ' : 'o';
    }
}

/* ---- Properties ---- */

enum { ROUNDS = 1500 };

static const char *const LANGUAGES[] = {"en", "en", "en", "en-GB", "de", "fr", "ru", "zh", "ja", "eu"};

/* It holds no markup, which does vanish: so no pair of dollar signs, as TeX has. */
static Text jumble(Random *random)
{
    static const char *const PIECES[] = {
        " ", " ", " ", " ", "1",  "2",  "7",   "12", "30", "365", "1984", "0", ".",  ",",  ":",  "-",  "/", "+", "=",
        "<", "≥", "%", "°", "$",  "€",  "£",   "^",  "²",  "½",   "×",    "#", "&",  "@",  "'",  "\"", "(", ")", "km",
        "m", "k", "x", "e", "pm", "st", "May", "Dr", "IV", "API", "word", "é", "да", "水", "の", "ʃ",  "😀", "§", "∞"};
    Text text = {0};
    for (uint64_t left = 1 + random_next(random) % 9; left > 0; left--) {
        const char *piece = PIECES[random_next(random) % COUNT_OF(PIECES)];
        text_put(&text, *piece == '$' && strchr(text_string(&text), '$') != NULL ? "¥" : piece);
    }
    return text;
}

static bool is_voiced(const Reading *reading, size_t offset)
{
    for (size_t i = 0; i < reading->words.count; i++)
        if (offset >= reading->words.items[i].offset &&
            offset - reading->words.items[i].offset < reading->words.items[i].length)
            return reading->words.items[i].spoken_length > 0;
    return false;
}

static void assert_in_order(const Reading *reading, const Text *text)
{
    size_t written = 0, spoken = 0;
    for (const ReadingWord *word = reading->words.items; word < reading->words.items + reading->words.count; word++) {
        assert_that(word->length > 0 && word->offset >= written &&
                        (word->spoken_length == 0 || word->spoken_offset >= spoken),
                    "\"%s\" is out of order", text->bytes);
        written = word->offset + word->length;
        spoken = word->spoken_offset + word->spoken_length;
    }
    assert_true(written <= text->length && spoken <= reading->text.length);
    for (const char *at = reading->text.bytes; *at != '\0';)
        assert_true(letter_next(&at) != 0);
}

TEST(no_letter_digit_or_sign_vanishes_without_a_warning)
{
    Random random = {14};
    for (int round = 0; round < ROUNDS; round++) {
        Text text = jumble(&random);
        const char *language = LANGUAGES[round % COUNT_OF(LANGUAGES)];
        Reading reading = read_in(language, text.bytes);
        assert_in_order(&reading, &text);
        for (const char *at = text.bytes, *next = at; *at != '\0'; at = next) {
            UChar32 code = (UChar32)letter_next(&next);
            char character[5] = {0};
            memcpy(character, at, (size_t)(next - at));
            bool is_spoken = (U_GET_GC_MASK(code) & (U_GC_L_MASK | U_GC_N_MASK | U_GC_S_MASK)) != 0 ||
                             strstr("%#&@/§", character) != NULL;
            assert_that(!is_spoken || is_voiced(&reading, (size_t)(at - text.bytes)) ||
                            strstr(text_string(&reading.warning), character) != NULL,
                        "%s: \"%s\" loses %s in \"%s\"", language, text.bytes, character, reading.text.bytes);
        }
        if (language_is(language, "en"))
            assert_that(strpbrk(reading.text.bytes, "0123456789$%&+<=>@#^/") == NULL,
                        "\"%s\" leaves \"%s\" to the voice", text.bytes, reading.text.bytes);
        reading_free(&reading);
        text_free(&text);
    }
}

/* A word may have a reading that lacks one of its digits, which only a change to that digit shows. */
TEST(every_digit_counts)
{
    Random random = {15};
    for (int round = 0; round < ROUNDS; round++) {
        Text text = jumble(&random);
        char *digit = strpbrk(text.bytes + random_next(&random) % text.length, "0123456789");
        const char *language = LANGUAGES[round % COUNT_OF(LANGUAGES)];
        if (digit != NULL) {
            Reading before = read_in(language, text.bytes);
            *digit = *digit == '4' ? '3' : '4';
            Reading after = read_in(language, text.bytes);
            assert_that(strcmp(before.text.bytes, after.text.bytes) != 0,
                        "%s: \"%s\" is \"%s\", whatever its digit at %td", language, text.bytes, after.text.bytes,
                        digit - text.bytes);
            reading_free(&before);
            reading_free(&after);
        }
        text_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_by_their_form_and_neighbours),
        cmocka_unit_test(money_and_units_agree_with_their_numbers),
        cmocka_unit_test(dates_and_times_follow_the_language),
        cmocka_unit_test(signs_mean_what_their_place_says),
        cmocka_unit_test(addresses_are_read_piece_by_piece),
        cmocka_unit_test(abbreviations_acronyms_and_interjections_are_words),
        cmocka_unit_test(markup_is_not_spoken_but_what_looks_like_it_is),
        cmocka_unit_test(other_languages_get_their_own_words),
        cmocka_unit_test(what_cannot_be_said_is_named),
        cmocka_unit_test(pronunciations_come_first_and_match_whole_words),
        cmocka_unit_test(each_written_word_keeps_its_place),
        cmocka_unit_test(times_and_cues_cross_between_the_texts),
        cmocka_unit_test(a_number_may_end_a_text_of_any_length),
        cmocka_unit_test(no_letter_digit_or_sign_vanishes_without_a_warning),
        cmocka_unit_test(every_digit_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
