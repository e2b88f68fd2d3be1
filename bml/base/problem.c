#include "bml/base/base.h"

#include <stdio.h>
#include <unicode/utf8.h>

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

bool problem_set_at(Problem *problem, const char *text, size_t offset, const char *opening, const char *cause)
{
    int line = 1, column = 1;
    for (size_t i = 0; i < offset; i++) {
        line += text[i] == '\n';
        column = text[i] == '\n' ? 1 : column + !U8_IS_TRAIL(text[i]);
    }
    if (!problem->found)
        problem->column = column;
    return problem_set(problem, line, "%sat column %d: %s", opening, column, cause);
}

bool problem_unknown(Problem *problem, int line, const char *what, const Suggestion *suggestion)
{
    if (suggestion->best == NULL)
        return problem_set(problem, line, "unknown %s \"%.128s\"", what, suggestion->wanted);
    return problem_set(problem, line, "unknown %s \"%s\"; did you mean \"%s\"?", what, suggestion->wanted,
                       suggestion->best);
}

bool problem_unknown_choice(Problem *problem, int line, const char *what, const char *wanted,
                            const char *const *choices)
{
    Suggestion suggestion = {.wanted = wanted};
    suggestion_offer_all(&suggestion, choices);
    if (suggestion.best != NULL)
        return problem_unknown(problem, line, what, &suggestion);
    Text all = {0};
    for (int i = 0; choices[i] != NULL; i++)
        text_printf(&all, "%s%s", i > 0 ? ", " : "", choices[i]);
    problem_set(problem, line, "unknown %s \"%.64s\"; expected one of: %s", what, wanted, text_string(&all));
    text_free(&all);
    return false;
}
