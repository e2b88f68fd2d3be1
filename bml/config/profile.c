#include "bml/config/profile.h"

#include "bml/base/overlay.h"
#include "bml/base/setting.h"
#include "bml/perform/say.h"

#include <stdlib.h>
#include <string.h>

/* Whether the profile overrides any setting of this table of config/settings/. */
static bool overrides_table(const Profile *profile, const char *table)
{
    JsonAt overrides = setting_root(profile->overrides, &(Problem){0});
    JSON_EACH (item, &overrides)
        if (item.setting->table != NULL && strcmp(item.setting->table, table) == 0)
            return true;
    return false;
}

/* An avatar replaces the one before it whole. */
static void drop_replaced_avatar(cJSON *settings, const cJSON *patch)
{
    if (json_member(patch, "avatar") != NULL)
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
    profile_read_voice(profile, config, &speech);
    SETTING_READ(&speech, "rate", profile->speech_rate);
    SETTING_READ(&speech, "lead", profile->speech_lead);
    SETTING_READ(&timeline, "waitTimeout", profile->timeline.wait_timeout);
    SETTING_READ(&timeline, "preplanTimeout", profile->timeline.preplan_timeout);
    SETTING_READ(&freeze, "blend", profile->freeze_blend);
    SETTING_READ(&freeze, "whenUnwatched", profile->freeze_unwatched);
    SETTING_READ(&freeze, "distance", profile->freeze_distance);
    profile->coexistence = coexistence_read(root);
}

static void read_stream_settings(Profile *profile, const JsonAt *root)
{
    JsonAt stream = json_child(root, "stream");
    SETTING_READ(&stream, "buffer", profile->stream.buffer);
    SETTING_READ(&stream, "breath", profile->stream.breath);
    SETTING_READ(&stream, "patience", profile->stream.patience);
    SETTING_READ(&stream, "timeout", profile->stream.timeout);
}

static void read_ladder(Profile *profile, const Config *config, const JsonAt *root)
{
    const Profile *common = config->common;
    JsonAt ladder = json_child(root, "ladder");
    if (common != NULL && overlay_borrows(&ladder)) {
        profile->ladder = common->ladder;
        return;
    }
    profile->ladder = profile->own_ladder = memory_zeroed(1, sizeof *profile->own_ladder);
    ladder_settings_read(&ladder, config->usual_ladder, profile->own_ladder);
}

static void read_base_clip(Profile *profile, const Config *config, const JsonAt *root)
{
    JsonAt at = json_child(root, "baseClip");
    const char *name = setting_text(&at, NULL, "");
    Problem unknown = {0};
    if (name[0] != '\0')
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

static void read_figure(Profile *profile, const JsonAt *root)
{
    JsonAt figure = json_child(root, "figure");
    text_json_member(&profile->figure, "body", cJSON_GetStringValue(figure.value));
    JSON_EACH (item, &figure)
        text_json_member(&profile->figure, item.key, item.value->valuestring);
}

/* The libraries are large, so all that the overrides leave alone is borrowed from `common`, if there is one yet. */
static void read_libraries(Profile *profile, const Profile *common, const JsonAt *root)
{
    JsonAt say = json_child(root, "say");
    SayRules *lender = common != NULL ? common->say : NULL;
    profile->say = lender != NULL && overlay_borrows(&say) ? say_rules_retain(lender) : say_rules_read(&say, lender);
    profile->owns_body =
        common == NULL || overrides_table(profile, "body") || json_member(profile->overrides, "avatar") != NULL;
    profile->owns_face = common == NULL || overrides_table(profile, "face");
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
    root.setting = &CONFIG_SETTINGS;
    if (setting_check(&root)) {
        read_own_settings(profile, config, &root);
        read_base_clip(profile, config, &root);
        read_stream_settings(profile, &root);
        read_ladder(profile, config, &root);
        read_avatar(profile, config->common, &root);
        read_figure(profile, &root);
        read_libraries(profile, config->common, &root);
    }
    if (!root.problem->found)
        profile_suit_voice(profile, config);
    cJSON_Delete(document);
}

Profile *profile_create(const Config *config, const Profile *from, const JsonAt *patch)
{
    if (!json_object(patch, CHARACTER_SETTINGS.keys))
        return NULL;

    Profile *profile = memory_zeroed(1, sizeof *profile);
    profile->overrides = from != NULL ? cJSON_Duplicate(from->overrides, true) : cJSON_CreateObject();
    drop_replaced_avatar(profile->overrides, patch->value);
    if (patch->value != NULL)
        json_merge_patches(profile->overrides, patch->value, config->document);
    profile->timeline =
        (TimelineSettings){.most_blocks = config->parse_limits.blocks, .most_solver_steps = config->most_solver_steps};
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
    text_free(&profile->figure);
    free(profile->own_ladder);
    say_rules_release(profile->say);
    cJSON_Delete(profile->overrides);
    free(profile);
}
