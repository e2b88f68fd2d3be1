#include "bml/perform/rules.h"

#include "bml/base/overlay.h"
#include "bml/base/setting.h"
#include "bml/speech/text/prose.h"

#include <stdlib.h>
#include <string.h>

/* By SayChannel. */
static const char *const CHANNEL_NAMES[] = {"gesture", "head", "face", "gaze"};

static void read_move(SayRules *rules, const JsonAt *at, SayChannel channel, Move *move)
{
    if (at->value == NULL)
        return;
    JsonAt lexemes = json_child(at, channel == CHANNEL_GAZE ? "directions" : "lexemes");
    move->lexemes.items = arena_alloc(&rules->arena, (size_t)cJSON_GetArraySize(lexemes.value), sizeof(char *));
    JSON_EACH (item, &lexemes)
        move->lexemes.items[move->lexemes.count++] = channel == CHANNEL_GAZE
                                                         ? item.setting->keys[(int)setting_number(&item, NULL, 0)]
                                                         : arena_string(&rules->arena, item.value->valuestring);
    SETTING_READ(at, channel == CHANNEL_GAZE ? "angle" : "amount", move->amount);
    SETTING_READ(at, "chance", move->chance);
    move->lasts = (float)setting_number(at, "lasts", rules->channels[channel].spacing);
    if (channel == CHANNEL_GESTURE) {
        SETTING_READ(at, "hands", move->hands);
        SETTING_READ(at, "depicts", move->depicts);
    }
    if (channel == CHANNEL_FACE)
        SETTING_READ(at, "overEmotion", move->over_emotion);
}

static void read_signs(SayRules *rules, const JsonAt *list, const char *emotion, const Rule *rule)
{
    Text plain = {0};
    JSON_EACH (item, list) {
        const char *written = item.value->valuestring;
        text_clear(&plain);
        emoji_plain(written, strlen(written), &plain);
        if (rules->signs.count == MOST_SIGNS)
            json_fail(&item, "past the limit of %d emoji", MOST_SIGNS);
        LIST_ADD(rules->signs) = (Sign){arena_string(&rules->arena, text_string(&plain)), emotion, rule};
    }
    text_free(&plain);
}

static void read_rule(SayRules *rules, const JsonAt *at, Rule *rule)
{
    *rule = (Rule){.name = arena_string(&rules->arena, at->key), .key = random_derive(0, at->key)};
    SETTING_READ(at, "on", rule->on);
    SETTING_READ(at, "priority", rule->priority);
    SETTING_READ(at, "rest", rule->rest);
    SETTING_READ(at, "lull", rule->lull);
    SETTING_READ(at, "negates", rule->negates);
    SETTING_READ(at, "unlessNegated", rule->unless_negated);
    SETTING_READ(at, "eyeContact", rule->eye_contact);
    for (SayChannel channel = 0; channel < CHANNEL_COUNT; channel++) {
        JsonAt move = json_child(at, CHANNEL_NAMES[channel]);
        read_move(rules, &move, channel, &rule->moves[channel]);
    }
}

/* Signs point at rules, so they are read once the list has stopped moving. */
static void read_rules(SayRules *rules, const JsonAt *at)
{
    JSON_EACH (member, at)
        read_rule(rules, &member, &LIST_ADD(rules->rules));
    size_t index = 0;
    JSON_EACH (member, at) {
        JsonAt emoji = json_child(&member, "emoji");
        read_signs(rules, &emoji, NULL, &rules->rules.items[index++]);
    }
}

static void read_channels(SayRules *rules, const JsonAt *at)
{
    for (SayChannel channel = 0; channel < CHANNEL_COUNT; channel++) {
        JsonAt limits = json_child(at, CHANNEL_NAMES[channel]);
        SETTING_READ(&limits, "spacing", rules->channels[channel].spacing);
        SETTING_READ(&limits, "perMinute", rules->channels[channel].per_minute);
    }
}

