#include "tests/fuzz/trial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    trial_import((ClipBytes){(const char *)data, size}, (ClipBytes){0});
    return 0;
}
