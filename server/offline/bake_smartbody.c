#include "server/offline/bake_smartbody.h"

#include "bml/parse/parse.h"
#include "server/system/system.h"
#include "server/voice/job.h"

#include <string.h>

bool smartbody_has_timings(const char *path)
{
    Text file = {0};
    Problem ignored = {0};
    bool has = path_has_extension(path, ".bml") && file_read(path, MOST_TIMING_BYTES, &file, &ignored) &&
               strstr(file.bytes, "<lips") != NULL;
    text_free(&file);
    return has;
}

bool smartbody_timings_are_whole(const char *path, Problem *problem)
{
    Arena arena = {0};
    Text file = {0};
    TimingFile timings;
    bool whole = file_read(path, MOST_TIMING_BYTES, &file, problem) &&
                 parse_timing_file(&arena, file.bytes, file.length, &timings, problem);
    text_free(&file);
    arena_free(&arena);
    return whole;
}
