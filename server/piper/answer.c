/* The socket to gestus, and failures, which are answers too. */
#include "worker.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

void put(const void *bytes, size_t size)
{
    if (size > 0 && send(STDIN_FILENO, bytes, size, MSG_NOSIGNAL) != (ssize_t)size)
        _exit(EXIT_SUCCESS);
}

void *take(size_t count, size_t size)
{
    void *items = allocate(count + 1, size);
    if (count > 0 && recv(STDIN_FILENO, items, count * size, MSG_WAITALL) != (ssize_t)(count * size))
        _exit(EXIT_SUCCESS);
    return items;
}

void fail(const char *format, ...)
{
    PiperAnswer answer = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(answer.failure, sizeof answer.failure, format, arguments);
    va_end(arguments);
    put(&answer, sizeof answer);
    _exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size)
{
    void *items = calloc(count > 0 ? count : 1, size);
    if (items == NULL)
        fail("there is no memory left");
    return items;
}
