#include "bml/base/base.h"
#include "tests/unit/check.h"

#include <stdio.h>

TEST(numbers_are_rounded_and_short)
{
    static const struct {
        double value;
        int decimals;
        const char *text;
    } CASES[] = {{0, 3, "0"},           {-0.0004, 3, "0"},
                 {0.0015, 4, "0.0015"}, {-12.5, 4, "-12.5"},
                 {0.99996, 4, "1"},     {100, 2, "100"},
                 {7.6, 0, "8"},         {NAN, 2, "null"},
                 {INFINITY, 2, "null"}, {86400.000001, 6, "86400.000001"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Text text = {0};
        text_number(&text, CASES[i].value, CASES[i].decimals);
        assert_string_equal(text.bytes, CASES[i].text);
        text_free(&text);
    }
}

TEST(any_bytes_stay_text_in_json_and_xml)
{
    const char *hostile = "a\"\\\n\x01<&'\xC3\xA9\xFF\xED\xA0\x80";
    Text json = {0}, xml = {0};
    text_json_string(&json, hostile);
    text_xml_escaped(&xml, hostile);
#define BAD "\xEF\xBF\xBD"
    assert_string_equal(json.bytes, "\"a\\\"\\\\\\n\\u0001<&'\xC3\xA9" BAD BAD BAD BAD "\"");
    assert_string_equal(xml.bytes, "a&quot;\\&#10;" BAD "&lt;&amp;&apos;\xC3\xA9" BAD BAD BAD BAD);
    text_free(&json);
    text_free(&xml);
}

TEST(a_suggestion_is_near_or_there_is_none)
{
    static const char *const CASES[][2] = {
        {"WAEV", "WAVE"}, {"nodd", "NOD"}, {"RAISE_BROW", "RAISE_BROWS"}, {"belly", ""}, {"x", ""}};
    static const char *const KNOWN[] = {"WAVE", "NOD", "RAISE_BROWS", "RAISE_LEFT_BROW", "hello", "y"};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Suggestion suggestion = {.wanted = CASES[i][0]};
        for (size_t k = 0; k < COUNT_OF(KNOWN); k++)
            suggestion_offer(&suggestion, KNOWN[k]);
        assert_string_equal(suggestion.best != NULL ? suggestion.best : "", CASES[i][1]);
    }
}

TEST(json_that_cjson_would_let_through_is_refused)
{
    static const char *const CASES[][2] = {
        {"{} x", "more text follows"},
        {"\"\xC3\xA9\" x", "at column 5:"},
        {"{\"a\":{\"b\":1,\"b\":2}}", "a: the key \"b\" appears twice"},
        {"\"\xFF\"", "not UTF-8"},
        {"\"a\\u0000b\"", "NUL"},
        {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "limit of 32 levels"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Problem problem = {0};
        assert_null(json_parse(CASES[i][0], strlen(CASES[i][0]), &problem));
        assert_contains(problem.message, CASES[i][1]);
    }
}

TEST(a_patch_merges_objects_replaces_the_rest_and_removes_with_null)
{
    cJSON *target = cJSON_Parse("{\"a\":{\"x\":1,\"y\":[1,2]},\"b\":1}"),
          *patch = cJSON_Parse("{\"a\":{\"y\":[3]},\"b\":null,\"c\":2}");
    json_merge(target, patch);
    char *merged = cJSON_PrintUnformatted(target);
    assert_string_equal(merged, "{\"a\":{\"x\":1,\"y\":[3]},\"c\":2}");
    free(merged);
    cJSON_Delete(target);
    cJSON_Delete(patch);
}

TEST(a_wide_patch_finds_each_key_whatever_it_has_replaced_before)
{
    enum { KEYS = 3000 };
    cJSON *target = cJSON_CreateObject(), *patch = cJSON_CreateObject();
    char key[16];
    for (int i = 0; i < KEYS; i++) {
        int scattered = i * 7 % KEYS;
        snprintf(key, sizeof key, "k%d", i);
        if (i % 2 == 0)
            cJSON_AddNumberToObject(target, key, i);
        snprintf(key, sizeof key, "k%d", scattered);
        if (scattered % 3 < 2)
            cJSON_AddItemToObject(patch, key, scattered % 3 == 0 ? cJSON_CreateNull() : cJSON_CreateNumber(-scattered));
    }
    json_merge(target, patch);
    assert_int_equal(cJSON_GetArraySize(target), KEYS / 3 + KEYS / 6);
    for (const cJSON *member = target->child; member != NULL; member = member->next) {
        long i = strtol(member->string + 1, NULL, 10);
        assert_true(i % 3 == 1 || i % 6 == 2);
        assert_int_equal(member->valueint, i % 3 == 1 ? -i : i);
    }
    cJSON_Delete(target);
    cJSON_Delete(patch);
}

TEST(noise_is_smooth_and_bounded_even_after_a_year)
{
    float low = 0, high = 0;
    for (int step = 0; step < 20000; step++) {
        double at = 3.2e7 + step * 0.01;
        float value = random_noise(7, at);
        assert_near(random_noise(7, at + 0.01), value, 0.03);
        low = fminf(low, value);
        high = fmaxf(high, value);
    }
    assert_near(low, -0.8, 0.2);
    assert_near(high, 0.8, 0.2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_rounded_and_short),
        cmocka_unit_test(any_bytes_stay_text_in_json_and_xml),
        cmocka_unit_test(a_suggestion_is_near_or_there_is_none),
        cmocka_unit_test(json_that_cjson_would_let_through_is_refused),
        cmocka_unit_test(a_patch_merges_objects_replaces_the_rest_and_removes_with_null),
        cmocka_unit_test(a_wide_patch_finds_each_key_whatever_it_has_replaced_before),
        cmocka_unit_test(noise_is_smooth_and_bounded_even_after_a_year),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
