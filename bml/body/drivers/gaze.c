#include "bml/body/drivers/gaze.h"

#include "bml/math/hot.h"

/* Radians a second. */
static const float HEAD_SPEED = 3.6F, SPINE_SPEED = 1.7F;

/* The other person is in front within the first angle, and stays so until the second. */
static const float IN_FRONT = 65 * DEGREES, OUT_OF_SIGHT = 80 * DEGREES;

/* A look has arrived when the eyes and the head are this near their goals. It is given up after so many seconds. */
static const float EYES_THERE = 2.5F * DEGREES, HEAD_THERE = 10 * DEGREES, LONGEST_LOOK = 4;

/* People who talk stand at most this far from facing each other. */
static const float CONVERSING = 30 * DEGREES;

static const float QUICKEST_HEAD = 14;
static const float MOST_HEAD_PITCH = 40 * DEGREES, FAR = 50;

/* For each influence: the share of a turn that the spine takes, the most that it does, and how low it bends. */
static const struct {
    float share, most, low;
} SPINE[] = {
    [INFLUENCE_ANY] = {0.08F, 45 * DEGREES, 0.5F},
    [INFLUENCE_EYES] = {0, 0, 0.5F},
    [INFLUENCE_HEAD] = {0, 0, 0.5F},
    [INFLUENCE_SHOULDER] = {0.35F, 32 * DEGREES, 0},
    [INFLUENCE_WAIST] = {0.55F, 52 * DEGREES, 1},
    [INFLUENCE_WHOLE] = {0.4F, 45 * DEGREES, 1},
};

typedef struct {
    float yaw, pitch, distance;
} Sight;

static Sight sight_from(const Inputs *in, Placement eyes, const Look *look)
{
    const GazeLayer *layer = &in->layers.gaze;
    Sight sight = {look->left, look->up, FAR};
    if (!look->has_target)
        return sight;
    vec3s away = placement_local(eyes, aim_point(&look->target));
    Lanes angles = angles_of(away, away);
    /* A target that is straight behind must not flip from one shoulder to the other. */
    sight.yaw = angle_near(sight.yaw + angles[0], within(layer->turn.value[GAZE_HEAD_YAW], 0.4F));
    sight.pitch = within(sight.pitch + angles[1], GLM_PI_2f);
    sight.distance = glm_clamp(glms_vec3_norm(away), 0.15F * in->figure->scale, FAR);
    return sight;
}

static Sight sight_of(const Inputs *in, const Look *look)
{
    return sight_from(in, (Placement){facing_of(in), in->placed.eyes.position}, look);
}

static bool turns_feet(const Look *look, float yaw)
{
    return look->influence == INFLUENCE_WHOLE || (look->influence == INFLUENCE_ANY && fabsf(yaw) > 115 * DEGREES);
}

BodyAct *gaze_prepare(const Forecast *present, const GazeRequest *request)
{
    BodyAct *act = act_create(ACT_GAZE, 0);
    act->lasting = request->lasting;
    act->look = (Look){.set = true,
                       .has_target = request->target != NULL,
                       .head_only = request->head_only,
                       .target = request->target != NULL ? *request->target : (Aim){0},
                       .influence = request->influence,
                       .left = remainderf(request->offset_left, 360) * DEGREES,
                       .up = remainderf(request->offset_up, 360) * DEGREES};
    if (request->head_only && (request->influence == INFLUENCE_ANY || request->influence == INFLUENCE_EYES))
        act->look.influence = INFLUENCE_HEAD;
    if (present->in->figure->has_fixed_eyes && act->look.influence == INFLUENCE_EYES)
        act->look.influence = INFLUENCE_HEAD;
    gaze_plan(present, act);
    return act;
}

static float seconds_to_swing(float turn)
{
    return glm_max(turn - HEAD_THERE, 0) / HEAD_SPEED;
}

