/* The body as a pipeline: drivers -> layers -> blend -> constraints -> pose. No other file sees the whole of it. */
#include "bml/body/body.h"

#include "bml/base/prefetch.h"
#include "bml/body/anatomy/grip.h"
#include "bml/body/blend/emotes.h"
#include "bml/body/blend/legs.h"
#include "bml/body/blend/ownership.h"
#include "bml/body/blend/trunk.h"
#include "bml/body/constraints/clearance.h"
#include "bml/body/constraints/eyes.h"
#include "bml/body/constraints/hands.h"
#include "bml/body/drivers/ambient.h"
#include "bml/body/drivers/approach.h"
#include "bml/body/drivers/base.h"
#include "bml/body/drivers/clips.h"
#include "bml/body/drivers/gaze.h"
#include "bml/body/drivers/gesture.h"
#include "bml/body/drivers/gesture_map.h"
#include "bml/body/drivers/gesture_prepare.h"
#include "bml/body/drivers/head.h"
#include "bml/body/drivers/posture.h"
#include "bml/body/drivers/reach.h"
#include "bml/body/drivers/reach_plan.h"
#include "bml/body/drivers/talk.h"
#include "bml/body/drivers/talk_hands.h"
#include "bml/body/pipeline/contracts.h"
#include "bml/body/pipeline/seat.h"
#include "bml/body/pipeline/surroundings.h"

#include <stdlib.h>

/* Most bodies never have any, so it is made when it is first needed. */
typedef struct {
    StreamedBase stream;
    Clips clips;
    Mixer mixer;
} Animation;

/* What most steps leave alone comes last. */
struct Body {
    Animation *animation;
    Reaching *reaching; /* likewise */
    uint64_t serials;
    size_t yielding_acts;
    Inputs in;
    Posing posing;
    Clearance clearance;
    Saccade saccade;
    Gaze gaze;
    Walk walk;
    Ambient ambient;
    Talk talk;
    Arm arms[SIDE_COUNT];
    TalkHands talk_hands;
    Head head;
    Posture posture;
    Nearby nearby;
};

/* Radians in a step beyond which an animation's turn is a cut, which the head and arms do not resist. */
static const float CUT = 0.3F;

/* ---- A step ---- */

/* Seconds in which motion dies away when the act clock stops. */
static const float PAUSE_EASE = 0.09F;

static void advance_clocks(Inputs *in)
{
    bool running = in->running = in->moment.act_time != in->act_time || !in->begun;
    in->resumed = !in->begun || in->moment.now - in->now > 1.5 * TICK;
    in->now = in->moment.now;
    in->age += TICK;
    in->act_time = in->moment.act_time;
    in->rate += ((float)running - in->rate) * TICK / (PAUSE_EASE + TICK);
    if (fabsf((float)running - in->rate) < 1e-4F)
        in->rate = (float)running;
    in->clock = in->moment.act_time + PAUSE_EASE * (1 - in->rate);
    if (!in->begun)
        in->presence = (Limiter){in->moment.presence, in->moment.presence, 0};
    limiter_step(&in->presence, in->moment.presence, 30);
    for (BodyAct *act = in->acts; act != NULL; act = act->next)
        spring_step(&act->eased_amount, act->amount, 12, 4);
}

static void carry(Body *body, RootMotion motion)
{
    Inputs *in = &body->in;
    if (!motion.any)
        return;
    walk_carry(&body->walk, in, &in->layers.walk, motion);
    if (fabsf(motion.turn) > CUT)
        return;
    gaze_counter_turn(in, &in->layers.gaze, motion.turn);
    gesture_counter_turn(body->arms, motion.turn);
}

static void step_animation(Body *body)
{
    Animation *animation = body->animation;
    AnimationLayer *layer = &body->in.layers.animation;
    RootMotion streamed = {0}, played = {0};
    if (animation->stream.streaming)
        base_step(&animation->stream, &body->in, &streamed);
    layer->rooted = base_has_root(&animation->stream);
    for (Side side = 0; side < SIDE_COUNT; side++)
        layer->streamed_arms[side] = animation->stream.channels[joint_on(side, JOINT_UPPER_ARM)].weight.value;
    carry(body, streamed);
    layer->active = clips_step(&animation->clips, &body->in, &played) || animation->stream.streaming;
    layer->plays_clip = animation->clips.playback_count > 0;
    carry(body, played);
    if (!layer->active) {
        layer->head_weight = 0;
        animation->mixer.has_eyes = false;
    }
}

