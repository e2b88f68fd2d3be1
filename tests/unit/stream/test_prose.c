/* Markdown, and where text is cut, wherever its tokens happen to end. */
#include "tests/unit/check.h"

#include "bml/speech/text/prose.h"

static const struct {
    const char *written, *spoken;
} SAMPLES[] = {
    {"**Bold**, *italic*, __both__, _this_, ~~gone~~ and `code`.", "Bold, italic, both, this, gone and code."},
    {"# Title\nText\n\n## Next:\n- one\n* [x] two\n+ three!\n> quoted\non",
     "Title. Text. Next: one. two. three! quoted on"},
    {"Steps\n1. Mix\n2) Bake\n", "Steps. 1. Mix. 2) Bake."},
    {"See [the **docs**](http://a/b_(c)) or ![a cat](c.png)[^1]!", "See the docs or a cat!"},
    {"Run\n```sh\nrm -r *\n```\nthen rest", "Run. then rest"},
    {"```ls``` lists", "ls lists"},
    {"| a | b |\n|---|:-:|\n| 1 | 2<br>3 |\n\n---\nEnd", "a, b. 1, 2, 3. End"},
    {"2 * 3 is 2*3, a_b, ~5, -4, #1, 1 < 2 \\* x", "2 * 3 is 2*3, a_b, ~5, -4, #1, 1 < 2 * x"},
    {"[happy]Yes! [sad:0.5] No [sic", "[happy]Yes! [sad:0.5] No [sic"},
    {"- café\n- 茶。\n- thé", "café. 茶。 thé"},
    {"**\n\n", ""},
    {"Type x*y*z or *.png, `**k**`, 2**8, 5* and *args, *twice*",
     "Type x*y*z or *.png, **k**, 2**8, 5* and *args, twice"},
    {"> 9 kg is heavy\n>= 2\n> 1. Go\n> 1999 was wet", "> 9 kg is heavy >= 2. 1. Go. 1999 was wet"},
    {"~~~ Menu ~~~\nSoup\n~~~\ncode\n~~~\nEnd", "Menu. Soup. End"},
    {"<think>\nLet me *see*.\n```\n</think>\n\nNo.<!-- x --> Add a <script> tag", "No. Add a <script> tag"},
    {"<p>Q&amp;A <b class=\"x\">now</b></p>x<y &#233; R&D `<i>`", "Q&A now. x<y é R&D <i>"},
};

static void assert_spoken(Prose *prose, const char *spoken)
{
    if (prose->plain.length > 0 && prose->plain.bytes[prose->plain.length - 1] == ' ')
        prose->plain.bytes[--prose->plain.length] = '\0';
    assert_string_equal(text_string(&prose->plain), spoken);
    prose_free(prose);
}

TEST(markup_is_never_spoken_whole_or_a_byte_at_a_time)
{
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        Prose whole = {0}, bytes = {0};
        prose_add(&whole, SAMPLES[i].written, true);
        assert_spoken(&whole, SAMPLES[i].spoken);
        for (const char *at = SAMPLES[i].written; *at != '\0'; at++)
            prose_add(&bytes, (char[]){*at, '\0'}, false);
        prose_add(&bytes, "", true);
        assert_spoken(&bytes, SAMPLES[i].spoken);
    }
}

TEST(any_text_gives_the_same_words_however_it_is_split)
{
    static const char *const PIECES[] = {"*",  "_",  "`", "```", "~",       "[",        "]", "(",    ")",   "!", "\\",
                                         "\n", "\n", " ", " ",   "a",       "1",        ".", "#",    "-",   ">", "|",
                                         "<b", "r>", "^", "x",   "<think>", "</think>", "&", "amp;", "~~~", "="};
    Random random = {7};
    for (int round = 0; round < 5000; round++) {
        Text written = {0};
        Prose whole = {0}, split = {0};
        for (int i = 0; i < 24; i++) {
            const char *piece = PIECES[random_next(&random) % COUNT_OF(PIECES)];
            text_put(&written, piece);
            prose_add(&split, piece, i == 23);
        }
        prose_add(&whole, written.bytes, true);
        assert_that(strcmp(text_string(&whole.plain), text_string(&split.plain)) == 0 && whole.held.length == 0,
                    "\"%s\" gives \"%s\" and \"%s\"", written.bytes, whole.plain.bytes, split.plain.bytes);
        text_free(&written);
        prose_free(&whole);
        prose_free(&split);
    }
}

