/* What surrounds each call from the host: the locale, and the error. */
#include "bml/gestus/embedded.h"

#include <assert.h>
#include <string.h>

static_assert(sizeof(GestusError){0}.message == PROBLEM_MESSAGE_SIZE, "gestus.h repeats it");

locale_t embedded_enter(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void embedded_leave(locale_t hosts)
{
    freelocale(uselocale(hosts));
}

void embedded_report(const Problem *problem, GestusError *error)
{
    if (error == NULL)
        return;
    *error = (GestusError){.line = problem->line, .column = problem->column};
    memcpy(error->message, problem->message, sizeof error->message);
}