Needs gaze_plan(const Forecast *forecast, BodyAct *act)
{
    const Inputs *in = forecast->in;
    Look *look = &act->look;
    float recline = GLM_PI_2f * forecast->goal.at[POSTURE_LYING];
    Placement eyes = {rotation_toward(forecast->heading, recline), forecast_point(forecast, in->placed.eyes.position)};
    Sight to = sight_from(in, eyes, look),
          from = {in->layers.gaze.turn.value[GAZE_HEAD_YAW], in->layers.gaze.turn.value[GAZE_HEAD_PITCH], FAR};
    if (forecast->time > in->clock + 0.4)
        from = sight_from(in, eyes,
                          forecast->time < forecast->look_until ? &forecast->passing_look : &forecast->resting_look);
    look->turn = glm_max(fabsf(to.yaw - from.yaw), fabsf(to.pitch - from.pitch));
    float seconds = 0.35F + (turns_feet(look, to.yaw) ? 0.45F : 0.25F) * look->turn;
    act->phases[0] = look->influence == INFLUENCE_EYES ? 0.2F : seconds + (look->head_only ? 0.25F : 0);
    act->phases[1] = 1.2F;
    act->phases[2] = 0.5F;
    /* The head stops short of its target, and need not go as far as `turn`. */
    bool turns_head = look->influence != INFLUENCE_EYES && look->turn > 2 * HEAD_THERE;
    float least = turns_head ? seconds_to_swing(glm_min(look->turn, 100 * DEGREES) - HEAD_THERE) + 2 / QUICKEST_HEAD
                             : TICK + glm_min(look->turn, in->config->gaze.eye_range) / SACCADE_SPEED;
    return (Needs){act_sync_of(act, AT_READY), least, INFINITY, 0};
}

static void make_resting(Gaze *gaze, BodyAct *act)
{
    Look *resting = act->look.head_only ? &gaze->resting_head : &gaze->resting;
    act->spent = true;
    act->look.since = act->times[AT_START];
    if (!resting->set || resting->since <= act->look.since)
        *resting = act->look;
}

void gaze_let_go(Gaze *gaze, const Inputs *in, BodyAct *act)
{
    if (act->lasting && !act->spent && clock_reached(in, act->times[AT_END]))
        make_resting(gaze, act);
}

typedef struct {
    BodyAct *eyes, *head, *glance;
} Claims;

static Claims find_claims(Gaze *gaze, const Inputs *in)
{
    Claims claims = {0};
    for (BodyAct *act = in->acts; act != NULL; act = act->next) {
        if (act->kind != ACT_GAZE || act->spent || in->clock < act->times[AT_START])
            continue;
        if (act->lasting && in->clock >= act->times[AT_END])
            make_resting(gaze, act);
        if (in->clock >= act->times[AT_RELAX])
            continue;
        if (act->yields) {
            claims.glance = act_is_later(act, claims.glance) ? act : claims.glance;
            continue;
        }
        if (!act->look.head_only && act_is_later(act, claims.eyes))
            claims.eyes = act;
        if (act->look.influence != INFLUENCE_EYES && act_is_later(act, claims.head))
            claims.head = act;
    }
    return claims;
}

/* What a hand is about to point at or touch, or NULL. */
static const Aim *pointed_at(const Inputs *in)
{
    for (Side side = 0; side < SIDE_COUNT && !in->still; side++) {
        const BodyAct *act = in->layers.arms[side].act;
        if (in->layers.arms[side].reaches && in->layers.arms[side].sought != NULL)
            return in->layers.arms[side].sought;
        if (arm_points(&in->layers.arms[side]) && act->gesture.has_target && in->clock >= act->times[AT_START] &&
            in->clock < act->times[AT_STROKE] + 0.3)
            return &act->gesture.target;
    }
    return NULL;
}

