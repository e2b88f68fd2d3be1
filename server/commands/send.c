#include "server/commands/client.h"

#include "server/system/system.h"

#include <stdlib.h>

int command_send(const Arguments *arguments)
{
    Destination destination;
    if (!read_destination(arguments, "/bml", "application/octet-stream", &destination))
        return EXIT_USAGE;
    InputScript script = {0};
    Problem problem = {0};
    for (size_t i = 0; i < arguments->operands.count && !problem.found; i++) {
        const char *path = arguments->operands.items[i];
        if (script_add_file(&script, path, 0, NULL, &problem) && script.recording.epoch != NULL)
            problem_set(&problem, 0, "a recording cannot be sent; `gestus render` replays it");
        if (problem.found)
            print_problem(stderr, path, &problem);
    }
    int status = problem.found ? EXIT_FAILURE : send_entries(&destination, &script);
    script_free(&script);
    return status;
}