static void read_emotions(SayRules *rules, const JsonAt *emoji, const JsonAt *styles)
{
    JSON_EACH (member, emoji)
        read_signs(rules, &member, arena_string(&rules->arena, member.key), NULL);
    JSON_EACH (member, styles)
        LIST_ADD(rules->styles) =
            (Styling){arena_string(&rules->arena, member.key), arena_string(&rules->arena, member.value->valuestring)};
}

static void read_stagings(SayRules *rules, const JsonAt *at)
{
    JSON_EACH (member, at) {
        const char *tag = arena_string(&rules->arena, member.key);
        JSON_EACH (item, &member)
            LIST_ADD(rules->stagings) = (Staging){arena_string(&rules->arena, item.value->valuestring), tag};
    }
}

static bool can_borrow(const SayRules *rules, const SayRules *lender, const JsonAt *say)
{
    bool same = lender != NULL;
    for (const char *const *key = NAMES("rules", "emoji", "styles", "languages", "directions"); same && *key != NULL;
         key++) {
        JsonAt list = json_child(say, *key);
        same = overlay_borrows(&list);
    }
    /* A move lasts for its channel's spacing, unless it says otherwise. */
    for (SayChannel channel = 0; same && channel < CHANNEL_COUNT; channel++)
        same = rules->channels[channel].spacing == lender->channels[channel].spacing;
    return same;
}

static void borrow_lists(SayRules *rules, SayRules *lender)
{
    rules->lender = say_rules_retain(lender);
    rules->rules = lender->rules;
    rules->languages = lender->languages;
    rules->signs = lender->signs;
    rules->styles = lender->styles;
    rules->stagings = lender->stagings;
}

static void read_lists(SayRules *rules, const JsonAt *say)
{
    JsonAt listed = json_child(say, "rules"), emoji = json_child(say, "emoji"), styles = json_child(say, "styles"),
           languages = json_child(say, "languages"), directions = json_child(say, "directions");
    read_stagings(rules, &directions);
    read_rules(rules, &listed);
    read_emotions(rules, &emoji, &styles);
    languages_read(rules, &languages);
}

SayRules *say_rules_read(const JsonAt *say, SayRules *lender)
{
    SayRules *rules = memory_zeroed(1, sizeof *rules);
    atomic_init(&rules->references, 1);
    SETTING_READ(say, "enabled", rules->enabled);
    SETTING_READ(say, "tags", rules->tags);
    SETTING_READ(say, "stageDirections", rules->stage_directions);
    SETTING_READ(say, "liveliness", rules->liveliness);
    SETTING_READ(say, "earliest", rules->earliest);
    SETTING_READ(say, "lateness", rules->lateness);
    SETTING_READ(say, "depictionRest", rules->depiction_rest);
    JsonAt channels = json_child(say, "channels");
    read_channels(rules, &channels);
    if (can_borrow(rules, lender, say))
        borrow_lists(rules, lender);
    else
        read_lists(rules, say);
    if (!say->problem->found)
        return rules;
    say_rules_release(rules);
    return NULL;
}

SayRules *say_rules_retain(SayRules *rules)
{
    if (rules != NULL)
        atomic_fetch_add(&rules->references, 1);
    return rules;
}

void say_rules_release(SayRules *rules)
{
    if (rules == NULL || atomic_fetch_sub(&rules->references, 1) > 1)
        return;
    if (rules->lender == NULL) {
        free(rules->rules.items);
        free(rules->languages.items);
        free(rules->signs.items);
        free(rules->styles.items);
        free(rules->stagings.items);
    }
    say_rules_release(rules->lender);
    arena_free(&rules->arena);
    free(rules);
}

float say_rules_liveliness(const SayRules *rules)
{
    return rules->enabled ? rules->liveliness : 0;
}

Prose say_rules_prose(const SayRules *rules)
{
    return (Prose){.marks_stress = true, .marks_asides = rules->stage_directions, .keeps_tags = !rules->tags};
}

const char *say_rules_style(const SayRules *rules, const char *emotion)
{
    for (size_t i = 0; i < rules->styles.count; i++)
        if (name_matches(rules->styles.items[i].emotion, emotion))
            return rules->styles.items[i].style;
    return NULL;
}
