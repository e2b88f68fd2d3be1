/* JSON commands, one a line. */
#include "tests/fuzz/trial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    trial_play_script((const char *)data, size, '\n');
    return 0;
}
