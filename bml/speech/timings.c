/* Reads the timings that a client has for its audio, in the forms that speech services give them. */
#include "bml/speech/speech.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TIMINGS = 200000, AZURE_TICKS_PER_SECOND = 10000000 };

/* Times that do not fit the audio are told of later, so this bounds only nonsense. */
static const double LATEST = 1e7;

/* A phoneme that makes each viseme; "" is silence. */
static const char *const OCULUS[][2] = {{"sil", ""},  {"PP", "P"},  {"FF", "F"}, {"TH", "TH"}, {"DD", "D"},
                                        {"kk", "K"},  {"CH", "CH"}, {"SS", "S"}, {"nn", "N"},  {"RR", "R"},
                                        {"aa", "AA"}, {"E", "EH"},  {"I", "IH"}, {"O", "AO"},  {"U", "UW"},
                                        {"ih", "IH"}, {"oh", "AO"}, {"ou", "UW"}};
static const char *const AZURE[] = {"",   "AH", "AA", "AO", "EH", "ER", "IY", "UW", "OW", "AW", "OY",
                                    "AY", "HH", "R",  "L",  "S",  "SH", "DH", "F",  "D",  "K",  "P"};

static const char *const POLLY[][2] = {{"sil", ""}, {"p", "P"},  {"B", "B"},  {"t", "T"},  {"S", "SH"},
                                       {"T", "TH"}, {"f", "F"},  {"k", "K"},  {"i", "IY"}, {"r", "R"},
                                       {"s", "S"},  {"u", "UW"}, {"@", "AH"}, {"a", "AA"}, {"e", "EY"},
                                       {"E", "EH"}, {"o", "OW"}, {"O", "AO"}, {"l", "L"},  {"J", "CH"}};

/* Each service's SDKs spell a member in their own ways, and Azure's for JavaScript puts "priv" before it. */
static JsonAt member(const JsonAt *at, const char *key)
{
    for (const cJSON *item = cJSON_IsObject(at->value) ? at->value->child : NULL; item != NULL; item = item->next)
        if (!cJSON_IsNull(item) && name_matches(item->string + (strncmp(item->string, "priv", 4) == 0 ? 4 : 0), key))
            return json_child(at, item->string);
    return (JsonAt){.parent = at, .key = key, .problem = at->problem};
}

static bool has(const JsonAt *at, const char *key)
{
    return member(at, key).value != NULL;
}

static const char *string_in(const JsonAt *item, const char *key)
{
    const char *value = cJSON_GetStringValue(member(item, key).value);
    return value != NULL ? value : "";
}

static const char *read_either(const JsonAt *item, const char *key, const char *other)
{
    const char *value = "";
    JsonAt found = member(item, has(item, key) ? key : other);
    if (found.value == NULL)
        json_fail(item, "\"%s\" is missing", key);
    json_string(&found, NULL, &value);
    return value;
}

/* Leaves `seconds` alone if it is absent. */
static bool read_time(const JsonAt *item, const char *key, double per_second, float *seconds)
{
    JsonAt time = member(item, key);
    double value = 0;
    if (time.value != NULL && json_double(&time, NULL, -LATEST * per_second, LATEST * per_second, &value))
        *seconds = (float)(value / per_second);
    return time.value != NULL;
}

/* Its "start" and "end" count bytes of the text. */
static bool is_speech_mark(const JsonAt *item)
{
    return has(item, "time") && has(item, "type") && has(item, "value");
}

static bool is_viseme(const JsonAt *item)
{
    return has(item, "visemeId") || has(item, "viseme") || strcmp(string_in(item, "type"), "viseme") == 0;
}

/* Azure and Polly time sentences and bookmarks in the same list as words. */
static bool is_word(const JsonAt *item)
{
    return is_speech_mark(item) ? strcmp(string_in(item, "type"), "word") == 0
                                : !is_viseme(item) && strstr(string_in(item, "boundaryType"), "Sentence") == NULL;
}

