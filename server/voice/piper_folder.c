#include "server/voice/piper_folder.h"

#include "server/system/system.h"

#include <dirent.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

const char *piper_folder(Arena *arena)
{
    const char *chosen = getenv(VOICES_VARIABLE), *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (chosen != NULL)
        return chosen;
    if (cache != NULL && cache[0] == '/')
        return arena_printf(arena, "%s/gestus/voices", cache);
    return home != NULL && home[0] != '\0' ? arena_printf(arena, "%s/.cache/gestus/voices", home) : "";
}

const char **piper_folder_list(Arena *arena)
{
    const char *folder = piper_folder(arena);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    const char **names = arena_alloc(arena, count > 0 ? (size_t)count + 1 : 1, sizeof *names), **next = names;
    for (int i = 0; i < count; i++) {
        const char *file = entries[i]->d_name, *dot = strrchr(file, '.');
        if (dot != NULL && strcmp(dot, ".onnx") == 0 &&
            access(arena_printf(arena, "%s/%s.json", folder, file), F_OK) == 0)
            *next++ = arena_substring(arena, file, (size_t)(dot - file));
        free(entries[i]);
    }
    free(entries);
    return names;
}

static const char *find_voice(Arena *arena, const char *name)
{
    const char **known = piper_folder_list(arena);
    while (*known != NULL && !(voice_is_piper(*known) && name_matches(*known, name)))
        known++;
    return *known;
}

const char *piper_voice_language(Arena *arena, const char *name)
{
    char *tag = arena_substring(arena, name, strcspn(name, "-"));
    tag[strcspn(tag, "_")] = '-';
    return tag;
}

/* Piper's Chinese is Mandarin, and it calls Bokmål "no". */
static const char *piper_language(const char *tag)
{
    if (strcasecmp(tag, "zh-HK") == 0 || strcasecmp(tag, "zh-yue") == 0)
        return "yue";
    return language_is(tag, "cmn") ? "zh" : language_is(tag, "nb") ? "no" : tag[0] != '\0' ? tag : "en";
}

/* The region counts most. A medium voice is several times quicker than a high one. */
const char *piper_folder_choose(Arena *arena, const char *language)
{
    language = piper_language(language);
    const char *primary = arena_substring(arena, language, strcspn(language, "-")), *best = NULL;
    int best_score = -1;
    for (const char **name = piper_folder_list(arena); *name != NULL; name++) {
        if (!voice_is_piper(*name) || !language_is(piper_voice_language(arena, *name), primary))
            continue;
        int score = 4 * language_is(language, piper_voice_language(arena, *name)) +
                    2 * (strcmp(*name, USUAL_PIPER_VOICE) == 0) + (strstr(*name, "-medium") != NULL);
        if (score > best_score)
            best = *name, best_score = score;
    }
    return best;
}

void piper_folder_hint(void)
{
    static atomic_bool given;
    const char *chosen = getenv(VOICES_VARIABLE);
    if ((chosen != NULL && chosen[0] == '\0') || atomic_exchange(&given, true))
        return;
    if (chosen == NULL)
        complain("Flite speaks; for a natural voice, run: gestus voices get");
    else
        complain("Flite speaks; for a natural voice, run: " VOICES_VARIABLE "='%s' gestus voices get", chosen);
}

const char *piper_folder_voice_for(Arena *arena, VoiceRequest *request, Problem *missing)
{
    const char *own = voice_is_piper(request->voice) ? piper_voice_language(arena, request->voice) : "";
    if (request->language[0] == '\0')
        request->language = own[0] == '\0' || language_is(own, "en") ? language_of_script(request->text) : own;
    const char *language = piper_language(request->language);
    bool is_english = language_is(language, "en");
    if (strcmp(request->voice, ESPEAK_VOICE) == 0 || (is_english && name_is_among(request->voice, VOICE_NAMES)))
        return NULL;
    if (is_english && strcmp(request->voice, AUTO_MALE_VOICE) == 0)
        return find_voice(arena, USUAL_MALE_PIPER_VOICE);
    if (language_is(own, arena_substring(arena, language, strcspn(language, "-")))) {
        const char *named = find_voice(arena, request->voice);
        if (named != NULL)
            return named;
        problem_set(missing, 0,
                    "the voice \"%s\" is not at hand, so another speaks; `gestus voices get %s` downloads it",
                    request->voice, request->voice);
    }
    const char *best = piper_folder_choose(arena, language);
    if (best == NULL && is_english)
        piper_folder_hint();
    return best;
}
