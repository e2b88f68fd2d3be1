#include "tests/unit/flite/spoken.h"

/* Single quotes stand for double ones. */
static bool read_json(Arena *arena, const char *json, Timings *timings, Problem *problem)
{
    char *quoted = arena_string(arena, json);
    for (char *at = quoted; (at = strchr(at, '\'')) != NULL;)
        *at = '"';
    cJSON *document = json_parse(quoted, strlen(quoted), problem);
    JsonAt root = json_root(document, problem);
    bool read = timings_read(arena, &root, timings);
    cJSON_Delete(document);
    return read;
}

/* Fits a tone of `seconds`, and describes the result as "word start-end ...| phoneme start-end ...| doubt". */
static void assert_fits(double seconds, const char *text, const char *json, const char *expected)
{
    Arena arena = {0};
    Problem doubt = {0};
    Timings timings;
    assert_that(read_json(&arena, json, &timings, &doubt), "%s", doubt.message);
    size_t count = (size_t)(seconds * 8000);
    int16_t *samples = arena_alloc(&arena, count, sizeof *samples);
    for (size_t i = 0; i < count; i++)
        samples[i] = (int16_t)(8000 * sin((double)i / 5));
    const Utterance *reference = spoken("kal16", text);
    const Utterance *line =
        utterance_fit(&(Utterance){.rate = 8000, samples, count}, text, &timings, reference, &doubt);
    Text told = {0};
    for (const Word *word = line->words; word < line->words + line->word_count; word++)
        text_printf(&told, "%.*s %.2f-%.2f ", (int)word->length, text + word->offset, word->start, word->end);
    text_put(&told, "| ");
    for (const Phoneme *phoneme = line->phonemes; phoneme < line->phonemes + line->phoneme_count; phoneme++)
        text_printf(&told, "%s %.2f-%.2f ", phoneme->name, phoneme->start, phoneme->end);
    text_printf(&told, "| %s", doubt.found ? doubt.message : "fits");
    assert_contains(told.bytes, expected);
    assert_int_equal(doubt.found, strstr(expected, "the timings") != NULL);
    text_free(&told);
    utterance_release(line);
    utterance_release(reference);
    arena_free(&arena);
}

TEST(words_are_used_as_given_and_get_phonemes)
{
    const char *json = "{'words':[{'text':'oh','start':0.1,'end':0.3},{'word':' I!','start':0.6,'end':0.9}]}";
    assert_fits(1, "Oh, I", json, "Oh 0.10-0.30 I 0.60-0.90 | OW 0.10-0.30 AY 0.60-0.90 | fits");
    assert_fits(2, "Pay 21 euros",
                "{'words':[{'text':'pay','start':0,'end':0.4},{'text':'twenty-one','start':0.4,'end':1.2},"
                "{'text':'euros','start':1.2,'end':2.1}]}",
                "Pay 0.00-0.40 21 0.40-1.20 euros 1.20-2.00 |");
}

TEST(characters_time_their_words_in_each_form)
{
    const char *const forms[] = {
        "{'characters':[{'text':'G','start':0.1},{'text':'o','start':0.2},{'text':' ','start':0.4},"
        "{'character':'I','start':0.5,'end':0.8}]}",
        "{'alignment':{'characters':['G','o',' ','I'],'character_start_times_seconds':[0.1,0.2,0.4,0.5],"
        "'character_end_times_seconds':[0.2,0.4,0.5,0.8]}}",
        "{'chars':['G','o',' ','I'],'charStartTimesMs':[100,200,400,500],'charDurationsMs':[100,200,100,300]}"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_fits(1, "Go I", forms[i], "Go 0.10-0.40 I 0.50-0.80 | G 0.10-");
        Arena arena = {0};
        Timings timings;
        read_json(&arena, forms[i], &timings, &(Problem){0});
        assert_string_equal(timings_text(&arena, &timings), "Go I");
        arena_free(&arena);
    }
}

