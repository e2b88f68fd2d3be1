/* Memory, text, randomness, errors and JSON reading, shared by every part of the engine. */
#ifndef GESTUS_BASE_H
#define GESTUS_BASE_H

#include <cjson/cJSON.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A list of strings that ends in NULL. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

enum { TICKS_PER_SECOND = 60 };

/* ---- Memory. Every input is limited in size, so running out is fatal: these never return NULL. ---- */

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_copy_string(const char *string) __attribute__((returns_nonnull));

/* Makes room for one more item in an array of `count`, and returns the array, which may have moved. */
void *memory_grow(void *items, size_t count, size_t *capacity, size_t size) __attribute__((returns_nonnull));

/* A growing array. Zeroed is empty; free `items` when done. */
#define LIST(Type)                                                                                                     \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

/* Appends an item, and yields it for the caller to assign. */
#define LIST_ADD(list)                                                                                                 \
    (*((list).items = memory_grow((list).items, (list).count, &(list).capacity, sizeof *(list).items),                 \
       &(list).items[(list).count++]))

/* Many small allocations that are freed together. Zeroed is empty. */
typedef struct {
    struct ArenaChunk *chunk;
} Arena;

/* Zeroed, and aligned to 16 bytes. */
void *arena_alloc(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_string(Arena *arena, const char *string) __attribute__((returns_nonnull));
char *arena_substring(Arena *arena, const char *string, size_t length) __attribute__((returns_nonnull));
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3) __attribute__((returns_nonnull));
char *arena_vprintf(Arena *arena, const char *format, va_list arguments) __attribute__((returns_nonnull));

/* Forgets every allocation, but keeps a chunk for the next ones. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

/* ---- Text. A growing byte buffer that stays NUL-terminated. Zeroed is empty, with `bytes` NULL. ---- */

typedef struct {
    char *bytes;
    size_t length, capacity;
} Text;

void text_append(Text *text, const void *bytes, size_t length);
void text_put(Text *text, const char *string);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);

/* With at most `decimals` (0 to 9) decimals and no trailing zeros; `null` if not finite. */
void text_number(Text *text, double value, int decimals);

/* A quoted JSON string, and XML text that is also safe in an attribute. Invalid UTF-8 becomes U+FFFD. */
void text_json_string(Text *text, const char *string);
void text_xml_escaped(Text *text, const char *string);

/* More JSON: an array of numbers; a whole value, on one line; and `,"key":"value"`, unless `value` is NULL. */
void text_json_numbers(Text *text, const float *numbers, int count, int decimals);
void text_json_value(Text *text, const cJSON *value);
void text_json_member(Text *text, const char *key, const char *value);

/* Never NULL. */
const char *text_string(const Text *text);
void text_clear(Text *text);
void text_free(Text *text);

/* The length of the valid UTF-8 sequence at `bytes`, whose value goes to `code`; both are 0 if there is none. */
size_t utf8_decode(const char *bytes, size_t available, uint32_t *code);

/* That of the byte order mark at the start of `bytes`, or 0. */
size_t utf8_bom_length(const char *bytes, size_t length);
bool string_starts_with(const char *string, const char *start);

/* Valid, and with no control character. */
bool utf8_is_printable(const char *string);

/* ---- Names ---- */

/* Whether it is exactly one of the NULL-terminated `names`; and which, or -1. */
bool name_is_among(const char *name, const char *const *names);
int name_index(const char *const *names, const char *name);

/* Equal apart from ASCII case and the separators `_`, `-` and space: RAISE_BROWS matches raiseBrows. */
bool name_matches(const char *a, const char *b);

/* Finds the known name nearest to a misspelt one: set `wanted`, offer each known name, then read `best`. */
typedef struct {
    const char *wanted;
    const char *best; /* NULL while nothing offered is near enough */
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *known);
void suggestion_offer_all(Suggestion *suggestion, const char *const *known); /* NULL-terminated */

/* ---- Problems: bad input, told so that its author can fix it. Zeroed is no problem. ---- */

enum { PROBLEM_MESSAGE_SIZE = 400 };

typedef struct {
    bool found;
    int line, column; /* from 1; 0 if unknown */
    char message[PROBLEM_MESSAGE_SIZE];
} Problem;

/* The first problem stays, and later ones are ignored. These return false, for `return problem_set(...)`. */
bool problem_set(Problem *problem, int line, const char *format, ...) PRINTF_LIKE(3, 4);