/* With nothing asked for, it looks where it points or walks, or else at the other person if they are in front. */
static Look idle_look(Gaze *gaze, const Inputs *in, Sight *sight)
{
    const Aim *pointed = pointed_at(in);
    if (pointed != NULL) {
        Look look = {.has_target = true, .target = *pointed, .influence = INFLUENCE_HEAD};
        *sight = sight_of(in, &look);
        return look;
    }
    Look look = {.has_target = in->moment.other != NULL, .target.moving = in->moment.other};
    *sight = sight_of(in, &look);
    float aside = fabsf(sight->yaw);
    gaze->sees_other = look.has_target &&
                       (in->moment.faces_other || aside < (gaze->sees_other ? OUT_OF_SIGHT : IN_FRONT)) &&
                       !in->layers.walk.travelling && in->layers.posture.recline < 0.5F;
    look.has_target = gaze->sees_other;
    look.converses = gaze->sees_other && in->moment.faces_other;
    if (!look.has_target) {
        look.left = within(0.3F * in->layers.walk.turn_speed, 0.6F);
        *sight = sight_of(in, &look);
    }
    return look;
}

/* Small darts about the face that it looks at, and now and then a glance away: up to think, or down and aside. */
static void wander(Gaze *gaze, const Inputs *in, GazeLayer *layer, Manner manner)
{
    const GazeSettings *settings = &in->config->gaze;
    Random *random = &gaze->random;
    if (in->age >= gaze->next_dart) {
        layer->dart[0] = random_range(random, -1, 1);
        layer->dart[1] = random_range(random, -0.8F, 0.4F);
        gaze->next_dart = in->age + 0.35F + 2 * random_range(random, 0, 1) * random_range(random, 0.3F, 1);
    }
    /* Whoever looks about looks back as soon as there is talk. */
    if (manner != gaze->manner || (has_turn(in) && in->age + 1.3 < gaze->glance_end))
        gaze->glance_end = fmin(gaze->glance_end, in->age);
    gaze->manner = manner;
    if (in->age >= gaze->glance_end)
        gaze->glance[0] = gaze->glance[1] = 0;
    /* Counted down at the manner's own rate, so that a change of manner tells at once. */
    gaze->next_glance += settings->glances[manner] / 60 * TICK;
    /* A speaker looks away as it sets out on a phrase, and not in the middle of a pause. */
    const SpeechOutlook *speech = has_turn(in) ? in->moment.speech : NULL;
    bool may =
        speech == NULL || (speech->phrase.start < 0.3F && speech->phrase.start > -0.3F && speech->phrase.end > 1.2F);
    if (gaze->next_glance < 1 || in->age < gaze->glance_end + 0.8 || !may)
        return;
    gaze->next_glance = random_range(random, -0.6F, 0.6F);
    float side = random_range(random, 0, 1) < 0.5F ? -1 : 1;
    if (manner == MANNER_IDLE && speech == NULL) {
        /* One who waits looks about the room, and takes its time. */
        gaze->glance[0] = side * random_range(random, 12, 58) * DEGREES;
        gaze->glance[1] = random_range(random, -20, 7) * DEGREES;
        gaze->glance_end = in->age + random_range(random, 1.2F, 5);
        return;
    }
    gaze->glance[0] = side * random_range(random, 9, speech != NULL ? 24 : 16) * DEGREES;
    gaze->glance[1] = random_range(random, -11, speech != NULL ? 9 : 3) * DEGREES;
    gaze->glance_end = in->age + random_range(random, 0.6F, 1.3F);
}

/* One that was asked for takes the place of the next that would come by itself. */
static void glance_away(Gaze *gaze, const Inputs *in, const Look *glance, Sight *seen, Sight *faced)
{
    float followed = glance->influence == INFLUENCE_EYES ? 0 : 0.45F;
    seen->yaw += glance->left;
    seen->pitch += glance->up;
    faced->yaw += followed * glance->left;
    faced->pitch += followed * glance->up;
    gaze->glance_end = in->age;
    gaze->next_glance = 0;
}

static float beyond(float angle, float range)
{
    return angle - within(angle, range);
}

static void ask_for_turn(const Inputs *in, GazeLayer *layer, const Look *look, float yaw)
{
    bool turns = look->has_target && turns_feet(look, yaw * (layer->turn_wish != 0 ? 1.15F : 1));
    turns &= in->coexistence.drivers[DRIVER_GAZE];
    if (look->converses && in->coexistence.drivers[DRIVER_GAZE]) {
        layer->turn_wish = beyond(yaw, CONVERSING);
        return;
    }
    layer->turn_wish = !turns ? 0 : look->influence == INFLUENCE_WHOLE ? yaw : beyond(yaw, 45 * DEGREES);
}

