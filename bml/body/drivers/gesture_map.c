#include "bml/body/drivers/gesture_map.h"

/* SmartBody counts the frequency of noise by the frame of its animations. */
static const float NOISE_FRAMES_PER_SECOND = 30;

enum { UNSUITED = -100 };

static bool is_additive(const BodyConfig *config, const GestureRequest *request)
{
    return request->additive != NULL ? *request->additive : config->gesturing.additive;
}

static int agreement(const char *criterion, const char *asked)
{
    if (criterion == NULL || asked == NULL)
        return 0;
    return name_matches(criterion, asked) ? 1 : UNSUITED;
}

/* How many of the line's criteria the request meets by name; negative if it goes against one. */
static int suitability(const Inputs *in, const Mapping *mapping, const GestureRequest *request)
{
    const GestureStyle *usual = in->config->gesturing.style;
    int met = agreement(mapping->type, request->type) + agreement(mapping->style, request->style);
    if (request->style == NULL && usual != NULL && agreement(mapping->style, usual->named.name) > 0)
        met++;
    if (request->emotion != NULL)
        met += agreement(mapping->emotion, request->emotion);
    else if (agreement(mapping->emotion, "neutral") < 0)
        return UNSUITED;
    if (mapping->hands != HANDS_ANY && request->hands != HANDS_ANY)
        met += mapping->hands == request->hands ? 1 : UNSUITED;
    if (mapping->posture != NULL && !is_additive(in->config, request))
        met += forecast_includes(request->forecast, mapping->posture) ? 1 : UNSUITED;
    return met;
}

const Mapping *gesturing_look_up(const Inputs *in, const GestureRequest *request)
{
    const Mappings *mappings = library_find(&in->config->gesture_map, request->lexeme, NULL, NULL);
    Random random = {random_derive(request->seed, "map")};
    const Mapping *chosen = NULL;
    int best = 0;
    uint64_t equals = 0;
    for (size_t i = 0; mappings != NULL && i < mappings->count; i++) {
        int met = suitability(in, &mappings->items[i], request);
        if (met < best)
            continue;
        equals = met > best ? 1 : equals + 1;
        best = met;
        if (equals == 1 || (!in->config->gesturing.first && random_next(&random) % equals == 0))
            chosen = &mappings->items[i];
    }
    return chosen;
}

const char *gesturing_clip(const Inputs *in, const GestureRequest *request)
{
    const Mapping *mapping = request->name == NULL && request->lexeme != NULL ? gesturing_look_up(in, request) : NULL;
    return mapping != NULL ? mapping->clip : NULL;
}

void gesturing_explain_absence(const BodyConfig *config, const GestureRequest *request, Problem *problem)
{
    if (request->name == NULL && library_find(&config->gesture_map, request->lexeme, NULL, NULL) != NULL)
        problem_set(problem, 0, "no line of gestureMap.%.64s suits this type, mode, style, emotion and posture",
                    request->lexeme);
    else
        library_find(&config->gestures, request->name != NULL ? request->name : request->lexeme, "gesture", problem);
}

void gesturing_check_names(const BodyConfig *config, const GestureRequest *request, const Mapping *mapping)
{
    if (request->style != NULL && (mapping == NULL || mapping->style == NULL))
        library_find(&config->styles, request->style, "gesture style", request->doubt);
    if (request->emotion != NULL && (mapping == NULL || mapping->emotion == NULL))
        library_find(&config->styles, request->emotion, "gesture emotion", request->doubt);
}

static void combine(GestureStyle *sum, const GestureStyle *style)
{
    if (style == NULL)
        return;
    sum->amount *= style->amount;
    sum->speed = glm_clamp(sum->speed * style->speed, 0.25F, 4);
    sum->width = glm_clamp(sum->width * style->width, 0.5F, 1.5F);
    sum->lift = within(sum->lift + style->lift, 0.3F);
    sum->elbow = within(sum->elbow + style->elbow, 20 * DEGREES);
}

GestureStyle gesturing_style(const BodyConfig *config, const GestureRequest *request)
{
    GestureStyle sum = {.amount = 1, .speed = request->speed > 0 ? request->speed : 1, .width = 1};
    const Library *styles = &config->styles;
    combine(&sum, request->style != NULL ? library_find(styles, request->style, NULL, NULL) : config->gesturing.style);
    if (request->emotion != NULL)
        combine(&sum, library_find(styles, request->emotion, NULL, NULL));
    return sum;
}

static HoldNoise noise_of(const GestureSettings *settings, const GestureRequest *request)
{
    float frequency = request->noise_frequency != NULL ? *request->noise_frequency : settings->noise_frequency;
    HoldNoise noise = {.rate = frequency * NOISE_FRAMES_PER_SECOND,
                       .scale = request->noise_scale != NULL ? *request->noise_scale : settings->noise_scale,
                       .seed = random_derive(request->seed, "hold")};
    for (Side side = 0; side < SIDE_COUNT && request->noise_joint_count == 0; side++)
        noise.channels[side] = settings->noise_channels[side];
    for (size_t i = 0; i < request->noise_joint_count; i++)
        hold_noise_select(request->noise_joints[i], noise.channels, request->doubt);
    return noise;
}

GestureOptions gesturing_options(const BodyConfig *config, const GestureRequest *request, const GestureStyle *style)
{
    const GestureSettings *settings = &config->gesturing;
    return (GestureOptions){.amount = style->amount,
                            .additive = is_additive(config, request),
                            .may_cut_in = settings->cut_in,
                            .longest_hold = settings->longest_hold,
                            .transition = settings->auto_transition ? settings->transition : 0,
                            .noise = noise_of(settings, request)};
}
