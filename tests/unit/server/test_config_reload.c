#include "server/config/config.h"
#include "tests/unit/check.h"

static Settings *settings_of(const char *json)
{
    Problem problem = {0};
    cJSON *user = cJSON_Parse(json);
    Settings *settings = settings_create(user, &problem);
    cJSON_Delete(user);
    assert_that(settings != NULL, "%s", problem.message);
    return settings;
}

TEST(what_needs_a_restart_is_named_for_as_long_as_it_differs_from_what_runs)
{
    static const char FIRST[] = "{\"version\":1}";
    static const char CHANGED[] = "{\"version\":1,\"server\":{\"voiceWorkers\":9,\"vmc\":[{\"to\":\"localhost\"}]}}";
    static const char *const RELOADS[][2] = {
        {CHANGED, "server.voiceWorkers, server.vmc"}, {CHANGED, "server.voiceWorkers, server.vmc"}, {FIRST, ""}};
    Settings *first = settings_of(FIRST), *running = settings_retain(first);
    for (size_t i = 0; i < COUNT_OF(RELOADS); i++) {
        Settings *next = settings_of(RELOADS[i][0]);
        Text unapplied = {0};
        settings_succeed(next, running, &unapplied);
        assert_string_equal(text_string(&unapplied), RELOADS[i][1]);
        text_free(&unapplied);
        settings_free(running);
        running = next;
    }
    settings_free(running);
    settings_free(first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_needs_a_restart_is_named_for_as_long_as_it_differs_from_what_runs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