static void turn_head_and_spine(Gaze *gaze, const Inputs *in, GazeLayer *layer, const Look *look, Sight sight,
                                float rate)
{
    float range = in->config->gaze.head_range, presence = drive_of(in, DRIVER_GAZE);
    float from_facing =
        angle_near(sight.yaw + in->layers.walk.heading - in->layers.walk.facing, within(layer->turn_wish, 0.6F));
    ask_for_turn(in, layer, look, from_facing);
    /* A turn of the whole body would carry the head past its target, unless it gives way in good time. */
    rate = layer->turn_wish != 0 ? glm_max(rate, 9) : rate;
    sight.yaw -= look->has_target ? in->layers.walk.turn_speed * glm_min(2 / rate, 0.25F) : 0;

    /* Left to itself, the head stops short and lets the eyes do the rest. */
    float slack = look->head_only || in->figure->has_fixed_eyes ? 0 : look->influence == INFLUENCE_ANY ? 0.25F : 0.08F;
    float yaw = sight.yaw - within(slack * sight.yaw, 12 * DEGREES);
    float pitch = sight.pitch - within(1.3F * slack * sight.pitch, 12 * DEGREES);

    float share = look->converses ? 0.35F : SPINE[look->influence].share, most = SPINE[look->influence].most;
    float spine_yaw = within(share * yaw + beyond((1 - share) * yaw, 0.75F * range), most);
    float spine_pitch = within(0.5F * share * pitch + 0.5F * beyond(pitch, 0.75F * MOST_HEAD_PITCH), 0.4F * most);
    yaw = spine_yaw + within(yaw - spine_yaw, range);
    pitch = spine_pitch + within(pitch - spine_pitch, MOST_HEAD_PITCH);
    /* A look that needs only a little of the spine leaves it to the animation. */
    float lean = glm_max(fabsf(spine_yaw), fabsf(spine_pitch));
    layer->turns_spine = look->influence >= INFLUENCE_SHOULDER || lean > (layer->turns_spine ? 6 : 9) * DEGREES;
    Lanes goal = (Lanes){yaw, pitch, spine_yaw, spine_pitch} * presence;
    if ((!in->begun && !look->set) || !in->coexistence.drivers[DRIVER_GAZE]) {
        layer->turn = (Springs){goal, goal, {0}};
        layer->low_share = in->begun ? layer->low_share : spring_at(SPINE[look->influence].low);
    }
    Lanes turn = springs_step(&layer->turn, goal, (Lanes){1, 1, 0.65F, 0.65F} * rate,
                              (Lanes){HEAD_SPEED, HEAD_SPEED, SPINE_SPEED, SPINE_SPEED});
    gaze->head_off = glm_max(fabsf(yaw - turn[GAZE_HEAD_YAW]), fabsf(pitch - turn[GAZE_HEAD_PITCH]));
    spring_step(&layer->low_share, SPINE[look->influence].low, 5, 2);
}

/* Quick enough to be there by `ready`, within what a neck will do. It does not slow down if `ready` is put off. */
static float head_rate(BodyAct *act)
{
    if (act == NULL)
        return 7.5F;
    float seconds = (float)fmin(act->times[AT_READY] - act->times[AT_START], 10) + 0.01F;
    float rate = glm_max(5.5F / seconds, 3.2F / glm_max(seconds - seconds_to_swing(act->look.turn), 0.01F));
    return act->look.rate = glm_clamp(rate, glm_max(act->look.rate, 3), QUICKEST_HEAD);
}

static const Look *resting_head_look(const Gaze *gaze, const Look *idle)
{
    bool turns_head = gaze->resting.set && gaze->resting.influence != INFLUENCE_EYES;
    if (gaze->resting_head.set && (!turns_head || gaze->resting_head.since >= gaze->resting.since))
        return &gaze->resting_head;
    return turns_head ? &gaze->resting : idle;
}