static void read_span(const JsonAt *item, float *start, float *end)
{
    *end = NAN;
    if (is_speech_mark(item)) {
        read_time(item, "time", 1000, start);
    } else if (read_time(item, "audioOffset", AZURE_TICKS_PER_SECOND, start)) {
        if (!read_time(item, "end", 1, end) && read_time(item, "duration", AZURE_TICKS_PER_SECOND, end))
            *end += *start;
    } else {
        if (!read_time(item, "startTime", 1, start) && !read_time(item, "start", 1, start))
            json_fail(item, "\"start\" is missing");
        read_time(item, has(item, "endTime") ? "endTime" : "end", 1, end);
    }
}

static void *room_for(Arena *arena, const JsonAt *list, size_t size)
{
    return arena_alloc(arena, json_array(list, 0, MOST_TIMINGS) ? (size_t)cJSON_GetArraySize(list->value) + 1 : 1,
                       size);
}

static void read_pieces(Arena *arena, const JsonAt *list, const char *alias, Timings *timings)
{
    TimedText *pieces = room_for(arena, list, sizeof *pieces);
    timings->pieces = pieces;
    JSON_EACH (item, list) {
        if (!json_object(&item, NULL) || !is_word(&item))
            continue;
        TimedText *piece = &pieces[timings->piece_count++];
        piece->text = arena_string(arena, read_either(&item, "text", is_speech_mark(&item) ? "value" : alias));
        read_span(&item, &piece->start, &piece->end);
        piece->is_open = isnan(piece->end);
        if (piece > pieces && isnan(piece[-1].end))
            piece[-1].end = piece->start;
    }
}

/* Three arrays side by side: the characters, their starts, and their ends or lengths. */
static void read_columns(Arena *arena, const JsonAt *at, Timings *timings)
{
    static const char *const FORMS[][3] = {
        {"characters", "character_start_times_seconds", "character_end_times_seconds"},
        {"chars", "charStartTimesMs", "charDurationsMs"}};
    bool by_milliseconds = json_object(at, NULL) && has(at, "chars");
    JsonAt columns[3];
    for (int i = 0; i < 3; i++) {
        columns[i] = member(at, FORMS[by_milliseconds][i]);
        if (columns[i].value == NULL)
            json_fail(at, "\"%s\" is missing", FORMS[by_milliseconds][i]);
    }
    TimedText *pieces = room_for(arena, &columns[0], sizeof *pieces);
    int count = cJSON_GetArraySize(columns[0].value);
    if (!json_array(&columns[1], count, count) || !json_array(&columns[2], count, count))
        return;
    timings->pieces = pieces;
    JsonAt start = json_first(&columns[1]), end = json_first(&columns[2]);
    JSON_EACH (item, &columns[0]) {
        TimedText piece = {.text = ""};
        json_string(&item, NULL, &piece.text);
        json_float(&start, NULL, (float)-LATEST, (float)LATEST, &piece.start);
        json_float(&end, NULL, (float)-LATEST, (float)LATEST, &piece.end);
        if (by_milliseconds)
            piece = (TimedText){piece.text, piece.start / 1000, (piece.start + piece.end) / 1000, false};
        piece.text = arena_string(arena, piece.text);
        pieces[timings->piece_count++] = piece;
        json_advance(&start);
        json_advance(&end);
    }
}

static const char *read_viseme(const JsonAt *item)
{
    int id = 0;
    JsonAt number = member(item, has(item, "visemeId") ? "visemeId" : "id");
    if (number.value != NULL)
        return json_int(&number, NULL, 0, COUNT_OF(AZURE) - 1, &id) ? AZURE[id] : "";
    if (is_speech_mark(item)) {
        for (size_t i = 0; i < COUNT_OF(POLLY); i++)
            if (strcmp(string_in(item, "value"), POLLY[i][0]) == 0)
                return POLLY[i][1];
        json_fail(item, "\"%.16s\" is none of Polly's visemes", string_in(item, "value"));
        return "";
    }
    Suggestion suggestion = {.wanted = read_either(item, "name", "viseme")};
    suggestion.wanted += strncmp(suggestion.wanted, "viseme_", 7) == 0 ? 7 : 0;
    for (size_t i = 0; i < COUNT_OF(OCULUS); i++) {
        if (name_matches(suggestion.wanted, OCULUS[i][0]))
            return OCULUS[i][1];
        suggestion_offer(&suggestion, OCULUS[i][0]);
    }
    json_fail_unknown(item, "Oculus viseme", &suggestion);
    return "";
}