TEST(words_of_a_script_without_spaces_are_shared_among_its_characters)
{
    assert_fits(1, "你好，朋友", "{'words':[{'text':'你好','start':0,'end':0.4},{'text':'朋友','start':0.6,'end':1}]}",
                "你 0.00-0.20 好 0.20-0.40 朋 0.60-0.80 友 0.80-1.00 |");
}

TEST(capitals_with_accents_match_their_small_letters)
{
    const char *capitals = "AÉŒŁŚŽČȘΆΈΌΏΩЁЇҐЯƯƠỆẮĐԱİΣ", *small = "aéœłśžčșάέόώωёїґяươệắđաiσ";
    while (*small != '\0') {
        uint32_t letter = letter_next(&small);
        assert_int_equal(letter_folded(letter_next(&capitals)), letter);
        assert_int_equal(letter_folded(letter), letter);
    }
}

TEST(phonemes_and_visemes_are_used_as_given)
{
    assert_fits(1, "", "{'phonemes':[{'name':'m','start':0.1},{'name':'aa1','start':0.3},{'name':'sil','start':0.8}]}",
                "| M 0.10-0.30 AA 0.30-0.80 | fits");
    assert_fits(1, "", "{'phonemes':[{'name':'m','start':0.1,'end':0.4},{'phoneme':'ˈyː','start':0.3,'end':0.8}]}",
                "| m 0.10-0.30 yː 0.30-0.80 | fits");
    assert_fits(1, "", "{'visemes':[{'name':'PP','start':0.1},{'name':'viseme_ou','start':0.3,'end':0.8}]}",
                "| P 0.10-0.30 UW 0.30-0.80 | fits");
    assert_fits(1, "Ma",
                "{'visemes':[{'visemeId':21,'audioOffset':1000000},{'id':2,'start':0.3},{'id':0,'start':0.8}]}",
                "| P 0.10-0.30 AA 0.30-0.80 | fits");
}

TEST(timings_that_do_not_fit_are_told_of)
{
    assert_fits(1, "Oh", "{'words':[{'text':'Oh','start':100,'end':900}]}",
                "the timings do not fit the audio, and are not used: they run from 100.00 to 900.00 s");
    assert_fits(4, "Oh", "{'words':[{'text':'Oh','start':0,'end':1}]}", "the timings do not fit");
    assert_fits(1, "", "{'visemes':[{'id':2,'start':0.5},{'id':3,'start':0.2}]}",
                "| | the timings do not fit the audio, and are not used: they are out of order");
    assert_fits(1, "", "{'words':[{'text':'Oh','start':0,'end':1}]}",
                "the timings are by word or character, so they need");
    assert_fits(1, "Hello", "{'words':[{'text':'Buy','start':0,'end':1}]}", "the timings are of another text");
}

TEST(wrong_timings_name_their_place)
{
    const char *const cases[][2] = {
        {"{'words':[{'text':'a'}]}", "start"},
        {"{'words':[3]}", "words[0]"},
        {"{'words':{}}", "words"},
        {"{'phonemes':[{'name':'QQ','start':0}]}", "\"QQ\" is neither ARPAbet nor IPA"},
        {"{'visemes':[{'id':22,'start':0}]}", "visemes[0].id"},
        {"{'visemes':[{'name':'smile','start':0}]}", "unknown Oculus viseme"},
        {"{'chars':['a','b'],'charStartTimesMs':[0],'charDurationsMs':[1,2]}", "charStartTimesMs"},
        {"{'alignment':{'characters':['a']}}", "character_start_times_seconds"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arena arena = {0};
        Problem problem = {0};
        assert_false(read_json(&arena, cases[i][0], &(Timings){0}, &problem));
        assert_contains(problem.message, cases[i][1]);
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_used_as_given_and_get_phonemes),
        cmocka_unit_test(characters_time_their_words_in_each_form),
        cmocka_unit_test(words_of_a_script_without_spaces_are_shared_among_its_characters),
        cmocka_unit_test(capitals_with_accents_match_their_small_letters),
        cmocka_unit_test(phonemes_and_visemes_are_used_as_given),
        cmocka_unit_test(timings_that_do_not_fit_are_told_of),
        cmocka_unit_test(wrong_timings_name_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
