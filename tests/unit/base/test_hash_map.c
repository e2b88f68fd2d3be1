#include "tests/unit/check.h"

#include "bml/base/hash_map.h"

#include <stdio.h>

TEST(names_are_found_through_any_adding_and_removing)
{
    enum { NAMES = 200 };
    static char names[NAMES][16];
    bool present[NAMES] = {0};
    for (int i = 0; i < NAMES; i++)
        snprintf(names[i], sizeof names[i], "n%d", i);
    HashMap map = {0};
    Random random = {5};
    for (int round = 0; round < 2000; round++) {
        for (int i = 0; i < NAMES; i++)
            assert_ptr_equal(hash_map_find(&map, names[i]), present[i] ? &present[i] : NULL);
        size_t i = random_next(&random) % NAMES;
        if (present[i])
            hash_map_remove(&map, names[i]);
        else
            hash_map_add(&map, names[i], &present[i]);
        present[i] = !present[i];
    }
    hash_map_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_are_found_through_any_adding_and_removing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
