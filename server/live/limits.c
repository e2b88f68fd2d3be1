/* When the runtime has no room for an input, and which scenes could give up theirs. */
#include "server/live/internal.h"

#include <math.h>
#include <string.h>

double live_scene_idle_since(const LiveScene *live)
{
    if (live->closed && live->users == 0)
        return -INFINITY;
    /* In this order: the scene thread sets `playing` before it counts an input as played. */
    if (live->users > 0 || live->unplayed_inputs > 0 || live->playing)
        return INFINITY;
    return fmax(live->last_left, live->last_played);
}

bool live_scene_is_default(const LiveScene *live)
{
    return strcmp(live->name, DEFAULT_NAME) == 0 && !live->closed;
}

bool runtime_has_memory(const Runtime *runtime, Problem *problem)
{
    return !runtime->short_of_memory ||
           problem_set(problem, 0, "the server is using over %zu bytes of memory (server.limits.memoryBytes)",
                       (size_t)runtime->memory_limit);
}

bool input_is_command(const RawInput *input, const char *const *types)
{
    if (input->length > MOST_BYTES_PARSED_AT_ONCE)
        return false;
    cJSON *command = json_parse(input->bytes, input->length, &(Problem){0});
    const char *type = cJSON_GetStringValue(json_member(command, "type"));
    bool matches = type != NULL && name_is_among(type, types);
    cJSON_Delete(command);
    return matches;
}

bool input_always_fits(const RawInput *input)
{
    return input_is_command(input, NAMES("interrupt", "remove", "close", "ping"));
}

bool input_has_markup(const RawInput *input)
{
    return input->length > 0 && memchr(input->bytes, '<', input->length) != NULL;
}

bool live_scene_has_room(LiveScene *live, const RawInput *input, Problem *problem)
{
    Runtime *runtime = live->runtime;
    int most_bytes = runtime->settings->limits.scene_input_bytes, most_solves = runtime->settings->limits.solve_queue;
    bool may_need_solver = input->length > MOST_BYTES_PARSED_AT_ONCE && input_has_markup(input);
    if (live->input_bytes > (size_t)most_bytes)
        problem_set(problem, 0, "over %d bytes of input are waiting for this scene (server.limits.sceneInputBytes)",
                    most_bytes);
    else if (may_need_solver && queue_length_of(&runtime->to_solve, &live->solving) >= (size_t)most_solves)
        problem_set(problem, 0, "%d large blocks of this scene are waiting to be solved (server.limits.solveQueue)",
                    most_solves);
    else
        runtime_has_memory(runtime, problem);
    return !problem->found || input_always_fits(input);
}
