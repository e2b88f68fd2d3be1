/* Reads the timings that a client has for its audio, in the forms that speech services give them. */
#include "bml/speech/lips/track.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TIMINGS = 200000, AZURE_TICKS_PER_SECOND = 10000000 };

/* Times that do not fit the audio are told of later, so this bounds only nonsense. */
static const double LATEST = 1e7;

const char *const TIMING_KEYS[] = {"characters", "words", "phonemes", "visemes", "alignment", NULL};

/* A phoneme that makes each viseme; "" is silence. */
static const char *const OCULUS[][2] = {{"sil", ""},  {"PP", "P"},  {"FF", "F"}, {"TH", "TH"}, {"DD", "D"},
                                        {"kk", "K"},  {"CH", "CH"}, {"SS", "S"}, {"nn", "N"},  {"RR", "R"},
                                        {"aa", "AA"}, {"E", "EH"},  {"I", "IH"}, {"O", "AO"},  {"U", "UW"},
                                        {"ih", "IH"}, {"oh", "AO"}, {"ou", "UW"}};
static const char *const AZURE[] = {"",   "AH", "AA", "AO", "EH", "ER", "IY", "UW", "OW", "AW", "OY",
                                    "AY", "HH", "R",  "L",  "S",  "SH", "DH", "F",  "D",  "K",  "P"};

static bool has(const JsonAt *at, const char *key)
{
    return json_child(at, key).value != NULL;
}

static const char *read_either(const JsonAt *item, const char *key, const char *other)
{
    const char *value = "";
    if (!has(item, other))
        json_require(item, key);
    json_string(item, has(item, key) ? key : other, &value);
    return value;
}

static void read_span(const JsonAt *item, float *start, float *end)
{
    double ticks = 0;
    *end = NAN;
    if (has(item, "audioOffset") && json_double(item, "audioOffset", 0, LATEST * AZURE_TICKS_PER_SECOND, &ticks))
        *start = (float)(ticks / AZURE_TICKS_PER_SECOND);
    else if (json_require(item, "start"))
        json_float(item, "start", (float)-LATEST, (float)LATEST, start);
    json_float(item, "end", (float)-LATEST, (float)LATEST, end);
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
        TimedText *piece = &pieces[timings->piece_count++];
        json_object(&item, NULL);
        piece->text = arena_string(arena, read_either(&item, "text", alias));
        read_span(&item, &piece->start, &piece->end);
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
        json_require(at, FORMS[by_milliseconds][i]);
        columns[i] = json_child(at, FORMS[by_milliseconds][i]);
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
            piece = (TimedText){piece.text, piece.start / 1000, (piece.start + piece.end) / 1000};
        piece.text = arena_string(arena, piece.text);
        pieces[timings->piece_count++] = piece;
        json_advance(&start);
        json_advance(&end);
    }
}

static const char *read_viseme(const JsonAt *item)
{
    int id = 0;
    if (has(item, "id") || has(item, "visemeId"))
        return json_int(item, has(item, "id") ? "id" : "visemeId", 0, COUNT_OF(AZURE) - 1, &id) ? AZURE[id] : "";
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

static void read_phonemes(Arena *arena, const JsonAt *list, bool visemes, Timings *timings)
{
    Phoneme *phonemes = room_for(arena, list, sizeof *phonemes);
    bool arpabet = !visemes && is_arpabet(list), any_stress = false;
    size_t count = 0;
    JSON_EACH (item, list) {
        Phoneme phoneme = {0};
        json_object(&item, NULL);
        const char *name = visemes ? read_viseme(&item) : read_either(&item, "name", "phoneme");
        read_span(&item, &phoneme.start, &phoneme.end);
        if (count > 0 && isnan(phonemes[count - 1].end))
            phonemes[count - 1].end = phoneme.start;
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

bool timings_read(Arena *arena, const JsonAt *at, Timings *timings)
{
    *timings = (Timings){0};
    JsonAt characters = json_child(at, "characters"), words = json_child(at, "words");
    JsonAt alignment = json_child(at, "alignment"), phonemes = json_child(at, "phonemes");
    JsonAt visemes = json_child(at, "visemes");
    if (alignment.value != NULL && !cJSON_IsNull(alignment.value))
        read_columns(arena, &alignment, timings);
    else if (has(at, "character_start_times_seconds") || has(at, "chars"))
        read_columns(arena, at, timings);
    else if (characters.value != NULL)
        read_pieces(arena, &characters, "character", timings);
    timings->by_character = timings->piece_count > 0;
    if (!timings->by_character && words.value != NULL)
        read_pieces(arena, &words, "word", timings);
    if (phonemes.value != NULL)
        read_phonemes(arena, &phonemes, false, timings);
    if (timings->phoneme_count == 0 && visemes.value != NULL)
        read_phonemes(arena, &visemes, true, timings);
    return !at->problem->found;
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
        for (const char *at = timings->pieces[i].text; *at != '\0'; at++) {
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