/* Reads: unknown <what> "<wanted>"; did you mean "<best>"? */
bool problem_unknown(Problem *problem, int line, const char *what, const Suggestion *suggestion);

/* The same, but if none of the NULL-terminated `choices` is near, it lists them. */
bool problem_unknown_choice(Problem *problem, int line, const char *what, const char *wanted,
                            const char *const *choices);

/* At the line and column of a byte of the text. Reads: <opening>at column 7: <cause> */
bool problem_set_at(Problem *problem, const char *text, size_t offset, const char *opening, const char *cause);

/* For a reader that has refused `bytes`: if they are a file of another kind, such as FBX or JSON in UTF-16, the problem
 * is replaced by one that names the kind and says what to do. */
bool problem_name_file_kind(Problem *problem, const char *bytes, size_t length);

/* ---- Randomness. Each user has a stream of its own, so that adding a nod changes no blink. ---- */

typedef struct {
    uint64_t state;
} Random;

/* The seed of the stream called `name` under `seed`. */
uint64_t random_derive(uint64_t seed, const char *name);
uint64_t random_next(Random *random);

/* Uniform in [low, high). */
float random_range(Random *random, float low, float high);

/* Perlin noise along one axis: smooth, about -1 to 1, with one feature a unit of `at`, and never repeating. */
float random_noise(uint64_t seed, double at);

/* ---- JSON. Readers leave `out` alone when the key is absent, and name the full path of whatever is wrong. ---- */

/* Refuses trailing junk, repeated keys, invalid UTF-8, NUL and deep nesting. Free the result with cJSON_Delete. */
cJSON *json_parse(const char *bytes, size_t length, Problem *problem);

/* Lays `patch` over the object `target`: objects merge, null removes a key, anything else replaces. */
void json_merge(cJSON *target, const cJSON *patch);

/* The same, where `target` is itself a patch for `base`. Below the top level, a null that finds nothing to remove in
 * `target` is kept there if `base` has its key. */
void json_merge_patches(cJSON *target, const cJSON *patch, const cJSON *base);

/* Itself and all that it holds, at any depth; 0 for NULL. */
size_t json_count_values(const cJSON *value);

/* A place in a document. `value` is NULL where there is nothing. It borrows its parent. */
typedef struct JsonAt {
    const cJSON *value;
    const struct JsonAt *parent;
    const char *key; /* NULL for the root, and for an item of an array */
    Problem *problem;
    const struct Setting *setting; /* its row, in a config (see setting.h); or NULL */
} JsonAt;

/* NULL if there is none, or if `object` is no object. */
const cJSON *json_member(const cJSON *object, const char *key);

JsonAt json_root(const cJSON *value, Problem *problem);
JsonAt json_child(const JsonAt *at, const char *key);

/* Visits the members of an object or the items of an array; does nothing if there is no value. */
#define JSON_EACH(item, at)                                                                                            \
    for (JsonAt item = json_first(at); (item).value != NULL && !(item).problem->found; json_advance(&(item)))
JsonAt json_first(const JsonAt *at);
void json_advance(JsonAt *item);

/* Sets the problem to "<path>: <message>", and returns false. */
bool json_fail(const JsonAt *at, const char *format, ...) PRINTF_LIKE(2, 3);
bool json_fail_unknown(const JsonAt *at, const char *what, const Suggestion *suggestion);

/* Each of these returns false once there is any problem, so a run of calls needs one check at its end. */

/* Absent, or an object whose keys are all in the NULL-terminated `known`; any keys if `known` is NULL. */
bool json_object(const JsonAt *at, const char *const *known);
bool json_array(const JsonAt *at, int fewest, int most);
bool json_require(const JsonAt *at, const char *key);

/* With a NULL `key`, these read the value at `at` itself. */
bool json_float(const JsonAt *at, const char *key, float low, float high, float *out);
bool json_double(const JsonAt *at, const char *key, double low, double high, double *out);
bool json_int(const JsonAt *at, const char *key, int low, int high, int *out);
bool json_bool(const JsonAt *at, const char *key, bool *out);
bool json_floats(const JsonAt *at, const char *key, int count, float low, float high, float *out);

/* The string belongs to the document. */
bool json_string(const JsonAt *at, const char *key, const char **out);

/* The index in the NULL-terminated `choices`. */
bool json_choice(const JsonAt *at, const char *key, const char *const *choices, int *out);

#endif
