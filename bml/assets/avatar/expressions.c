/* The member "expressions" of a description: which of a VRM's expressions are binary, and what they override. */
#include "bml/assets/avatar/analysis.h"

#include <string.h>

typedef enum { OVERRIDE_NONE, OVERRIDE_BLOCK, OVERRIDE_BLEND } Override;

static const char *const OVERRIDES[] = {"none", "block", "blend", NULL};

/* In the order of the PROCEDURAL_ bits. */
static const char *const KEYS[] = {"overrideMouth", "overrideBlink", "overrideLookAt"};

/* NULL if it has none. VRM 0.x has no overrides. */
static cJSON *write_rules(const Analysis *analysis, const cJSON *expression)
{
    cJSON *rules = cJSON_CreateObject();
    if (cJSON_IsTrue(json_member(expression, "isBinary")))
        cJSON_AddTrueToObject(rules, "isBinary");
    for (size_t i = 0; i < COUNT_OF(KEYS) && analysis->format == FORMAT_VRM1; i++) {
        const char *way = cJSON_GetStringValue(json_member(expression, KEYS[i]));
        if (way != NULL && (strcmp(way, "block") == 0 || strcmp(way, "blend") == 0))
            cJSON_AddStringToObject(rules, KEYS[i], way);
    }
    if (rules->child != NULL)
        return rules;
    cJSON_Delete(rules);
    return NULL;
}

void analysis_write_expressions(const Analysis *analysis, cJSON *description)
{
    cJSON *all = NULL;
    int count = 0;
    for (size_t i = 0; i < analysis->morphs.count && count < MOST_RULED_EXPRESSIONS; i++) {
        const Morph *morph = &analysis->morphs.items[i];
        bool is_new = morph->mesh < 0 && json_member(all, morph->name) == NULL;
        cJSON *rules = is_new ? write_rules(analysis, morph->expression) : NULL;
        if (rules == NULL)
            continue;
        if (count++ == 0)
            all = cJSON_AddObjectToObject(description, "expressions");
        cJSON_AddItemToObject(all, morph->name, rules);
    }
}

ExpressionRules expression_rules_read(const JsonAt *at, const char *name)
{
    ExpressionRules rules = {.kind = expression_kind(name)};
    json_object(at, NAMES("isBinary", KEYS[0], KEYS[1], KEYS[2]));
    json_bool(at, "isBinary", &rules.is_binary);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        int way = OVERRIDE_NONE;
        json_choice(at, KEYS[i], OVERRIDES, &way);
        rules.blocks |= (uint8_t)((way == OVERRIDE_BLOCK) << i);
        rules.blends |= (uint8_t)((way == OVERRIDE_BLEND) << i);
    }
    return rules;
}

/* Only the overrides among `valid` count. */
static ExpressionRules read_rules(const JsonAt *at, const char *name, uint8_t valid)
{
    ExpressionRules rules = expression_rules_read(at, name);
    rules.blocks &= valid;
    rules.blends &= valid;
    return rules;
}

/* A name that is too long is no shape of a face. */
static void add_ruled(Avatar *avatar, const char *shape, ExpressionRules rules, bool in_vrm_set_only)
{
    RuledShape ruled = {.rules = rules, .in_vrm_set_only = in_vrm_set_only};
    if (strlen(shape) > LONGEST_SHAPE_NAME)
        return;
    memcpy(ruled.shape.text, shape, strlen(shape));
    LIST_ADD(avatar->ruled) = ruled;
}

void avatar_read_expressions(const JsonAt *description, bool looks_by_expression, Avatar *avatar)
{
    JsonAt all = json_child(description, "expressions"), shapes = json_child(description, "shapes");
    uint8_t valid = PROCEDURAL_MOUTH | PROCEDURAL_BLINK | (looks_by_expression ? PROCEDURAL_LOOK : 0);
    if (all.value == NULL || !json_object(&all, NULL))
        return;
    if (cJSON_GetArraySize(all.value) > MOST_RULED_EXPRESSIONS)
        json_fail(&all, "there are more than the limit of %d", MOST_RULED_EXPRESSIONS);
    JSON_EACH (rules, &all) {
        if (strlen(rules.key) > LONGEST_AVATAR_NAME)
            json_fail(&all, "a name is past the limit of %d bytes", LONGEST_AVATAR_NAME);
        add_ruled(avatar, rules.key, read_rules(&rules, rules.key, valid), true);
    }
    JSON_EACH (shape, &shapes) {
        JSON_EACH (bind, &shape) {
            const char *name = cJSON_GetStringValue(json_member(bind.value, "expression"));
            if (name == NULL)
                continue;
            JsonAt rules = json_child(&all, name);
            add_ruled(avatar, shape.key, read_rules(&rules, name, valid), false);
        }
    }
}