static void lay_animation(Animation *animation, Inputs *in)
{
    Mixer *mixer = &animation->mixer;
    pose_layer_clear(&mixer->base);
    pose_layer_clear(&mixer->clips);
    clips_lay(&animation->clips, in, &mixer->base, &mixer->clips);
    if (animation->stream.streaming)
        base_lay(&animation->stream, in, &mixer->base);
    mixer_watch_eyes(mixer, in, &in->layers.animation);
    CONTRACT(pose_layer_is_valid(&mixer->base) && pose_layer_is_valid(&mixer->clips));
}

/* Gaze and aim read where the trunk was at the last step, so there must be one. */
static void place_trunk(Body *body)
{
    Pose pose;
    legs_pose(&body->in, &body->in.placed, &pose);
    trunk_pose(&body->posing.twist, &body->in, &body->in.placed, &pose);
}

/* Turning the head moves the eyes, and so changes the turn a little. */
static void settle_gaze(Body *body)
{
    Inputs *in = &body->in;
    feet_place_ankles(&body->walk, in, &in->layers.walk);
    for (int pass = 0; pass < 3; pass++) {
        gaze_settle(&body->gaze, in, &in->layers.gaze);
        place_trunk(body);
    }
}

static void step_drivers(Body *body)
{
    Inputs *in = &body->in;
    Layers *layers = &in->layers;
    if (body->animation != NULL)
        step_animation(body);
    if (body->reaching != NULL)
        reach_unbend(body->reaching, layers);
    posture_step(&body->posture, in, &layers->posture);
    ambient_step(&body->ambient, in, &layers->ambient);
    prefetch_some(in->moment.prefetches);
    talk_step(&body->talk, in, &layers->talk);
    if (!in->begun)
        settle_gaze(body);
    prefetch_some(in->moment.prefetches);
    gaze_step(&body->gaze, in, &layers->gaze);
    head_step(&body->head, in, &layers->head);
    prefetch_some(in->moment.prefetches);
    talk_hands_step(&body->talk_hands, in, layers->talk_hands);
    prefetch_some(in->moment.prefetches);
    gesture_step(body->arms, in, layers->arms);
    if (body->reaching != NULL)
        reach_step(body->reaching, in, layers);
    walk_step(&body->walk, in, &layers->walk);
    if (body->animation != NULL && layers->animation.active)
        lay_animation(body->animation, in);
}

/* The trunk goes first, so that eyes and arms aim from where it really is. `mixer` is NULL with no animation. */
static void blend(Body *body, Mixer *mixer, Pose *pose, BodyEyes *eyes)
{
    Inputs *in = &body->in;
    ownership_step(&in->ownership, in);
    prefetch_some(in->moment.prefetches);
    legs_pose(in, &in->placed, pose);
    turn_legs_by_emotes(in, pose);
    trunk_pose(&body->posing.twist, in, &in->placed, pose);
    if (mixer != NULL) {
        mixer_trunk(mixer, &body->posing, in, &in->placed, pose);
        mixer_measure(mixer, in, &in->layers.animation);
    }
    prefetch_some(in->moment.prefetches);
    eyes_aim(&body->saccade, in, &in->placed, pose, eyes);
    if (body->reaching != NULL)
        reach_pose(body->reaching, in, in->layers.arms);
    prefetch_some(in->moment.prefetches);
    arms_pose(body->posing.arms, in, pose);
    turn_limbs_by_emotes(in, pose);
    if (mixer != NULL)
        mixer_limbs(mixer, &body->posing, in, pose, eyes);
}