/* Sends it a byte at a time, and expects these cuts, with a bar after each. */
static void assert_cuts(const char *written, Cut cut, const char *expected)
{
    Prose prose = {0};
    Text cuts = {0};
    for (const char *at = written; *at != '\0';) {
        uint32_t code;
        char letter[5] = {0};
        size_t length = utf8_decode(at, strlen(at), &code);
        strncat(letter, at, length);
        prose_add(&prose, letter, false);
        at += length;
        while (prose_take(&prose, *at == '\0' ? cut : CUT_CLAUSE, &cuts))
            text_put(&cuts, "|");
    }
    assert_string_equal(text_string(&cuts), expected);
    text_free(&cuts);
    prose_free(&prose);
}

TEST(text_is_cut_at_clauses_but_not_in_numbers_titles_or_tags)
{
    assert_cuts("Well, pi is 3.14, not 1,000. At 9:30 it ends", CUT_LAST,
                "Well,|pi is 3.14,|not 1,000.|At 9:30 it ends|");
    assert_cuts("Ask Dr. J. Doe, e.g. now. \"Why?\" So", CUT_CLAUSE, "Ask Dr. J. Doe,|e.g. now.|\"Why?\"|");
    assert_cuts("Ask É. Zola or Đ. Ánh. 好. So", CUT_CLAUSE, "Ask É. Zola or Đ. Ánh.|好.|");
    assert_cuts("[sad: 0.5] Oh. ", CUT_CLAUSE, "[sad: 0.5] Oh.|");
    assert_cuts("你好，世界。再见", CUT_LAST, "你好，|世界。|再见|");
    assert_cuts("Good!😀 Bad", CUT_CLAUSE, "Good!😀|");
}

TEST(a_stall_takes_a_last_stop_unless_digits_could_follow)
{
    assert_cuts("Let me look.", CUT_CLAUSE, "");
    assert_cuts("Let me look.", CUT_STALLED, "Let me look.|");
    assert_cuts("Look!", CUT_STALLED, "Look!|");
    assert_cuts("It is 3.", CUT_STALLED, "");
}

TEST(the_number_of_an_item_is_no_sentence_even_in_bold)
{
    Prose prose = {.marks_stress = true};
    Text cut = {0};
    prose_add(&prose, "**1. Mix** well. Bake", false);
    assert_true(prose_take(&prose, CUT_SENTENCE, &cut));
    assert_int_equal(cut.bytes[0], PROSE_STRESS);
    assert_string_equal(cut.bytes + 1, "1. Mix well.");
    text_free(&cut);
    prose_free(&prose);
}

TEST(an_emoji_ends_at_a_joiner_that_is_not_utf8)
{
    assert_int_equal(emoji_length("😀\xF0\x82\x80\x8D"), strlen("😀"));
}

TEST(an_emoji_is_taken_whole_and_signs_that_are_read_are_none)
{
    static const char *const WHOLE[] = {"👍🏽", "👩‍🦰", "🇻🇳",         "#️⃣",
                                        "❤️",   "✓",           "\U0001FAFF", "©️"};
    static const char *const NONE[] = {"1️⃣", "#", "©", "™", "♯", "ệ", "好"};
    for (size_t i = 0; i < COUNT_OF(WHOLE); i++)
        assert_int_equal(emoji_length(WHOLE[i]), strlen(WHOLE[i]));
    for (size_t i = 0; i < COUNT_OF(NONE); i++)
        assert_int_equal(emoji_length(NONE[i]), 0);
}

TEST(text_with_no_stop_is_cut_between_words_or_letters)
{
    const char *const units[] = {"word ", "é"};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        Prose prose = {0};
        Text cut = {0};
        for (int k = 0; k < 200; k++)
            prose_add(&prose, units[i], false);
        assert_true(prose_take(&prose, CUT_SENTENCE, &cut));
        assert_in_range(cut.length, 200, 240);
        assert_memory_equal(prose.plain.bytes, units[i], strlen(units[i]));
        text_free(&cut);
        prose_free(&prose);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markup_is_never_spoken_whole_or_a_byte_at_a_time),
        cmocka_unit_test(any_text_gives_the_same_words_however_it_is_split),
        cmocka_unit_test(text_is_cut_at_clauses_but_not_in_numbers_titles_or_tags),
        cmocka_unit_test(a_stall_takes_a_last_stop_unless_digits_could_follow),
        cmocka_unit_test(the_number_of_an_item_is_no_sentence_even_in_bold),
        cmocka_unit_test(an_emoji_ends_at_a_joiner_that_is_not_utf8),
        cmocka_unit_test(an_emoji_is_taken_whole_and_signs_that_are_read_are_none),
        cmocka_unit_test(text_with_no_stop_is_cut_between_words_or_letters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
