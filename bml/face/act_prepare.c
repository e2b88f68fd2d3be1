/* Turns a request into an act that needs nothing more from the config. */
#include "bml/face/act.h"

#include <stdlib.h>

/* The peak is when the last component is fully on, and the act relaxes when one next starts to fall. */
static void find_phases(FaceAct *act)
{
    float peak = 0, relax = INFINITY, end = 0, longest_off = 0;
    for (size_t i = 0; i < act->claim_count; i++)
        peak = greater(peak, act->claims[i].component.delay + act->claims[i].component.on);
    for (size_t i = 0; i < act->claim_count; i++) {
        const Component *component = &act->claims[i].component;
        float fall = component->delay + component->on + component->hold;
        relax = fall >= peak ? lesser(relax, fall) : relax;
        end = greater(end, fall + component->off);
        longest_off = greater(longest_off, component->off);
    }
    relax = lesser(relax, end);
    bool returns = act->kind == ACT_ROUND_TRIP || act->kind == ACT_REPEATER;
    act->phases[0] = act->kind == ACT_OFF ? 0 : peak;
    act->phases[1] = returns ? relax - peak : 0;
    act->phases[2] = returns ? end - relax : act->kind == ACT_OFF ? longest_off : 0;
}

FaceAct *face_act_create(FaceActKind kind, uint64_t key, Components components, float amount)
{
    FaceAct *act = memory_zeroed(1, sizeof *act + components.count * sizeof *act->claims);
    act->kind = kind;
    act->key = key;
    act->gain.value = act->wanted_gain = 1;
    act->claim_count = components.count;
    for (size_t i = 0; i < components.count; i++) {
        Component *component = &act->claims[i].component;
        *component = components.items[i];
        glm_vec3_scale(component->max, amount, component->max);
    }
    find_phases(act);
    if (kind == ACT_OFF)
        act->claim_count = 0;
    return act;
}

Playing face_vary(const EmoteVariation *variation, Random *random)
{
    float extent = random_range(random, variation->least_extent, 1);
    float hold = random_range(random, variation->holds[0], variation->holds[1]);
    return (Playing){extent, variation->varies_hold ? hold : NAN};
}

void face_act_set_hold(FaceAct *act, float hold)
{
    if (isnan(hold))
        return;
    for (size_t i = 0; i < act->claim_count; i++)
        act->claims[i].component.hold = hold;
    find_phases(act);
}

static float amount_to_play(float amount, float least_amount)
{
    return amount > 0 ? clamp(amount, least_amount, 1) : 0;
}

FaceAct *face_act_for_emote(const FaceConfig *config, const EmoteRequest *request, Problem *problem)
{
    static const FaceActKind KINDS[] = {
        [EMOTE_ROUND_TRIP] = ACT_ROUND_TRIP, [EMOTE_ONE_WAY] = ACT_ONE_WAY, [EMOTE_OFF] = ACT_OFF};
    const Emote *emote = library_find_emote(config, request->emoter, request->name, problem);
    if (emote == NULL)
        return NULL;
    Playing playing = request->exact ? (Playing){1, NAN} : face_vary(&emote->variation, &(Random){request->seed});
    FaceAct *act = face_act_create(KINDS[request->mode], emote->key, emote->components,
                                   amount_to_play(request->amount * playing.extent, emote->least_amount));
    if (request->mode == EMOTE_ROUND_TRIP)
        face_act_set_hold(act, playing.hold);
    return act;
}

FaceAct *face_act_for_emotion(const FaceConfig *config, const EmotionRequest *request, Problem *problem)
{
    static const float ON = 0.4F, HOLD = 1.5F, OFF = 0.7F;
    Problem unknown = {0};
    const Emotion *emotion = library_find_emotion(config, request->name, &unknown);
    FaceAct *act = NULL;
    if (emotion != NULL) {
        act = face_act_create(ACT_ROUND_TRIP, emotion->key, emotion->components, request->amount);
        for (size_t i = 0; i < act->claim_count; i++) {
            act->claims[i].component.on = ON;
            act->claims[i].component.off = OFF;
        }
        face_act_set_hold(act, HOLD);
    } else if (name_matches(request->name, "neutral")) {
        act = face_act_create(ACT_ROUND_TRIP, 0, (Components){0}, 0);
        act->phases[0] = ON;
    } else {
        EmoteRequest emote = {.name = request->name, .amount = request->amount, .exact = true};
        act = face_act_for_emote(config, &emote, &(Problem){0});
    }
    if (act == NULL) {
        problem_set(problem, 0, "%s", unknown.message);
        return NULL;
    }
    act->tie = (MoodTie){.is_emotion = true,
                         .residual = request->residual && emotion != NULL,
                         .keeps_mood = request->keeps_mood,
                         .feeling = {act->key, request->amount}};
    return act;
}

typedef LIST(Component) ComponentList;

/* Parts of one expression have no order, so where two move the same thing together the stronger counts. */
static void merge_component(ComponentList *merged, Component component)
{
    for (size_t i = 0; i < merged->count; i++) {
        Component *known = &merged->items[i];
        if (known->target != component.target || known->bone != component.bone ||
            fabsf(known->delay - component.delay) > 0.2F)
            continue;
        if (component.bone)
            glm_vec3_add(known->max, component.max, known->max);
        else if (component.max[0] > known->max[0])
            *known = component;
        return;
    }
    LIST_ADD(*merged) = component;
}

FaceAct *face_act_for_expression(const FaceConfig *config, const ExpressionRequest *request, Problem *problem)
{
    ComponentList merged = {0};
    if (request->lasting)
        LIST_ADD(merged) = (Component){.target = EARLIER_SHIFTS, .on = 0.4F};
    for (size_t part = 0; part < request->part_count; part++) {
        float least_amount;
        const Components *components = library_find_part(config, &request->parts[part], &least_amount, problem);
        if (components == NULL) {
            free(merged.items);
            return NULL;
        }
        for (size_t i = 0; i < components->count; i++) {
            Component component = components->items[i];
            glm_vec3_scale(component.max, amount_to_play(request->parts[part].amount, least_amount), component.max);
            if (request->lasting) /* All move as one, so that a shape in two shifts passes straight across. */
                component.delay = 0, component.on = merged.items[0].on;
            if (request->part_count > 1 || request->lasting)
                merge_component(&merged, component);
            else
                LIST_ADD(merged) = component;
        }
    }
    FaceAct *act =
        face_act_create(request->lasting ? ACT_SHIFT : ACT_ROUND_TRIP, 0, (Components){merged.items, merged.count}, 1);
    act->overshoot = request->lasting ? 0 : clamp(request->overshoot, 0, 1);
    free(merged.items);
    return act;
}
