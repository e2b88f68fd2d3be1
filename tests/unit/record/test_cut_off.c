#include "server/record/record.h"

#include "server/system/system.h"
#include "tests/unit/check.h"

#include <sys/mman.h>
#include <unistd.h>

/* How many entries the file gives; -1, with the problem set, if it does not open. */
static int count_entries(int file, Problem *problem)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    InputScript script = {0};
    bool opened = script_add_file(&script, path, 0, "default", problem);
    int count = opened && script.recording.epoch != NULL ? (int)script.entries.count : -1;
    script_free(&script);
    return count;
}

/* A power cut may also leave zeroes where the last bytes should be. */
TEST(a_recording_cut_at_any_byte_gives_every_whole_line)
{
    Text whole = {0};
    assert_true(file_read("tests/e2e/recordings/version-1.jsonl", 1 << 20, &whole, &(Problem){0}));
    const char *scene = strstr(whole.bytes, "\"epoch\":");
    size_t named = strlen("{\"type\":\"recording\""), begun = (size_t)(strchr(scene, '\n') - whole.bytes);
    int file = memfd_create("cut", 0), expected = 0;
    const char *line = whole.bytes;
    for (size_t length = 1; length <= whole.length; length++) {
        assert_int_equal(pwrite(file, &whole.bytes[length - 1], 1, (off_t)length - 1), 1);
        bool ends_line = whole.bytes[length] == '\n';
        if (ends_line) {
            bool is_entry =
                strncmp(line, "{\"type\":\"input\"", 15) == 0 || strncmp(line, "{\"type\":\"job\"", 13) == 0;
            expected += is_entry && strncmp(strstr(line, "\"epoch\":"), scene, strcspn(scene, ",")) == 0;
            line = &whole.bytes[length + 1];
        }
        Problem problem = {0};
        int count = count_entries(file, &problem);
        if (length < begun) {
            assert_that(length < named || strstr(problem.message, "the recording") != NULL, "at byte %zu: %s", length,
                        problem.message);
            continue;
        }
        assert_that(count == expected, "%d entries, not %d, at byte %zu: %s", count, expected, length, problem.message);
        assert_int_equal(ftruncate(file, (off_t)length + 100), 0);
        assert_that(count_entries(file, &problem) >= expected - ends_line, "zeroes at %zu: %s", length,
                    problem.message);
        assert_int_equal(ftruncate(file, (off_t)length), 0);
    }
    assert_int_equal(expected, 8);
    close(file);
    text_free(&whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_recording_cut_at_any_byte_gives_every_whole_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