/* So are spaces, punctuation and bare stress marks, which some voices time as they do phonemes. */
static bool is_silence(const char *name)
{
    return name_matches(name, "sil") || name_matches(name, "sp") || name_matches(name, "spn") ||
           name_matches(name, "pau") || strcmp(name, "ˈ") == 0 || strcmp(name, "ˌ") == 0 || strcmp(name, "ː") == 0 ||
           name[strspn(name, " _^$.,;:!?-'\"")] == '\0';
}

static bool name_in_capitals(Phoneme *phoneme, const char *name)
{
    char capitals[sizeof phoneme->name] = "";
    for (size_t i = 0; name[i] != '\0' && i + 1 < sizeof capitals; i++)
        capitals[i] = (char)toupper((unsigned char)name[i]);
    return isupper((unsigned char)capitals[0]) && phoneme_set_name(phoneme, capitals);
}

/* ARPAbet may be in lower case, where single letters could be IPA too: the list as a whole tells which it is. */
static bool is_arpabet(const JsonAt *list)
{
    bool telling = false;
    JSON_EACH (item, list) {
        const char *name = json_object(&item, NULL) ? read_either(&item, "name", "phoneme") : "";
        if (!is_silence(name) && !name_in_capitals(&(Phoneme){0}, name))
            return false;
        telling = telling || (!is_silence(name) && name[1] != '\0');
    }
    return telling;
}

typedef enum { ALL_PHONEMES, ALL_VISEMES, SOME_VISEMES } Listing;

static void read_phonemes(Arena *arena, const JsonAt *list, Listing listing, Timings *timings)
{
    bool visemes = listing != ALL_PHONEMES;
    Phoneme *phonemes = room_for(arena, list, sizeof *phonemes);
    bool arpabet = !visemes && is_arpabet(list), any_stress = false;
    size_t count = 0;
    JSON_EACH (item, list) {
        Phoneme phoneme = {0};
        if (!json_object(&item, NULL) || (listing == SOME_VISEMES && !is_viseme(&item)))
            continue;
        const char *name = visemes ? read_viseme(&item) : read_either(&item, "name", "phoneme");
        read_span(&item, &phoneme.start, &phoneme.end);
        if (count > 0 && isnan(phonemes[count - 1].end))
            phonemes[count - 1].end = phoneme.start;
        if (is_silence(name) && count == 0 && !timings->opens_silent) {
            timings->opens_silent = true;
            timings->silence = phoneme.start;
        }
        if (is_silence(name))
            continue;
        if (!(arpabet ? name_in_capitals(&phoneme, name) : phoneme_set_name(&phoneme, name)))
            json_fail(&item, "\"%.16s\" is neither ARPAbet nor IPA", name);
        any_stress = any_stress || phoneme.stressed;
        phonemes[count++] = phoneme;
    }
    for (size_t i = 0; i < count && !any_stress; i++)
        phonemes[i].stressed = phoneme_is_vowel(&phonemes[i]);
    timings->phonemes = phonemes;
    timings->phoneme_count = count;
}

static void read_members(Arena *arena, const JsonAt *at, Timings *timings)
{
    JsonAt characters = member(at, "characters"), words = member(at, has(at, "words") ? "words" : "timestamps");
    JsonAt alignment = member(at, has(at, "alignment") ? "alignment" : "normalizedAlignment");
    JsonAt phonemes = member(at, "phonemes"), visemes = member(at, "visemes");
    if (alignment.value != NULL)
        read_columns(arena, &alignment, timings);
    else if (has(at, "character_start_times_seconds") || has(at, "chars"))
        read_columns(arena, at, timings);
    else if (characters.value != NULL)
        read_pieces(arena, &characters, "character", timings);
    timings->by_character = timings->piece_count > 0;
    if (!timings->by_character && words.value != NULL)
        read_pieces(arena, &words, "word", timings);
    if (phonemes.value != NULL)
        read_phonemes(arena, &phonemes, ALL_PHONEMES, timings);
    if (timings->phoneme_count == 0 && visemes.value != NULL)
        read_phonemes(arena, &visemes, ALL_VISEMES, timings);
}