static void constrain(Body *body, Mixer *mixer, Pose *pose)
{
    Inputs *in = &body->in;
    ArmShape arms[SIDE_COUNT];
    if (mixer != NULL)
        hands_compensate(in, mixer, pose);
    if (body->reaching != NULL)
        reach_spare(body->reaching, &body->nearby);
    prefetch_some(in->moment.prefetches);
    clearance_apply(&body->clearance, &body->nearby, &body->posing, in, &in->placed, pose,
                    mixer != NULL ? &mixer->overlay : NULL, arms);
    for (Side side = 0; side < SIDE_COUNT; side++)
        arm_follow_through(&body->posing.arms[side], in, side, &arms[side]);
    if (body->reaching != NULL)
        reach_finish(body->reaching, in, pose);
}

void body_step(Body *body, const BodyMoment *moment, Pose *pose, BodyEyes *eyes)
{
    Inputs *in = &body->in;
    in->moment = *moment;
    prefetch_some(in->moment.prefetches);
    advance_clocks(in);
    affect_step(&in->affect, moment->emotion);
    ownership_follow_settings(&in->ownership, in);
    step_drivers(body);
    CONTRACT(layers_are_valid(&in->layers));
    Mixer *mixer = in->layers.animation.active ? &body->animation->mixer : NULL;
    blend(body, mixer, pose, eyes);
    CONTRACT(ownership_is_valid(&in->ownership) && pose_is_valid(pose) && trunk_is_placed(in, pose));
    constrain(body, mixer, pose);
    CONTRACT(pose_is_valid(pose) && trunk_is_placed(in, pose));
    prefetch_some(in->moment.prefetches);
    in->begun = true;
}

void body_overlay(const Body *body, const Pose *pose, Overlay *overlay)
{
    if (body->in.layers.animation.active)
        *overlay = body->animation->mixer.overlay;
    else
        overlay_fill(&body->posing, &body->in, NULL, pose, 0, JOINT_COUNT, overlay);
}

void body_prefetch(const Body *body, int depth, Prefetches *list)
{
    if (depth == 0) {
        prefetch_add(list, body, offsetof(Body, in.figure.head_skin));
        prefetch_add(list, &body->posing, offsetof(Body, arms) - offsetof(Body, posing));
        for (const Arm *arm = body->arms; arm < body->arms + SIDE_COUNT; arm++)
            prefetch_add(list, arm, offsetof(Arm, drift));
        prefetch_add(list, &body->talk_hands, offsetof(TalkHands, hands[SIDE_RIGHT].stroke));
        prefetch_add(list, &body->head, sizeof body->head.next_nod);
        prefetch_add(list, &body->posture, offsetof(Posture, track.value));
        return;
    }
    const BodyAct *act = body->in.acts;
    for (int i = 1; i < depth && act != NULL; i++)
        act = act->next;
    if (act != NULL)
        prefetch_add(list, act, offsetof(BodyAct, gesture.options.standing));
    for (Side side = 0; side < SIDE_COUNT && depth == PREFETCH_DEPTHS - 1; side++)
        if ((act = body->arms[side].act) != NULL)
            prefetch_add(list, &act->keys[gesture_first_key(&act->gesture, side)],
                         (size_t)(act->gesture.key_count + STROKE_SIZES) * sizeof(Key));
}

/* ---- Between steps ---- */

Body *body_create(const BodyConfig *config, uint64_t seed, bool still)
{
    Body *body = memory_zeroed(1, sizeof *body);
    Inputs *in = &body->in;
    static const Props NO_PROPS;
    in->props = &NO_PROPS;
    in->still = still;
    in->rate = 1;
    in->presence = (Limiter){1, 1, 0};
    in->coexistence = coexistence_defaults();
    in->layers.animation.eyes_moved = -INFINITY;
    ambient_start(&body->ambient, random_derive(seed, "ambient"));
    in->habits = habits_of(random_derive(seed, "habits"));
    talk_start(&body->talk, random_derive(seed, "talk"));
    body->talk_hands.random.state = random_derive(seed, "hands");
    head_start(&body->head, random_derive(seed, "listening"));
    body->gaze.random.state = random_derive(seed, "gaze");
    body_configure(body, config);
    posture_step(&body->posture, in, &in->layers.posture);
    gesture_start(body->arms, in);
    body_place(body, (vec3){0, 0, 0}, 0);
    return body;
}

