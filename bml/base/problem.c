#include "bml/base/base.h"

#include <stdio.h>

bool problem_set(Problem *problem, int line, const char *format, ...)
{
    if (problem->found)
        return false;
    problem->found = true;
    problem->line = line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->message, sizeof problem->message, format, arguments);
    va_end(arguments);
    return false;
}

bool problem_unknown(Problem *problem, int line, const char *what, const Suggestion *suggestion)
{
    if (suggestion->best == NULL)
        return problem_set(problem, line, "unknown %s \"%.128s\"", what, suggestion->wanted);
    return problem_set(problem, line, "unknown %s \"%s\"; did you mean \"%s\"?", what, suggestion->wanted,
                       suggestion->best);
}
