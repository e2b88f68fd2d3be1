#include "tests/unit/check.h"

#include "bml/base/prefetch.h"

#include <stdalign.h>

enum { LINES = 1024 };
static alignas(CACHE_LINE) char memory[LINES * CACHE_LINE];

static void mark(const char *const *list, size_t count, size_t lines_each, bool *listed)
{
    for (size_t i = 0; i < count * lines_each; i++)
        listed[(size_t)(list[i / lines_each] - memory) / CACHE_LINE + i % lines_each] = true;
}

TEST(a_working_set_has_the_lines_of_what_was_added_and_no_others)
{
    Random random = {3};
    WorkingSet set;
    for (int round = 0; round < 200; round++) {
        bool added[LINES] = {0}, listed[LINES] = {0};
        working_set_begin(&set, NULL);
        for (int span = 0; span < 15; span++) {
            size_t bytes = random_next(&random) % 900, start = random_next(&random) % (sizeof memory - bytes);
            working_set_add(&set, memory + start, bytes);
            for (size_t at = start; at < start + bytes; at++)
                added[at / CACHE_LINE] = true;
        }
        mark(set.pages, set.page_count, 1, listed);
        mark(set.runs, set.run_count, LINES_IN_RUN, listed);
        mark(set.lines, set.line_count, 1, listed);
        assert_memory_equal(listed, added, sizeof added);
    }
}

TEST(a_full_working_set_leaves_the_rest_out)
{
    WorkingSet set;
    working_set_begin(&set, NULL);
    for (size_t start = 0; start < sizeof memory; start += 1024)
        working_set_add(&set, memory + start, 1024);
    for (int i = 0; i < MOST_PAGES; i++)
        working_set_add(&set, memory + (i % 2 == 0 ? 0 : sizeof memory - 1), 1);
    assert_int_equal(set.page_count, MOST_PAGES);
    assert_int_equal(set.run_count, MOST_RUNS);
    assert_int_equal(set.line_count, MOST_LINES);
    Prefetches left = prefetch_begin(&set);
    prefetch_rest(&left);
    assert_int_equal(left.bursts_left, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_working_set_has_the_lines_of_what_was_added_and_no_others),
                                       cmocka_unit_test(a_full_working_set_leaves_the_rest_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
