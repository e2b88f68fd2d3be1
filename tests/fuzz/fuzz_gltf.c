/* A GLB, VRMA or glTF file. A glTF file may be followed by a NUL and the buffer that it names, since hardly any change
 * to the JSON inside a GLB leaves its lengths right. */
#include "tests/fuzz/trial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ClipBytes file = {(const char *)data, size}, buffer = {0};
    const char *gap = size > 0 && data[0] == '{' ? memchr(data, '\0', size) : NULL;
    if (gap != NULL) {
        file.length = (size_t)(gap - file.bytes);
        buffer = (ClipBytes){gap + 1, size - file.length - 1};
    }
    trial_import(file, buffer);
    return 0;
}
