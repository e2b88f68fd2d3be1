#include "bml/base/base.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 16, FIRST_CHUNK = 2048, LARGEST_CHUNK = 256 * 1024 };

typedef struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t used, size;
    alignas(ALIGNMENT) char bytes[];
} ArenaChunk;

static void *checked(void *memory)
{
    if (memory == NULL)
        abort();
    return memory;
}

/* At least 1, since an empty allocation may be NULL. */
static size_t bytes_for(size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
        abort();
    return total > 0 ? total : 1;
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(1, bytes_for(count, size)));
}

void *memory_resize(void *items, size_t count, size_t size)
{
    return checked(realloc(items, bytes_for(count, size)));
}

char *memory_copy_string(const char *string)
{
    return checked(strdup(string));
}

void *memory_grow(void *items, size_t count, size_t *capacity, size_t size)
{
    if (items != NULL && count < *capacity)
        return items;
    *capacity = count < 4 ? 8 : 2 * count;
    return memory_resize(items, *capacity, size);
}

static void *arena_take(Arena *arena, size_t bytes)
{
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    ArenaChunk *chunk = arena->chunk;
    if (chunk == NULL || chunk->size - chunk->used < bytes) {
        size_t size = chunk == NULL ? FIRST_CHUNK : 2 * chunk->size;
        if (size > LARGEST_CHUNK)
            size = LARGEST_CHUNK;
        if (size < bytes)
            size = bytes;
        chunk = checked(malloc(sizeof *chunk + size));
        *chunk = (ArenaChunk){.previous = arena->chunk, .size = size};
        arena->chunk = chunk;
    }
    chunk->used += bytes;
    return chunk->bytes + chunk->used - bytes;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    size_t bytes = bytes_for(count, size);
    return memset(arena_take(arena, bytes), 0, bytes);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_take(arena, bytes_for(count, size));
    if (count > 0)
        memcpy(copy, items, count * size);
    return copy;
}

char *arena_substring(Arena *arena, const char *string, size_t length)
{
    char *copy = arena_take(arena, length + 1);
    memcpy(copy, string, length);
    copy[length] = '\0';
    return copy;
}

char *arena_string(Arena *arena, const char *string)
{
    return arena_substring(arena, string, strlen(string));
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *string = arena_take(arena, size);
    vsnprintf(string, size, format, arguments);
    return string;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return string;
}

static void free_chunks(ArenaChunk *chunk)
{
    while (chunk != NULL) {
        ArenaChunk *previous = chunk->previous;
        free(chunk);
        chunk = previous;
    }
}

void arena_reset(Arena *arena)
{
    if (arena->chunk == NULL)
        return;
    free_chunks(arena->chunk->previous);
    arena->chunk->previous = NULL;
    arena->chunk->used = 0;
}

void arena_free(Arena *arena)
{
    ArenaChunk *chunk = arena->chunk;
    arena->chunk = NULL; /* The arena may itself live in one of its chunks. */
    free_chunks(chunk);
}
