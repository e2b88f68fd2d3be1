#include "server/voice/sources.h"
#include "tests/unit/check.h"

TEST(an_upload_that_is_too_large_is_not_called_missing)
{
    JobTools tools = {.voices = voices_create(0)};
    Text upload = {0}, read = {0};
    text_put(&upload, "12345");
    const char *name = UPLOAD_PREFIX "1";
    Problem problem = {0};
    assert_true(uploads_add(voices_uploads(tools.voices), &(Upload){.name = name, .sound = &upload}, 1 << 20, NULL));
    assert_true(speech_file_read(&tools, name, 5, &read, &problem));
    assert_string_equal(read.bytes, "12345");
    text_clear(&read);
    assert_false(speech_file_read(&tools, name, 4, &read, &problem));
    assert_contains(problem.message, "larger than the limit of 4 bytes");
    text_free(&upload);
    text_free(&read);
    voices_free(tools.voices);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_upload_that_is_too_large_is_not_called_missing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
