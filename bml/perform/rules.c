#include "bml/perform/rules.h"

#include "bml/base/overlay.h"
#include "bml/speech/text/prose.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RULES = 256, MOST_LEXEMES = 32, MOST_SIGNS = 2048, MOST_STYLES = 256, LONGEST_NAME = 64 };

const char *const CHANNEL_NAMES[] = {"gesture", "head", "face", "gaze", NULL};

static const char *const TRIGGERS[] = {"phrase", "stress",   "focus",       "emphasis", "clause",
                                       "list",   "question", "exclamation", NULL};
static const char *const DIRECTIONS[] = {"RIGHT",  "LEFT",      "UP",       "DOWN", "UPRIGHT",
                                         "UPLEFT", "DOWNRIGHT", "DOWNLEFT", NULL};

static const char *read_name(SayRules *rules, const JsonAt *at)
{
    const char *name = "";
    if (json_string(at, NULL, &name) && (name[0] == '\0' || strlen(name) > LONGEST_NAME))
        json_fail(at, "it must be 1 to %d bytes long", LONGEST_NAME);
    return arena_string(&rules->arena, name);
}

static bool has_room(const JsonAt *at, size_t count, size_t most, const char *what)
{
    return count < most || json_fail(at, "past the limit of %zu %s", most, what);
}

static void read_lexemes(SayRules *rules, const JsonAt *list, SayChannel channel, Move *move)
{
    if (!json_array(list, 0, MOST_LEXEMES))
        return;
    move->lexemes.items = arena_alloc(&rules->arena, (size_t)cJSON_GetArraySize(list->value), sizeof(char *));
    JSON_EACH (item, list) {
        int direction = -1;
        if (channel == CHANNEL_GAZE)
            json_choice(&item, NULL, DIRECTIONS, &direction);
        move->lexemes.items[move->lexemes.count++] = direction >= 0 ? DIRECTIONS[direction] : read_name(rules, &item);
    }
}

static void read_move(SayRules *rules, const JsonAt *at, SayChannel channel, Move *move)
{
    const struct {
        const char *const *keys;
        float amount, most;
    } FORMS[] = {[CHANNEL_GESTURE] = {NAMES("lexemes", "amount", "chance", "lasts", "hands"), 1, 2},
                 [CHANNEL_HEAD] = {NAMES("lexemes", "amount", "chance", "lasts"), 0.5F, 1},
                 [CHANNEL_FACE] = {NAMES("lexemes", "amount", "chance", "lasts", "overEmotion"), 0.5F, 1},
                 [CHANNEL_GAZE] = {NAMES("directions", "angle", "chance", "lasts"), 15, 45}};
    const char *const *keys = FORMS[channel].keys;
    if (at->value == NULL || !json_object(at, keys) || !json_require(at, keys[0]))
        return;
    *move = (Move){.amount = FORMS[channel].amount, .chance = 1, .lasts = rules->channels[channel].spacing};
    JsonAt lexemes = json_child(at, keys[0]);
    int hands = USES_OWN_HANDS;
    read_lexemes(rules, &lexemes, channel, move);
    json_float(at, keys[1], 0, FORMS[channel].most, &move->amount);
    json_float(at, "chance", 0, 1, &move->chance);
    json_float(at, "lasts", 0.3F, 60, &move->lasts);
    json_choice(at, "hands", NAMES("own", "one", "any"), &hands);
    json_bool(at, "overEmotion", &move->over_emotion);
    move->hands = (HandUse)hands;
}

static void read_signs(SayRules *rules, const JsonAt *list, const char *emotion, const Rule *rule)
{
    Text plain = {0};
    json_array(list, 0, MOST_SIGNS);
    JSON_EACH (item, list) {
        const char *written = read_name(rules, &item);
        text_clear(&plain);
        emoji_plain(written, strlen(written), &plain);
        if (has_room(&item, rules->signs.count, MOST_SIGNS, "emoji"))
            LIST_ADD(rules->signs) = (Sign){arena_string(&rules->arena, text_string(&plain)), emotion, rule};
    }
    text_free(&plain);
}