/* When a look ends, the head waits a moment in case another follows. */
static const Look *debounced(Gaze *gaze, const Inputs *in, GazeLayer *layer, const Look *look, float rate)
{
    if (look->set) {
        layer->holding = *look;
        gaze->held_at = in->age;
        layer->take_seconds = glm_clamp(4.5F / rate, LEAST_BLEND, 1);
    } else if (in->resumed || in->age - gaze->held_at > in->coexistence.debounce) {
        layer->holding = (Look){0};
    }
    return layer->holding.set && !look->set ? &layer->holding : look;
}

/* With nothing to look at, the head goes with the animation, so that a look starts from there. The eyes go too, if it
 * turns too far for them. */
static void follow_animation(Gaze *gaze, const Inputs *in, const Look *eyes, const Look *head, Sight *seen,
                             Sight *faced)
{
    const AnimationLayer *animation = &in->layers.animation;
    if (animation->head_weight == 0 || head->set)
        return;
    Sight animated = {animation->head_direction[0], animation->head_direction[1], FAR};
    faced->yaw = glm_lerp(faced->yaw, animated.yaw, animation->head_weight);
    faced->pitch = glm_lerp(faced->pitch, animated.pitch, animation->head_weight);
    float apart = glms_vec3_norm(xyz(faced->yaw - seen->yaw, 1.25F * (faced->pitch - seen->pitch), 0));
    gaze->follows_animation = apart > (gaze->follows_animation ? 0.55F : 0.8F) * in->config->gaze.eye_range;
    if (gaze->follows_animation && !eyes->set)
        *seen = (Sight){faced->yaw, faced->pitch, FAR};
}

HOT void gaze_step(Gaze *gaze, const Inputs *in, GazeLayer *layer)
{
    Claims claims = find_claims(gaze, in);
    Sight unasked = {0};
    Look idle = claims.eyes != NULL && claims.head != NULL ? (Look){0} : idle_look(gaze, in, &unasked);
    const Look *eyes = claims.eyes != NULL ? &claims.eyes->look : gaze->resting.set ? &gaze->resting : &idle;
    const Look *head = claims.head != NULL ? &claims.head->look : resting_head_look(gaze, &idle);
    float rate = head_rate(claims.head);
    head = debounced(gaze, in, layer, head, rate);
    Sight seen = eyes == &idle ? unasked : sight_of(in, eyes);
    Sight faced = head == eyes ? seen : head == &idle ? unasked : sight_of(in, head);
    layer->idle = !eyes->set && eyes->influence == INFLUENCE_ANY;
    follow_animation(gaze, in, eyes, head, &seen, &faced);
    /* Eyes with nothing to look at go with a head that is turned too far for them. */
    if (!eyes->set && head->set && fabsf(faced.yaw - seen.yaw) > 0.85F * in->config->gaze.eye_range)
        seen = (Sight){layer->turn.lead[GAZE_HEAD_YAW], layer->turn.lead[GAZE_HEAD_PITCH], FAR};

    if (claims.glance != NULL && layer->idle && !head->set)
        glance_away(gaze, in, &claims.glance->look, &seen, &faced);
    if (!in->still) {
        wander(gaze, in, layer, in->moment.manner);
        float dart = eyes->set ? glm_min(in->config->gaze.saccade_size, 0.4F * DEGREES) : in->config->gaze.saccade_size;
        float glance = eyes->set ? 0 : 1,
              followed = head->set ? 0 : glance * (0.55F + 0.4F * glm_smoothstep(0.2F, 0.7F, fabsf(gaze->glance[0])));
        seen.yaw += dart * layer->dart[0] + glance * gaze->glance[0];
        seen.pitch += dart * layer->dart[1] + glance * gaze->glance[1];
        faced.yaw += followed * gaze->glance[0];
        faced.pitch += followed * gaze->glance[1];
    }
    turn_head_and_spine(gaze, in, layer, head, faced, rate);
    spring_step(&layer->engaged, head->set, 4, 4);
    if (!in->begun)
        layer->nearness = spring_at(1 / seen.distance);
    spring_step(&layer->nearness, 1 / seen.distance, 40, 100);

    layer->goal = rotation_apply(facing_of(in), direction_toward(seen.yaw, seen.pitch));
    layer->focus = moved(in->placed.eyes.position, layer->goal, seen.distance);
    layer->target = eyes->set ? eyes->target.owner : NULL;
    layer->snaps = !in->begun && !eyes->set;
    if (in->layers.animation.rooted)
        layer->turn_wish = 0;
}

