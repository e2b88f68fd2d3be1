#include "server/voice/pieces.h"
#include "tests/unit/check.h"

#define FIRST "Yes. Dr. Doe paid 3.50 for the ticket."
#define SECOND "Then she took the slow train to the coast!"

TEST(a_long_line_is_cut_after_sentences_and_a_short_one_is_not)
{
    Arena arena = {0};
    VoiceRequest line = {.text = FIRST " " SECOND " Bye.", .rate = 2};
    assert_string_equal(line_piece_at(&arena, &line, 0, 300).request.text, line.text);
    size_t from = 0;
    for (const char *const *text = NAMES(FIRST, SECOND, "Bye."); *text != NULL; text++) {
        LinePiece piece = line_piece_at(&arena, &line, from, 50);
        assert_string_equal(piece.request.text, *text);
        assert_near(piece.pause, text[1] != NULL ? 0.12 : 0, 1e-9);
        from += piece.length;
    }
    assert_int_equal(from, strlen(line.text));
    arena_free(&arena);
}

TEST(prosody_runs_on_into_the_next_piece_and_each_break_is_made_once)
{
    Arena arena = {0};
    const VoiceCue cues[] = {{5, 1, 0.5F, 1, 1},
                             {sizeof FIRST, 2, 0.5F, 1, 1},
                             {sizeof FIRST + 5, 0, 1, 1, 1},
                             {sizeof FIRST + sizeof SECOND - 1, 3, 1, 1, 1}};
    VoiceRequest line = {.text = FIRST " " SECOND, .rate = 1, .cues = cues, .cue_count = COUNT_OF(cues)};
    LinePiece first = line_piece_at(&arena, &line, 0, 0), second = line_piece_at(&arena, &line, first.length, 0);
    assert_true(first.request.cue_count == 1 && first.pause == 0);
    const VoiceCue expected[] = {
        {0, 0, 0.5F, 1, 1}, {0, 2, 0.5F, 1, 1}, {5, 0, 1, 1, 1}, {sizeof SECOND - 1, 3, 1, 1, 1}};
    assert_int_equal(second.request.cue_count, COUNT_OF(expected));
    assert_memory_equal(second.request.cues, expected, sizeof expected);
    arena_free(&arena);
}

TEST(text_with_no_stop_or_space_is_cut_between_characters)
{
    Arena arena = {0};
    Text text = {0};
    for (int i = 0; i < 500; i++)
        text_put(&text, "好");
    VoiceRequest line = {.text = text.bytes, .rate = 1};
    for (size_t from = 0; from < text.length;) {
        LinePiece piece = line_piece_at(&arena, &line, from, 300);
        assert_true(piece.length > 0 && piece.length <= 300 && piece.length % 3 == 0);
        from += piece.length;
    }
    text_free(&text);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_line_is_cut_after_sentences_and_a_short_one_is_not),
        cmocka_unit_test(prosody_runs_on_into_the_next_piece_and_each_break_is_made_once),
        cmocka_unit_test(text_with_no_stop_or_space_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