void body_destroy(Body *body)
{
    if (body != NULL && body->animation != NULL) {
        clips_free(&body->animation->clips);
        free(body->animation);
    }
    if (body != NULL) {
        walk_free(&body->walk);
        free(body->reaching);
    }
    free(body);
}

void body_configure(Body *body, const BodyConfig *config)
{
    body->in.config = config;
    figure_measure(&body->in.figure, config->build, config->physique);
    posture_refit(&body->posture, &body->in);
}

void body_coexist(Body *body, const Coexistence *settings)
{
    body->in.coexistence = *settings;
}

const Skeleton *body_skeleton(const Body *body)
{
    return &body->in.figure.skeleton;
}

void body_see_props(Body *body, const Props *props)
{
    body->in.props = props;
}

void body_notice_props(Body *body)
{
    posture_notice_props(&body->posture, &body->in);
}

void body_see_neighbours(Body *body, Neighbours neighbours)
{
    body->in.neighbours = neighbours;
}

Footprint body_footprint(const Body *body)
{
    return surroundings_own_footprint(&body->in);
}

void body_set_hand(Body *body, Side hand)
{
    body->in.habits.hand = hand;
}

void body_feel(Body *body, const char *style)
{
    affect_set_style(&body->in.affect,
                     style != NULL ? library_find(&body->in.config->styles, style, NULL, NULL) : NULL);
}

void body_place(Body *body, const float position[3], float yaw_degrees)
{
    Inputs *in = &body->in;
    in->moment = (BodyMoment){0};
    walk_place(&body->walk, in, &in->layers.walk, xyz(position[0], position[1], position[2]),
               remainderf(yaw_degrees, 360) * DEGREES);
    place_trunk(body);
    in->placed.sight = rotation_apply(in->placed.eyes.rotation, xyz(0, 0, 1));
    body_notice_props(body);
}

void body_return_to_neutral(Body *body)
{
    body->gaze.resting = body->gaze.resting_head = (Look){0};
    posture_reset(&body->posture, &body->in);
    if (body->reaching != NULL)
        reach_return(body->reaching, HANDS_BOTH);
}

static Animation *need_animation(Body *body)
{
    if (body->animation == NULL)
        body->animation = memory_zeroed(1, sizeof *body->animation);
    return body->animation;
}

void body_stream_base(Body *body, const BasePose *base, double now)
{
    StreamedBase *stream = &need_animation(body)->stream;
    base_hear(stream, &body->in, base, now);
    body->in.layers.animation.rooted = base_has_root(stream);
}

void body_set_base_clip(Body *body, const Clip *clip)
{
    if (clip != NULL || body->animation != NULL)
        clips_set_base(&need_animation(body)->clips, clip);
}

static Reaching *need_reaching(Body *body)
{
    if (body->reaching == NULL) {
        body->reaching = memory_zeroed(1, sizeof *body->reaching);
        body->reaching->self = body;
    }
    return body->reaching;
}

size_t body_handlings(const Body *body, const Handling **handlings)
{
    *handlings = body->reaching != NULL ? body->reaching->handlings : NULL;
    return body->reaching != NULL ? body->reaching->handling_count : 0;
}

void body_hold(Body *body, const Prop *prop)
{
    reach_hold(need_reaching(body), &body->in, prop);
}

const Prop *body_held(const Body *body, Side side, Placement *joint)
{
    const Prop *prop = body->reaching != NULL ? prop_of(body->reaching->hands[side].held) : NULL;
    if (prop == NULL || prop->holder != body)
        return NULL;
    *joint = body->reaching->hands[side].joint;
    return prop;
}

bool body_offer(Body *body, const Handling *offer, Handling *taken)
{
    return reach_offer(need_reaching(body), &body->in, offer, taken);
}

void body_hand_over(Body *body, const Handling *offer)
{
    body->reaching->hands[offer->side].task->done = true;
}

