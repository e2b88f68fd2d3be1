/* Finds emotes, emotions, lexemes and action units by name. */
#include "bml/face/config.h"

static bool has_alias(Aliases aliases, const char *name)
{
    for (size_t i = 0; i < aliases.count; i++)
        if (name_matches(aliases.items[i], name))
            return true;
    return false;
}

static bool belongs_to(const Emote *emote, const char *emoter)
{
    return emoter == NULL || name_matches(emote->emoter, emoter);
}

static const Emote *find_emote(const FaceConfig *config, const char *emoter, const char *name)
{
    const Emote *by_alias = NULL;
    for (size_t i = config->emotes.count; i-- > 0;) {
        const Emote *emote = &config->emotes.items[i];
        if (!belongs_to(emote, emoter))
            continue;
        if (name_matches(emote->name, name))
            return emote;
        if (by_alias == NULL && has_alias(emote->aliases, name))
            by_alias = emote;
    }
    return by_alias;
}

static void offer_emotes(const FaceConfig *config, const char *emoter, Suggestion *suggestion)
{
    for (size_t i = 0; i < config->emotes.count; i++) {
        const Emote *emote = &config->emotes.items[i];
        if (!belongs_to(emote, emoter))
            continue;
        suggestion_offer(suggestion, emote->name);
        for (size_t alias = 0; alias < emote->aliases.count; alias++)
            suggestion_offer(suggestion, emote->aliases.items[alias]);
    }
}

static bool check_emoter(const FaceConfig *config, const char *emoter, Problem *problem)
{
    Suggestion suggestion = {.wanted = emoter};
    for (size_t i = 0; i < config->emotes.count; i++) {
        if (belongs_to(&config->emotes.items[i], emoter))
            return true;
        suggestion_offer(&suggestion, config->emotes.items[i].emoter);
    }
    return problem_unknown(problem, 0, "emoter", &suggestion);
}

const Emote *library_find_emote(const FaceConfig *config, const char *emoter, const char *name, Problem *problem)
{
    const Emote *emote = find_emote(config, emoter, name);
    if (emote == NULL && (emoter == NULL || check_emoter(config, emoter, problem))) {
        Suggestion suggestion = {.wanted = name};
        offer_emotes(config, emoter, &suggestion);
        problem_unknown(problem, 0, "emote", &suggestion);
    }
    return emote;
}

const Emotion *library_find_emotion(const FaceConfig *config, const char *name, Problem *problem)
{
    const Emotion *by_alias = NULL;
    for (size_t i = config->emotions.count; i-- > 0;) {
        const Emotion *emotion = &config->emotions.items[i];
        if (name_matches(emotion->name, name))
            return emotion;
        if (by_alias == NULL && has_alias(emotion->aliases, name))
            by_alias = emotion;
    }
    if (by_alias != NULL || problem == NULL)
        return by_alias;
    Suggestion suggestion = {.wanted = name};
    for (size_t i = 0; i < config->emotions.count; i++)
        suggestion_offer(&suggestion, config->emotions.items[i].name);
    problem_unknown(problem, 0, "emotion", &suggestion);
    return NULL;
}

const Emotion *library_emotion_by_key(const FaceConfig *config, uint64_t key)
{
    for (size_t i = 0; i < config->emotions.count; i++)
        if (config->emotions.items[i].key == key)
            return &config->emotions.items[i];
    return NULL;
}

static const Components *find_action_unit(const FaceConfig *config, const ExpressionPart *part, Problem *problem)
{
    for (size_t i = 0; i < config->action_units.count; i++)
        if (config->action_units.items[i].action_unit == part->action_unit)
            return &config->action_units.items[i].sides[part->side];
    problem_set(problem, 0, "action unit %d has no shapes; give it some under \"actionUnits\" in the config",
                part->action_unit);
    return NULL;
}

const Components *library_find_part(const FaceConfig *config, const ExpressionPart *part, float *least_amount,
                                    Problem *problem)
{
    *least_amount = 0;
    if (part->lexeme == NULL)
        return find_action_unit(config, part, problem);
    for (size_t i = config->lexemes.count; i-- > 0;)
        if (name_matches(config->lexemes.items[i].name, part->lexeme))
            return &config->lexemes.items[i].sides[part->side];
    const Emote *emote = find_emote(config, NULL, part->lexeme);
    if (emote != NULL) {
        *least_amount = emote->least_amount;
        return &emote->components;
    }
    Suggestion suggestion = {.wanted = part->lexeme};
    for (size_t i = 0; i < config->lexemes.count; i++)
        suggestion_offer(&suggestion, config->lexemes.items[i].name);
    offer_emotes(config, NULL, &suggestion);
    problem_unknown(problem, 0, "face lexeme", &suggestion);
    return NULL;
}
