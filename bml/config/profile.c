#include "bml/config/profile.h"

#include "bml/base/overlay.h"
#include "bml/body/variant.h"
#include "bml/face/variant.h"
#include "bml/perform/say.h"

#include <stdlib.h>

static const char *const OWN_KEYS[] = {"speech",   "timeline", "freeze", "coexistence",
                                       "baseClip", "stream",   "ladder", NULL};

static const char *const SAY_KEYS[] = {"say", NULL};

const char **profile_keys(const char *const *more)
{
    const char *const *groups[] = {OWN_KEYS, BODY_CONFIG_KEYS, FACE_CONFIG_KEYS, SAY_KEYS, more};
    LIST(const char *) keys = {0};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        for (const char *const *key = groups[i]; *key != NULL; key++)
            LIST_ADD(keys) = *key;
    LIST_ADD(keys) = NULL;
    return keys.items;
}

static bool has_any(const cJSON *object, const char *const *keys)
{
    while (*keys != NULL && cJSON_GetObjectItemCaseSensitive(object, *keys) == NULL)
        keys++;
    return *keys != NULL;
}

/* An avatar replaces the one before it whole. */
static void drop_replaced_avatar(cJSON *settings, const cJSON *patch)
{
    if (cJSON_GetObjectItemCaseSensitive(patch, "avatar") != NULL)
        cJSON_DeleteItemFromObjectCaseSensitive(settings, "avatar");
}

cJSON *profile_document(const Profile *profile, const Config *config)
{
    cJSON *document = overlay_create(config->document, profile->overrides);
    drop_replaced_avatar(document, profile->overrides);
    json_merge(document, profile->overrides);
    return document;
}

static void read_own_settings(Profile *profile, const Config *config, const JsonAt *root)
{
    JsonAt speech = json_child(root, "speech"), timeline = json_child(root, "timeline"),
           freeze = json_child(root, "freeze");
    json_object(&speech, NAMES("voice", "language", "rate", "lead"));
    profile_read_voice(profile, config, &speech);
    json_float(&speech, "rate", 0.5F, 2, &profile->speech_rate);
    json_double(&speech, "lead", 0, 1.5, &profile->speech_lead);
    json_object(&timeline, NAMES("waitTimeout", "preplanTimeout"));
    json_double(&timeline, "waitTimeout", 0.1, LONGEST_SECONDS, &profile->timeline.wait_timeout);
    json_double(&timeline, "preplanTimeout", 0.1, LONGEST_SECONDS, &profile->timeline.preplan_timeout);
    json_object(&freeze, NAMES("blend", "whenUnwatched", "distance"));
    json_double(&freeze, "blend", 0, 10, &profile->freeze_blend);
    json_bool(&freeze, "whenUnwatched", &profile->freeze_unwatched);
    json_float(&freeze, "distance", 0, 100000, &profile->freeze_distance);
    JsonAt coexistence = json_child(root, "coexistence");
    coexistence_read(&coexistence, &profile->coexistence);
}

static void read_stream_settings(Profile *profile, const JsonAt *root)
{
    JsonAt stream = json_child(root, "stream");
    profile->stream.timeout = LONGEST_SECONDS;
    json_object(&stream, NAMES("buffer", "breath", "patience", "timeout"));
    json_double(&stream, "buffer", 0, 5, &profile->stream.buffer);
    json_double(&stream, "breath", 0, 2, &profile->stream.breath);
    json_double(&stream, "patience", 0.05, 60, &profile->stream.patience);
    json_double(&stream, "timeout", 0.1, LONGEST_SECONDS, &profile->stream.timeout);
}

static void read_ladder(Profile *profile, const Profile *common, const JsonAt *root)
{
    JsonAt ladder = json_child(root, "ladder");
    if (common != NULL && overlay_borrows(&ladder)) {
        profile->ladder = common->ladder;
        return;
    }
    profile->ladder = profile->own_ladder = memory_zeroed(1, sizeof *profile->own_ladder);
    ladder_settings_read(&ladder, profile->own_ladder);
}

static void read_base_clip(Profile *profile, const Config *config, const JsonAt *root)
{
    JsonAt at = json_child(root, "baseClip");
    const char *name = "";
    Problem unknown = {0};
    if (json_string(&at, NULL, &name) && name[0] != '\0')
        profile->base_clip = clip_library_find(config->clips, name, &unknown);
    if (unknown.found)
        json_fail(&at, "%s", unknown.message);
}

static void read_avatar(Profile *profile, const Profile *common, const JsonAt *root)
{
    JsonAt avatar = json_child(root, "avatar");
    bool own = common == NULL || !overlay_borrows(&avatar);
    if (own)
        avatar_read(&avatar, &profile->own_avatar);
    profile->avatar = own ? &profile->own_avatar : common->avatar;
}

/* The libraries are large, so all that the overrides leave alone is borrowed from `common`, if there is one yet. */
static void read_libraries(Profile *profile, const Profile *common, const JsonAt *root)
{
    JsonAt say = json_child(root, "say");
    SayRules *lender = common != NULL ? common->say : NULL;
    profile->say = lender != NULL && overlay_borrows(&say) ? say_rules_retain(lender) : say_rules_read(&say, lender);
    profile->owns_body = common == NULL || has_any(profile->overrides, BODY_CONFIG_KEYS);
    profile->owns_face = common == NULL || has_any(profile->overrides, FACE_CONFIG_KEYS);
    if (common == NULL) {
        profile->body = body_config_read(root);
        profile->face = face_config_read(root);
        return;
    }
    profile->body = profile->owns_body ? body_config_read_variant(common->body, root) : common->body;
    profile->face = profile->owns_face ? face_config_read_variant(common->face, root) : common->face;
}

static void read_settings(Profile *profile, const Config *config, const JsonAt *place)
{
    cJSON *document = profile_document(profile, config);
    JsonAt root = *place;
    root.value = document;
    read_own_settings(profile, config, &root);
    read_base_clip(profile, config, &root);
    read_stream_settings(profile, &root);
    read_ladder(profile, config->common, &root);
    read_avatar(profile, config->common, &root);
    read_libraries(profile, config->common, &root);
    cJSON_Delete(document);
}

Profile *profile_create(const Config *config, const Profile *from, const JsonAt *patch)
{
    const char **keys = profile_keys(NAMES("version"));
    int version = 1;
    json_object(patch, keys);
    json_int(patch, "version", 1, 1, &version);
    free(keys);
    if (patch->problem->found)
        return NULL;

    Profile *profile = memory_zeroed(1, sizeof *profile);
    profile->overrides = from != NULL ? cJSON_Duplicate(from->overrides, true) : cJSON_CreateObject();
    drop_replaced_avatar(profile->overrides, patch->value);
    if (patch->value != NULL)
        json_merge_patches(profile->overrides, patch->value, config->document);
    profile->speech_rate = 1;
    profile->timeline =
        (TimelineSettings){LONGEST_SECONDS, LONGEST_SECONDS, config->parse_limits.blocks, config->most_solver_steps};
    read_settings(profile, config, patch);
    if (!patch->problem->found)
        return profile;
    profile_free(profile);
    return NULL;
}

void profile_free(Profile *profile)
{
    if (profile == NULL)
        return;
    if (profile->owns_body)
        body_config_free(profile->body);
    if (profile->owns_face)
        face_config_free(profile->face);
    avatar_free(&profile->own_avatar);
    free(profile->own_ladder);
    say_rules_release(profile->say);
    cJSON_Delete(profile->overrides);
    free(profile);
}