const char *body_cannot_lift(const Body *body, const Prop *prop)
{
    return prop_is_furniture(prop)                                 ? "it is furniture"
           : grip_hands_needed(&body->in.figure, prop, false) == 0 ? "it is too large"
                                                                   : NULL;
}

/* ---- Acts. Each goes to the driver of its kind, which prepares and plans it, reports its setbacks and lets it go.
 * ---- */

static Forecast *present(const Body *body, Forecast *forecast)
{
    const Inputs *in = &body->in;
    *forecast = (Forecast){.in = in,
                           .time = in->clock,
                           .position = in->layers.walk.position,
                           .heading = in->layers.walk.heading,
                           .resting_look = body->gaze.resting};
    gesture_begin_forecast(body->arms, forecast);
    posture_begin_forecast(&body->posture, in, forecast);
    if (body->reaching != NULL)
        reach_begin_forecast(body->reaching, forecast);
    return forecast;
}

static GestureRequest with_forecast(const Body *body, GestureRequest request, Forecast *room)
{
    request.forecast = request.forecast != NULL ? request.forecast : present(body, room);
    return request;
}

BodyAct *body_prepare_gesture(Body *body, const GestureRequest *request, Problem *problem)
{
    Forecast room;
    GestureRequest whole = with_forecast(body, *request, &room);
    return gesture_prepare(&whole, problem);
}

const char *body_mapped_clip(const Body *body, const GestureRequest *request)
{
    Forecast room;
    GestureRequest whole = with_forecast(body, *request, &room);
    return gesturing_clip(&body->in, &whole);
}

bool body_maps_lexeme(const Body *body, const char *lexeme)
{
    return lexeme != NULL && library_find(&body->in.config->gesture_map, lexeme, NULL, NULL) != NULL;
}

BodyAct *body_prepare_head(Body *body, const HeadRequest *request, Problem *problem)
{
    return head_prepare(&body->in, request, problem);
}

BodyAct *body_prepare_posture(Body *body, const PostureRequest *request, Problem *problem)
{
    BodyAct *act = posture_prepare(present(body, &(Forecast){0}), request, problem);
    if (act != NULL && request->seat != NULL)
        body_approach(body, act, &(WalkRequest){.seat = prop_ref(request->seat)});
    return act;
}

Bearing body_bearing(const Body *body)
{
    const WalkLayer *walk = &body->in.layers.walk;
    Bearing bearing = {.yaw = remainderf(walk->facing / DEGREES, 360)};
    glm_vec3_copy((float *)walk->position.raw, bearing.position);
    posture_describe(&body->posture, &body->in, &bearing);
    return bearing;
}

bool body_take_bearing(Body *body, const Bearing *bearing, Problem *problem)
{
    Inputs *in = &body->in;
    PostureRequest request = {bearing->stance, bearing->parts, bearing->part_count, true, bearing->seat};
    BodyAct *act = posture_prepare(present(body, &(Forecast){0}), &request, problem);
    if (act == NULL)
        return false;
    vec3s position = xyz(bearing->position[0], bearing->position[1], bearing->position[2]);
    float yaw = bearing->seat != NULL ? bearing->seat->yaw / DEGREES : bearing->yaw;
    if (bearing->seat != NULL) {
        position.y = prop_top(bearing->seat).y - bearing->seat->size.y;
        position = seat_standing_place(in, bearing->seat, position);
    }
    body_place(body, position.raw, yaw);
    act->serial = ++body->serials;
    posture_begin_in(&body->posture, in, &in->layers.posture, act);
    act->serial = 0;
    body_release(body, act);
    gesture_start(body->arms, in);
    body_place(body, position.raw, yaw); /* Again, for the feet and trunk of this posture. */
    return true;
}

BodyAct *body_prepare_gaze(Body *body, const GazeRequest *request)
{
    return gaze_prepare(present(body, &(Forecast){0}), request);
}

BodyAct *body_prepare_walk(Body *body, const WalkRequest *request)
{
    walk_make_ready(&body->walk);
    return walk_prepare(present(body, &(Forecast){0}), request);
}

