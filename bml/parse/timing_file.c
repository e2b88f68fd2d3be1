/* SmartBody's timing files: word k lies between the marks T(2k) and T(2k+1), and <lips> give the visemes. */
#include "bml/parse/reader.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const ParseLimits LIMITS = {
    .behaviors = 10000, .text_bytes = 100000, .blocks = 1, .depth = 64, .attributes = 64, .seconds = LONGEST_SECONDS};

/* A phoneme that makes each of SmartBody's visemes; the others are ARPAbet already, but for their case. */
static const char *phoneme_for(const char *viseme)
{
    static const char *const PAIRS[][2] = {{"BMP", "M"}, {"H", "HH"},  {"Kg", "K"}, {"Ee", "IY"},
                                           {"Oh", "OW"}, {"Oo", "UW"}, {"J", "JH"}};
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++)
        if (name_matches(PAIRS[i][0], viseme))
            return PAIRS[i][1];
    return viseme;
}

static bool read_phonemes(Arena *arena, const Element *bml, TimingFile *file, Problem *problem)
{
    size_t most = 0;
    for (const Element *lips = bml->children; lips != NULL; lips = lips->next)
        most += element_is(lips, "lips");
    file->phonemes = arena_alloc(arena, most, sizeof *file->phonemes);
    float reached = 0;
    for (const Element *lips = bml->children; lips != NULL; lips = lips->next) {
        const char *viseme;
        Phoneme phoneme = {0};
        if (!element_is(lips, "lips"))
            continue;
        if (!element_require(lips, "viseme", &viseme, problem) ||
            !element_number(lips, "start", -60, LONGEST_SECONDS, &phoneme.start, problem) ||
            !element_number(lips, "end", -60, LONGEST_SECONDS, &phoneme.end, problem))
            return false;
        phoneme.start = fmaxf(phoneme.start, reached);
        if (strcmp(viseme, "_") == 0 || phoneme.end <= phoneme.start)
            continue;
        snprintf(phoneme.name, sizeof phoneme.name, "%s", phoneme_for(viseme));
        for (char *letter = phoneme.name; *letter != '\0'; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        reached = phoneme.end;
        file->phonemes[file->phoneme_count++] = phoneme;
    }
    return true;
}

static bool read_words(Arena *arena, int line, TimingFile *file, Problem *problem)
{
    const Script *script = &file->script;
    file->words = arena_alloc(arena, script->mark_count, sizeof *file->words);
    for (size_t i = 0; i < script->mark_count; i++) {
        const Mark *mark = &script->marks[i];
        if (!(mark->time >= (i > 0 ? mark[-1].time : 0) && mark->time <= LONGEST_SECONDS))
            return problem_set(problem, line, "the mark \"%s\" needs a time, no earlier than the one before it",
                               mark->id);
        if (i == 0)
            continue;
        size_t from = mark[-1].offset, to = mark->offset;
        while (from < to && script->text[from] == ' ')
            from++;
        while (to > from && (script->text[to - 1] == ' ' || ispunct((unsigned char)script->text[to - 1])))
            to--;
        if (to > from)
            file->words[file->word_count++] =
                (Word){(uint32_t)from, (uint32_t)(to - from), (float)mark[-1].time, (float)mark->time};
    }
    return true;
}

bool parse_timing_file(Arena *arena, const char *bytes, size_t length, TimingFile *file, Problem *problem)
{
    const Element *document = xml_read(arena, bytes, length, false, &LIMITS, problem);
    const Element *bml = document != NULL ? element_child(document, "bml") : NULL;
    const Element *speech = bml != NULL ? element_child(bml, "speech") : NULL;
    if (speech == NULL)
        return problem_set(problem, 1, "a timing file holds <bml> with a <speech> in it");

    Block block = {0};
    BlockReader reader = {.block = &block, .arena = arena, .limits = &LIMITS, .last_notice = &block.notices};
    Behavior behavior = {.element = element_copy(arena, speech)};
    *file = (TimingFile){.script = *script_read(&reader, &behavior)};
    if (block.refusal.found)
        return problem_set(problem, block.refusal.line, "%s", block.refusal.message);
    return read_words(arena, speech->line, file, problem) && read_phonemes(arena, bml, file, problem);
}
