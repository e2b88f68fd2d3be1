/* BML documents, with a form feed between one and the next, and SmartBody's timing files. */
#include "tests/fuzz/trial.h"

#include "bml/parse/parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    trial_play_script((const char *)data, size, '\f');
    Arena arena = {0};
    Problem problem = {0};
    if (!parse_timing_file(&arena, (const char *)data, size, &(TimingFile){0}, &problem))
        trial_check_refusal(&problem);
    arena_free(&arena);
    return 0;
}