bool body_gesture_reaches(const Body *body, const char *name)
{
    const Gesture *gesture = name != NULL ? library_find(&body->in.config->gestures, name, NULL, NULL) : NULL;
    return gesture != NULL && name_matches(gesture->named.name, "REACH");
}

BodyAct *body_prepare_reach(Body *body, const ReachRequest *request)
{
    need_reaching(body);
    BodyAct *act = reach_prepare(request);
    body_approach(body, act, &(WalkRequest){.unless_within = INFINITY});
    return act;
}

BodyAct *body_prepare_clip(Body *body, const ClipRequest *request)
{
    need_animation(body);
    return clips_prepare(request);
}

Forecast *forecast_create(const Body *body)
{
    return present(body, memory_zeroed(1, sizeof(Forecast)));
}

void forecast_free(Forecast *forecast)
{
    free(forecast);
}

bool forecast_outdates(const Forecast *forecast, const BodyAct *act)
{
    return act->kind == ACT_GESTURE && gesture_is_outdated(forecast, act);
}

static Needs plan_alone(const Forecast *forecast, BodyAct *act, const double *times)
{
    switch (act->kind) {
    case ACT_GESTURE:
        return gesture_plan(forecast, act, times);
    case ACT_HEAD:
        return head_plan(act, times);
    case ACT_GAZE:
        return gaze_plan(forecast, act);
    case ACT_POSTURE:
        return posture_plan(forecast, act);
    case ACT_WALK:
        return walk_plan(forecast, act);
    case ACT_REACH:
        return reach_plan(forecast, act);
    case ACT_CLIP:
        break;
    }
    return clips_plan(act);
}

Needs forecast_plan(const Forecast *forecast, BodyAct *act, const double *times)
{
    if (act->kind == ACT_REACH)
        reach_choose_approach(forecast, act);
    return act->approach != NULL ? approach_plan(forecast, act, times, plan_alone) : plan_alone(forecast, act, times);
}

void body_approach(Body *body, BodyAct *act, const WalkRequest *request)
{
    act->approach = body_prepare_walk(body, request);
    act->approach->route->leads = true;
    double unknown[SYNC_POINTS] = {body->in.clock};
    for (int point = 1; point < SYNC_POINTS; point++)
        unknown[point] = INFINITY;
    forecast_plan(present(body, &(Forecast){0}), act, unknown);
}

const float *body_act_phases(const BodyAct *act)
{
    return act->approach != NULL ? act->approach->route->phases : act->phases;
}

void forecast_add(Forecast *forecast, const BodyAct *act, const double *own_times)
{
    double times[SYNC_POINTS], of_walk[2], of_act[SYNC_POINTS];
    if (act->approach != NULL) {
        approach_divide(act, own_times, of_walk, of_act);
        act_spread_times(act->approach, of_walk, times);
        walk_add_to_forecast(forecast, act->approach, times);
        own_times = of_act;
    }
    act_spread_times(act, own_times, times);
    if (act->kind == ACT_GESTURE)
        gesture_add_to_forecast(forecast, act, times);
    else if (act->kind == ACT_GAZE)
        gaze_add_to_forecast(forecast, act, times);
    else if (act->kind == ACT_POSTURE)
        posture_add_to_forecast(forecast, act, times);
    else if (act->kind == ACT_WALK)
        walk_add_to_forecast(forecast, act, times);
    else if (act->kind == ACT_REACH)
        reach_add_to_forecast(forecast, act, times);
}

static Setback setback_of(Body *body, BodyAct *act)
{
    const Inputs *in = &body->in;
    if (act->yields && act->spent)
        return (Setback){.kind = clock_passed(in, act->times[AT_STROKE]) ? SETBACK_SHORT : SETBACK_LOST};
    if (act->approach != NULL && !act->approach->route->arrived)
        return approach_setback(&body->walk, in, act);
    if (in->clock < act->times[AT_START])
        return (Setback){0};
    switch (act->kind) {
    case ACT_GESTURE:
        return gesture_setback(body->arms, in, act);
    case ACT_HEAD:
        return head_setback(&body->head, in, act);
    case ACT_GAZE:
        return gaze_setback(&body->gaze, in, act);
    case ACT_POSTURE:
        return posture_setback(&body->posture, in, act);
    case ACT_WALK:
        return act->route->leads ? (Setback){0} : walk_setback(&body->walk, in, act);
    case ACT_REACH:
        return reach_setback(in, act);
    case ACT_CLIP:
        break;
    }
    return (Setback){0};
}