static void read_events(Arena *arena, const JsonAt *list, Timings *timings)
{
    read_pieces(arena, list, "word", timings);
    read_phonemes(arena, list, SOME_VISEMES, timings);
}

bool timings_read(Arena *arena, const JsonAt *at, Timings *timings)
{
    *timings = (Timings){0};
    if (cJSON_IsArray(at->value)) {
        read_events(arena, at, timings);
    } else if (is_speech_mark(at) || has(at, "audioOffset")) {
        cJSON *alone = cJSON_CreateArray();
        cJSON_AddItemReferenceToArray(alone, (cJSON *)at->value);
        JsonAt list = *at;
        list.value = alone;
        read_events(arena, &list, timings);
        cJSON_Delete(alone);
    } else if (json_object(at, NULL)) {
        read_members(arena, at, timings);
    }
    return !at->problem->found;
}

/* As a list; NULL unless each line is JSON. */
static cJSON *parse_lines(const char *bytes, size_t length)
{
    cJSON *list = cJSON_CreateArray();
    Problem problem = {0};
    for (const char *line = bytes, *end; line < bytes + length && !problem.found; line = end + 1) {
        end = memchr(line, '\n', (size_t)(bytes + length - line));
        end = end != NULL ? end : bytes + length;
        while (line < end && isspace((unsigned char)*line))
            line++;
        if (line < end)
            cJSON_AddItemToArray(list, json_parse(line, (size_t)(end - line), &problem));
    }
    if (!problem.found && list->child != NULL)
        return list;
    cJSON_Delete(list);
    return NULL;
}

bool timings_parse(Arena *arena, const char *bytes, size_t length, Timings *timings, Problem *problem)
{
    Problem whole = {0};
    cJSON *document = json_parse(bytes, length, &whole);
    document = document != NULL ? document : parse_lines(bytes, length);
    JsonAt root = json_root(document, problem);
    if (document == NULL && !problem->found)
        *problem = whole;
    else if (timings_read(arena, &root, timings) && timings->piece_count + timings->phoneme_count == 0)
        problem_set(problem, 0, "the timings have no characters, words, phonemes or visemes");
    cJSON_Delete(document);
    return !problem->found;
}

Timings timings_copy(Arena *arena, const Timings *timings)
{
    Timings copy = *timings;
    TimedText *pieces = arena_copy(arena, timings->pieces, timings->piece_count, sizeof *pieces);
    for (size_t i = 0; i < timings->piece_count; i++)
        pieces[i].text = arena_string(arena, pieces[i].text);
    copy.pieces = pieces;
    copy.phonemes = arena_copy(arena, timings->phonemes, timings->phoneme_count, sizeof(Phoneme));
    return copy;
}

const char *timings_text(Arena *arena, const Timings *timings)
{
    Text text = {0};
    bool space_due = false;
    for (size_t i = 0; i < timings->piece_count; i++) {
        /* Azure and Kokoro time a stop as a word of its own. */
        const char *piece = timings->pieces[i].text;
        space_due = space_due && (timings->by_character || piece[strspn(piece, ".,;:!?")] != '\0');
        for (const char *at = piece; *at != '\0'; at++) {
            bool is_space = (unsigned char)*at <= ' ';
            if (!is_space && space_due && text.length > 0)
                text_put(&text, " ");
            if (!is_space)
                text_append(&text, at, 1);
            space_due = is_space;
        }
        space_due = space_due || !timings->by_character;
    }
    const char *spelt = arena_string(arena, text_string(&text));
    text_free(&text);
    return spelt;
}