static void read_rule(SayRules *rules, const JsonAt *at, Rule *rule)
{
    int on = ON_PHRASE;
    *rule = (Rule){.name = arena_string(&rules->arena, at->key), .key = random_derive(0, at->key), .priority = 5};
    json_object(at, NAMES("on", "priority", "rest", "lull", "negates", "unlessNegated", "eyeContact", "emoji",
                          "gesture", "head", "face", "gaze"));
    json_choice(at, "on", TRIGGERS, &on);
    rule->on = (Trigger)on;
    json_float(at, "priority", 0, 10, &rule->priority);
    json_float(at, "rest", 0, 600, &rule->rest);
    json_float(at, "lull", 0, 600, &rule->lull);
    json_bool(at, "negates", &rule->negates);
    json_bool(at, "unlessNegated", &rule->unless_negated);
    json_bool(at, "eyeContact", &rule->eye_contact);
    for (SayChannel channel = 0; channel < CHANNEL_COUNT; channel++) {
        JsonAt move = json_child(at, CHANNEL_NAMES[channel]);
        read_move(rules, &move, channel, &rule->moves[channel]);
    }
}

/* Signs point at rules, so they are read once the list has stopped moving. */
static void read_rules(SayRules *rules, const JsonAt *at)
{
    json_object(at, NULL);
    JSON_EACH (member, at)
        if (has_room(&member, rules->rules.count, MOST_RULES, "rules"))
            read_rule(rules, &member, &LIST_ADD(rules->rules));
    size_t index = 0;
    JSON_EACH (member, at) {
        JsonAt emoji = json_child(&member, "emoji");
        read_signs(rules, &emoji, NULL, &rules->rules.items[index++]);
    }
}

static void read_channels(SayRules *rules, const JsonAt *at)
{
    json_object(at, CHANNEL_NAMES);
    for (SayChannel channel = 0; channel < CHANNEL_COUNT; channel++) {
        JsonAt limits = json_child(at, CHANNEL_NAMES[channel]);
        rules->channels[channel].spacing = 1;
        json_object(&limits, NAMES("spacing", "perMinute"));
        json_float(&limits, "spacing", 0.3F, 60, &rules->channels[channel].spacing);
        json_float(&limits, "perMinute", 0, 200, &rules->channels[channel].per_minute);
    }
}

static void read_emotions(SayRules *rules, const JsonAt *emoji, const JsonAt *styles)
{
    json_object(emoji, NULL);
    JSON_EACH (member, emoji)
        read_signs(rules, &member, arena_string(&rules->arena, member.key), NULL);
    json_object(styles, NULL);
    JSON_EACH (member, styles) {
        Styling styling = {arena_string(&rules->arena, member.key), read_name(rules, &member)};
        if (has_room(&member, rules->styles.count, MOST_STYLES, "styles"))
            LIST_ADD(rules->styles) = styling;
    }
}

static bool can_borrow(const SayRules *rules, const SayRules *lender, const JsonAt *say)
{
    bool same = lender != NULL;
    for (const char *const *key = NAMES("rules", "emoji", "styles", "languages"); same && *key != NULL; key++) {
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
}

static void read_lists(SayRules *rules, const JsonAt *say)
{
    JsonAt listed = json_child(say, "rules"), emoji = json_child(say, "emoji"), styles = json_child(say, "styles"),
           languages = json_child(say, "languages");
    read_rules(rules, &listed);
    read_emotions(rules, &emoji, &styles);
    languages_read(rules, &languages);
}

SayRules *say_rules_read(const JsonAt *say, SayRules *lender)
{
    SayRules *rules = memory_zeroed(1, sizeof *rules);
    atomic_init(&rules->references, 1);
    rules->liveliness = 1;
    json_object(say, NAMES("enabled", "liveliness", "earliest", "lateness", "channels", "rules", "emoji", "styles",
                           "languages"));
    json_bool(say, "enabled", &rules->enabled);
    json_float(say, "liveliness", 0, 3, &rules->liveliness);
    json_float(say, "earliest", 0, 5, &rules->earliest);
    json_float(say, "lateness", 0, 2, &rules->lateness);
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
    }
    say_rules_release(rules->lender);
    arena_free(&rules->arena);
    free(rules);
}
