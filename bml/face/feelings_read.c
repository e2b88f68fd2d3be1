/* Reads the settings of emotion tags, the mood and the demeanors. */
#include "bml/face/config.h"

#include <math.h>

enum { BLEND_REPLACE, BLEND_ADDITIVE, BLEND_DEFAULT };

/* A critically damped spring covers all but a twentieth of its way in 4.74 time constants. */
static float read_fade(const JsonAt *at, const char *key)
{
    return expf(-4.74F / ((float)setting_number(at, key, 0) * TICKS_PER_SECOND));
}

static MoodSettings read_mood(const JsonAt *at)
{
    MoodSettings mood = {0};
    SETTING_READ(at, "enabled", mood.enabled);
    SETTING_READ(at, "strength", mood.strength);
    mood.settle = read_fade(at, "settle");
    mood.fade_out = read_fade(at, "fadeOut");
    SETTING_READ(at, "drift", mood.drift);
    face_read_range(at, "driftInterval", mood.drift_interval);
    SETTING_READ(at, "flickerChance", mood.flicker_chance);
    SETTING_READ(at, "silenceTimeout", mood.times_out);
    SETTING_READ(at, "holdDuration", mood.hold_duration);
    SETTING_READ(at, "leaveIfInterrupted", mood.left_if_interrupted);
    return mood;
}

static void read_entries(FaceConfig *config, Palette *palette, const JsonAt *at)
{
    palette->entries = arena_alloc(&config->arena, (size_t)cJSON_GetArraySize(at->value), sizeof *palette->entries);
    JSON_EACH (item, at) {
        PaletteEntry entry = {0};
        Problem unknown = {0};
        SETTING_READ(&item, "intensity", entry.feeling.amount);
        SETTING_READ(&item, "weight", entry.weight);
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
    Palette palette = {0};
    JsonAt entries = json_child(at, "emotions");
    read_entries(config, &palette, &entries);
    if (setting_number(at, "enabled", 0) == 0)
        palette.count = 0;
    face_read_range(at, "cycle", palette.cycle);
    palette.crossfade = read_fade(at, "crossfade");
    palette.fade_in = read_fade(at, "fadeIn");
    palette.fade_out = read_fade(at, "fadeOut");
    if (setting_number(at, "repeatBlend", 0) != 0)
        palette.dip_seconds = (float)setting_number(at, "crossfade", 0) / 2;
    SETTING_READ(at, "bones", palette.bones);
    int mode = meets_mood ? (int)setting_number(at, "blendMode", BLEND_DEFAULT) : BLEND_DEFAULT;
    palette.replaces_mood = (mode == BLEND_DEFAULT ? usual_mode : mode) == BLEND_REPLACE;
    return palette;
}

void face_read_feelings(FaceConfig *config, const JsonAt *root)
{
    JsonAt tags = json_child(root, "emotionTags"), mood = json_child(root, "mood");
    JsonAt demeanors = json_child(root, "demeanors");
    SETTING_READ(&tags, "amount", config->line.amount);
    config->line.fade = read_fade(&tags, "fade");
    config->mood = read_mood(&mood);
    int mode = (int)setting_number(&demeanors, "blendMode", 0);
    bool lent = face_borrows(config, &demeanors) && config->emotions.items == config->lender->emotions.items;
    for (int state = 0; state < FACE_STATE_COUNT; state++) {
        JsonAt palette = json_child(&demeanors, demeanors.setting->keys[state]);
        config->palettes[state] =
            lent ? config->lender->palettes[state] : read_palette(config, &palette, state != FACE_IDLE, mode);
    }
}
