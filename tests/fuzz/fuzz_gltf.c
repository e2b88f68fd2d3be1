/* The motion in a GLB, VRMA or glTF file. A glTF file may be followed by a NUL and the buffer that it names. */
#include "tests/fuzz/trial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ClipBytes file = {(const char *)data, size}, buffer = trial_split_buffer(&file);
    trial_import(file, buffer);
    return 0;
}
