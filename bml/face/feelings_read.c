/* Reads the settings of emotion tags, the mood and the demeanors. */
#include "bml/face/config.h"

#include <math.h>

enum { MOST_IN_PALETTE = 64 };

static const float SHORTEST_FADE = 0.1F, LONGEST_FADE = 60;

static const char *const BLEND_MODES[] = {"replace", "additive", "default", NULL};
enum { BLEND_REPLACE, BLEND_ADDITIVE, BLEND_DEFAULT };

/* A critically damped spring covers all but a twentieth of its way in 4.74 time constants. */
static float keep_for(float seconds)
{
    return expf(-4.74F / (seconds * TICKS_PER_SECOND));
}

static float read_fade(const JsonAt *at, const char *key, float seconds)
{
    json_float(at, key, SHORTEST_FADE, LONGEST_FADE, &seconds);
    return seconds;
}

static MoodSettings read_mood(const JsonAt *at)
{
    MoodSettings mood = {.enabled = true, .strength = 0.3F, .drift_interval = {2, 4}, .hold_duration = 12};
    json_object(at, NAMES("enabled", "strength", "settle", "fadeOut", "drift", "driftInterval", "flickerChance",
                          "silenceTimeout", "holdDuration", "leaveIfInterrupted"));
    json_bool(at, "enabled", &mood.enabled);
    json_float(at, "strength", 0, 1, &mood.strength);
    mood.settle = keep_for(read_fade(at, "settle", 1));
    mood.fade_out = keep_for(read_fade(at, "fadeOut", 1));
    json_float(at, "drift", 0, 1, &mood.drift);
    face_read_range(at, "driftInterval", (float)SHORTEST_CYCLE, mood.drift_interval);
    json_float(at, "flickerChance", 0, 1, &mood.flicker_chance);
    json_bool(at, "silenceTimeout", &mood.times_out);
    json_float(at, "holdDuration", 0, LONGEST_PHASE, &mood.hold_duration);
    json_bool(at, "leaveIfInterrupted", &mood.left_if_interrupted);
    return mood;
}

static void read_entries(FaceConfig *config, Palette *palette, const JsonAt *at)
{
    int count = cJSON_GetArraySize(at->value);
    if (json_object(at, NULL) && count > MOST_IN_PALETTE)
        json_fail(at, "a palette has at most %d emotions", MOST_IN_PALETTE);
    palette->entries = arena_alloc(&config->arena, (size_t)count, sizeof *palette->entries);
    JSON_EACH (item, at) {
        PaletteEntry entry = {.feeling.amount = 0.3F, .weight = 1};
        Problem unknown = {0};
        json_object(&item, NAMES("intensity", "weight"));
        json_float(&item, "intensity", 0, 1, &entry.feeling.amount);
        json_float(&item, "weight", 0, 1000, &entry.weight);
        const Emotion *emotion = library_find_emotion(config, item.key, &unknown);
        if (emotion == NULL && !name_matches(item.key, "neutral"))
            json_fail(&item, "%s", unknown.message);
        entry.feeling.key = emotion != NULL ? emotion->key : 0;
        if (entry.weight > 0)
            palette->entries[palette->count++] = entry;
    }
}

/* The idle palette never meets a mood, so it has no blend mode. */
static Palette read_palette(FaceConfig *config, const JsonAt *at, bool meets_mood, int usual_mode)
{
    Palette palette = {.cycle = {3, 6}, .bones = 1};
    JsonAt entries = json_child(at, "emotions");
    bool enabled = true;
    int mode = BLEND_DEFAULT, dips = 0;
    json_object(at, NAMES("enabled", "emotions", "cycle", "fadeIn", "crossfade", "fadeOut", "repeatBlend", "bones",
                          meets_mood ? "blendMode" : NULL));
    json_bool(at, "enabled", &enabled);
    read_entries(config, &palette, &entries);
    palette.count = enabled ? palette.count : 0;
    face_read_range(at, "cycle", (float)SHORTEST_CYCLE, palette.cycle);
    float crossfade = read_fade(at, "crossfade", 1);
    palette.crossfade = keep_for(crossfade);
    palette.fade_in = keep_for(read_fade(at, "fadeIn", 1));
    palette.fade_out = keep_for(read_fade(at, "fadeOut", 1));
    json_choice(at, "repeatBlend", NAMES("requestedMax", "dip"), &dips);
    palette.dip_seconds = dips != 0 ? crossfade / 2 : 0;
    json_float(at, "bones", 0, 1, &palette.bones);
    json_choice(at, "blendMode", BLEND_MODES, &mode);
    palette.replaces_mood = (mode == BLEND_DEFAULT ? usual_mode : mode) == BLEND_REPLACE;
    return palette;
}

void face_read_feelings(FaceConfig *config, const JsonAt *root)
{
    static const char *const DEMEANOR_KEYS[] = {"idle", "listening", "awaiting", "blendMode", NULL};
    JsonAt tags = json_child(root, "emotionTags"), mood = json_child(root, "mood");
    JsonAt demeanors = json_child(root, "demeanors");
    config->line.amount = 1;
    json_object(&tags, NAMES("amount", "fade"));
    json_float(&tags, "amount", 0, 1, &config->line.amount);
    config->line.fade = keep_for(read_fade(&tags, "fade", 0.45F));
    config->mood = read_mood(&mood);
    int mode = BLEND_ADDITIVE;
    json_object(&demeanors, DEMEANOR_KEYS);
    json_choice(&demeanors, "blendMode", NAMES("replace", "additive"), &mode);
    bool lent = face_borrows(config, &demeanors) && config->emotions.items == config->lender->emotions.items;
    for (int state = 0; state < FACE_STATE_COUNT; state++) {
        JsonAt palette = json_child(&demeanors, DEMEANOR_KEYS[state]);
        config->palettes[state] =
            lent ? config->lender->palettes[state] : read_palette(config, &palette, state != FACE_IDLE, mode);
    }
}