/* A look that is overridden for a while arrives when it is handed back. */
static Setback overridden(const BodyAct *act, const BodyAct *rival)
{
    const char *what = act->look.head_only ? "the head" : "the eyes";
    if (act->lasting)
        return taken_by(rival, rival->lasting ? SETBACK_LOST : SETBACK_SHORT, what);
    if (rival->times[AT_RELAX] < act->times[AT_RELAX])
        return waits_for(rival, what, act, rival->times[AT_RELAX] + 2 * TICK);
    return taken_by(rival, SETBACK_LOST, what);
}

Setback gaze_setback(Gaze *gaze, const Inputs *in, const BodyAct *act)
{
    const GazeLayer *layer = &in->layers.gaze;
    double ready = act->times[AT_READY];
    if (act->spent || clock_passed(in, ready) || !clock_about_to_pass(in, ready) || drive_of(in, DRIVER_GAZE) < 1)
        return (Setback){0};
    Claims claims = find_claims(gaze, in);
    if (act->yields)
        return (Setback){.kind =
                             claims.glance == act && layer->idle && !layer->holding.set ? SETBACK_NONE : SETBACK_LOST};
    const BodyAct *holder = act->look.head_only ? claims.head : claims.eyes;
    if (holder != act)
        return holder != NULL ? overridden(act, holder) : (Setback){0};

    float eyes = act->look.head_only ? 0 : in->placed.eyes_off - EYES_THERE;
    float left = glm_max(eyes, claims.head == act ? gaze->head_off - HEAD_THERE : 0);
    if (left <= 0)
        return (Setback){0};
    float speed = fabsf(layer->turn.velocity[GAZE_HEAD_YAW] + in->layers.walk.turn_speed) +
                  fabsf(layer->turn.velocity[GAZE_HEAD_PITCH]);
    bool in_range = !act->look.head_only && in->placed.eyes_moving;
    bool settled = !in_range && gaze->head_off < 1.5F * DEGREES && fabsf(in->layers.walk.turn_speed) < 0.05F;
    if (settled || in->clock > act->times[AT_START] + LONGEST_LOOK)
        return (Setback){.kind = SETBACK_SHORT, .why = "it lies further round than the look can turn"};
    float seconds = left / (in_range && eyes == left ? SACCADE_SPEED : glm_max(speed, 0.5F * HEAD_SPEED));
    return late_until(act, AT_READY, in->clock + glm_max(seconds, 2 * TICK) + 2 * TICK);
}

void gaze_settle(Gaze *gaze, const Inputs *in, GazeLayer *layer)
{
    Sight sight;
    Look idle = idle_look(gaze, in, &sight);
    turn_head_and_spine(gaze, in, layer, &idle, sight, head_rate(NULL));
}

void gaze_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times)
{
    if (act->look.influence == INFLUENCE_EYES || act->yields)
        return;
    *(act->lasting ? &forecast->resting_look : &forecast->passing_look) = act->look;
    forecast->look_until = act->lasting ? forecast->look_until : times[AT_END];
}

void gaze_counter_turn(const Inputs *in, GazeLayer *layer, float turn)
{
    if (!layer->holding.has_target)
        return;
    float held = turn * in->ownership.taken[REGION_HEAD].value;
    layer->turn.lead[GAZE_HEAD_YAW] -= held;
    layer->turn.value[GAZE_HEAD_YAW] -= held;
}