size_t body_setbacks(Body *body, Setback *setbacks, size_t room)
{
    size_t count = 0;
    for (BodyAct *act = body->in.acts; act != NULL && body->in.running && count < room; act = act->next) {
        Setback setback = act->owner != NULL ? setback_of(body, act) : (Setback){0};
        if (setback.kind == SETBACK_NONE || (setback.kind == SETBACK_SHORT && act->fell_short))
            continue;
        act->fell_short |= setback.kind == SETBACK_SHORT;
        setback.owner = act->owner;
        if (act->yields)
            setback.what = setback.why = NULL;
        setbacks[count++] = setback;
    }
    return count;
}

static void give_way(BodyAct *act, const BodyAct *other)
{
    bool same_part = act->kind == ACT_HEAD
                         ? other->kind == ACT_HEAD
                         : act->kind == ACT_GESTURE &&
                               (other->kind == ACT_CLIP ||
                                (other->kind == ACT_GESTURE && (other->gesture.hands & act->gesture.hands) != 0));
    act->spent |=
        same_part && act->times[AT_START] < other->times[AT_RELAX] && other->times[AT_START] < act->times[AT_RELAX];
}

static void play_alone(Body *body, BodyAct *act, const double *times)
{
    act_spread_times(act, times, act->times);
    body->yielding_acts += act->yields && act->serial == 0;
    for (BodyAct *other = body->in.acts; other != NULL && body->yielding_acts > 0; other = other->next)
        if (other->yields != act->yields)
            give_way(act->yields ? act : other, act->yields ? other : act);
    if (act->serial != 0)
        return;
    act->serial = ++body->serials;
    act->eased_amount = spring_at(act->amount);
    act->next = body->in.acts;
    if (act->next != NULL)
        act->next->previous = act;
    body->in.acts = act;
}

void body_play(Body *body, BodyAct *act, const double *times)
{
    double of_walk[2], of_act[SYNC_POINTS];
    if (act->approach != NULL) {
        approach_divide(act, times, of_walk, of_act);
        play_alone(body, act->approach, of_walk);
    }
    play_alone(body, act, act->approach != NULL ? of_act : times);
}

static void withdraw(Body *body, BodyAct *act)
{
    Inputs *in = &body->in;
    *(act->previous != NULL ? &act->previous->next : &in->acts) = act->next;
    if (act->next != NULL)
        act->next->previous = act->previous;
    body->yielding_acts -= act->yields;
    switch (act->kind) {
    case ACT_GESTURE:
        gesture_let_go(body->arms, in, in->layers.arms, act);
        break;
    case ACT_HEAD:
        head_let_go(&body->head, act);
        break;
    case ACT_GAZE:
        gaze_let_go(&body->gaze, in, act);
        break;
    case ACT_POSTURE:
        posture_let_go(&body->posture, in, act);
        break;
    case ACT_WALK:
        walk_let_go(&body->walk, in, &in->layers.walk, act);
        break;
    case ACT_REACH:
        reach_let_go(body->reaching, in, act);
        break;
    case ACT_CLIP:
        clips_let_go(&body->animation->clips, act);
        break;
    }
}

static void release_alone(Body *body, BodyAct *act)
{
    if (act->serial != 0)
        withdraw(body, act);
    if (act->kind == ACT_POSTURE)
        free(act->mix);
    if (act->kind == ACT_WALK)
        free(act->route);
    if (act->kind == ACT_CLIP)
        clip_release(act->clip.clip);
    free(act);
}

void body_release(Body *body, BodyAct *act)
{
    if (act != NULL && act->approach != NULL)
        release_alone(body, act->approach);
    if (act != NULL)
        release_alone(body, act);
}
