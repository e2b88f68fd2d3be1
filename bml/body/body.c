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
#include "bml/body/drivers/base.h"
#include "bml/body/drivers/talk.h"
#include "bml/body/drivers/talk_hands.h"
#include "bml/body/pipeline/contracts.h"
#include "bml/body/pipeline/seat.h"
#include "bml/body/pipeline/surroundings.h"
#include "bml/body/playing.h"
#include "bml/body/present.h"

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
    Inputs in;
    Posing posing;
    Clearance clearance;
    Saccade saccade;
    Ambient ambient;
    Talk talk;
    ActDrivers acting;
    TalkHands talk_hands;
    Nearby nearby;
};

/* Radians in a step beyond which an animation's turn is a cut, which the head and arms do not resist. */
static const float CUT = 0.3F;

/* ---- A step ---- */

/* Each long stage first asks for a little of the next character's memory: see prefetch.h. */
#define STAGE(call) (prefetch_some(in->moment.prefetches), call)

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
    walk_carry(&body->acting.walk, in, &in->layers.walk, motion);
    if (fabsf(motion.turn) > CUT)
        return;
    gaze_counter_turn(in, &in->layers.gaze, motion.turn);
    gesture_counter_turn(body->acting.arms, motion.turn);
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
    feet_place_ankles(&body->acting.walk, in, &in->layers.walk);
    for (int pass = 0; pass < 3; pass++) {
        gaze_settle(&body->acting.gaze, in, &in->layers.gaze);
        place_trunk(body);
    }
}

static void step_drivers(Body *body)
{
    Inputs *in = &body->in;
    Layers *layers = &in->layers;
    if (body->animation != NULL)
        step_animation(body);
    posture_step(&body->acting.posture, in, &layers->posture);
    ambient_step(&body->ambient, in, &layers->ambient);
    STAGE(talk_step(&body->talk, in, &layers->talk));
    if (!in->begun)
        settle_gaze(body);
    STAGE(gaze_step(&body->acting.gaze, in, &layers->gaze));
    head_step(&body->acting.head, in, &layers->head);
    STAGE(talk_hands_step(&body->talk_hands, in, layers->talk_hands));
    for (Side side = 0; side < SIDE_COUNT; side++)
        STAGE(gesture_step(body->acting.arms, in, side, &layers->arms[side]));
    if (body->acting.reaching != NULL)
        reach_step(body->acting.reaching, in, layers);
    walk_step(&body->acting.walk, in, &layers->walk);
    if (body->animation != NULL && layers->animation.active)
        lay_animation(body->animation, in);
}

/* The trunk goes first, so that eyes and arms aim from where it really is. `mixer` is NULL with no animation. */
static void blend(Body *body, Mixer *mixer, Pose *pose, BodyEyes *eyes)
{
    Inputs *in = &body->in;
    ownership_step(&in->ownership, in);
    STAGE(legs_pose(in, &in->placed, pose));
    turn_legs_by_emotes(in, pose);
    STAGE(trunk_pose(&body->posing.twist, in, &in->placed, pose));
    if (mixer != NULL) {
        mixer_trunk(mixer, &body->posing, in, &in->placed, pose);
        mixer_measure(mixer, in, &in->layers.animation);
    }
    STAGE(eyes_aim(&body->saccade, in, &in->placed, pose, eyes));
    if (body->acting.reaching != NULL)
        reach_pose(body->acting.reaching, in, in->layers.arms);
    Key keys[SIDE_COUNT];
    STAGE(arms_find_keys(body->posing.arms, in, keys));
    STAGE(arms_pose(keys, pose));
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
    if (body->acting.reaching != NULL)
        reach_spare(body->acting.reaching, &body->nearby);
    STAGE(clearance_apply(&body->clearance, &body->nearby, in, &in->placed, pose,
                          mixer != NULL ? &mixer->overlay : NULL, arms));
    for (Side side = 0; side < SIDE_COUNT; side++)
        arm_follow_through(&body->posing.arms[side], in, side, &arms[side]);
    if (body->acting.reaching != NULL)
        reach_finish(body->acting.reaching, in, pose);
}

void body_step(Body *body, const BodyMoment *moment, Pose *pose, BodyEyes *eyes)
{
    Inputs *in = &body->in;
    in->moment = *moment;
    STAGE(advance_clocks(in));
    affect_step(&in->affect, moment->emotion);
    ownership_follow_settings(&in->ownership, in);
    step_drivers(body);
    CONTRACT(layers_are_valid(&in->layers));
    Mixer *mixer = in->layers.animation.active ? &body->animation->mixer : NULL;
    blend(body, mixer, pose, eyes);
    CONTRACT(ownership_is_valid(&in->ownership) && pose_is_valid(pose) && trunk_is_placed(in, pose));
    constrain(body, mixer, pose);
    CONTRACT(pose_is_valid(pose) && trunk_is_placed(in, pose));
    in->begun = true;
}

void body_overlay(const Body *body, const Pose *pose, Overlay *overlay)
{
    if (body->in.layers.animation.active)
        *overlay = body->animation->mixer.overlay;
    else
        overlay_fill(&body->posing, &body->in, NULL, pose, 0, JOINT_COUNT, overlay);
}

static void list_act_memory(const Body *body, const BodyAct *act, WorkingSet *set)
{
    working_set_add(set, act, offsetof(BodyAct, gesture.options.standing));
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (body->acting.arms[side].act == act)
            working_set_add(set, &act->keys[gesture_first_key(&act->gesture, side)],
                            (size_t)(act->gesture.key_count + STROKE_SIZES) * sizeof(Key));
}

void body_list_memory(const Body *body, WorkingSet *set)
{
    const ActDrivers *acting = &body->acting;
    const TalkHands *talk = &body->talk_hands;
    for (const BodyAct *act = body->in.acts; act != NULL; act = act->next)
        list_act_memory(body, act, set);
    WORKING_SET_ADD_MEMBERS(set, body->animation, body->in.layers.posture.rest_seconds);
    WORKING_SET_ADD_MEMBERS(set, body->posing, body->ambient.noise.next_slope);
    WORKING_SET_ADD_MEMBERS(set, body->talk, acting->gaze);
    working_set_add(set, &acting->walk.was_unasked, 1);
    for (const Arm *arm = acting->arms; arm < acting->arms + SIDE_COUNT; arm++) {
        bool rests = arm->act == NULL && arm->track.still && !talk->in_play;
        working_set_add(set, arm, rests ? offsetof(Arm, track.velocity) : offsetof(Arm, aim_yaw));
    }
    working_set_add(set, &acting->head, offsetof(Head, playbacks));
    working_set_add(set, &acting->posture, offsetof(Posture, track.value));
    working_set_add(set, talk, offsetof(TalkHands, hands));
    for (const TalkingHand *hand = talk->hands; talk->in_play && hand < talk->hands + SIDE_COUNT; hand++)
        working_set_add(set, hand, offsetof(TalkingHand, stroke));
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
    body_set_habits(body, seed, SIDE_RIGHT);
    talk_start(&body->talk, random_derive(seed, "talk"));
    body->talk_hands.random.state = random_derive(seed, "hands");
    head_start(&body->acting.head, random_derive(seed, "listening"));
    body->acting.gaze.random.state = random_derive(seed, "gaze");
    body_configure(body, config);
    posture_step(&body->acting.posture, in, &in->layers.posture);
    gesture_start(body->acting.arms, in);
    body_place(body, (vec3){0, 0, 0}, 0);
    return body;
}

void body_destroy(Body *body)
{
    if (body == NULL)
        return;
    if (body->animation != NULL)
        clips_free(&body->animation->clips);
    walk_free(&body->acting.walk);
    free(body->animation);
    free(body->acting.reaching);
    free(body);
}

void body_configure(Body *body, const BodyConfig *config)
{
    body->in.config = config;
    body->in.figure = config->figure;
    posture_refit(&body->acting.posture, &body->in);
}

void body_coexist(Body *body, const Coexistence *settings)
{
    body->in.coexistence = *settings;
    body->in.ownership.has_settings = false;
}

const Skeleton *body_skeleton(const Body *body)
{
    return &body->in.figure->skeleton;
}

void body_see_props(Body *body, const Props *props)
{
    body->in.props = props;
}

void body_notice_props(Body *body)
{
    posture_notice_props(&body->acting.posture, &body->in);
}

void body_see_neighbours(Body *body, Neighbours neighbours)
{
    body->in.neighbours = neighbours;
}

Footprint body_footprint(const Body *body)
{
    return surroundings_own_footprint(&body->in);
}

void body_set_habits(Body *body, uint64_t seed, Side hand)
{
    body->in.habits = habits_of(random_derive(seed, "habits"));
    body->in.habits.hand = hand;
}

void body_feel(Body *body, const char *style)
{
    affect_set_style(&body->in.affect,
                     style != NULL ? library_find(&body->in.config->styles, style, NULL, NULL) : NULL);
}

static void move_to(Body *body, vec3s position, float yaw_degrees)
{
    body->in.moment = (BodyMoment){0};
    walk_place(&body->acting.walk, &body->in.layers.walk, position, remainderf(yaw_degrees, 360) * DEGREES);
}

/* Puts the feet and the trunk where the posture has them. */
static void settle_in_place(Body *body)
{
    Inputs *in = &body->in;
    feet_plant(&body->acting.walk, in, &in->layers.walk);
    place_trunk(body);
    in->placed.sight = rotation_apply(in->placed.eyes.rotation, xyz(0, 0, 1));
    body_notice_props(body);
}

void body_place(Body *body, const float position[3], float yaw_degrees)
{
    move_to(body, xyz(position[0], position[1], position[2]), yaw_degrees);
    settle_in_place(body);
}

Bearing body_bearing(const Body *body)
{
    const WalkLayer *walk = &body->in.layers.walk;
    Bearing bearing = {.yaw = remainderf(walk->facing / DEGREES, 360)};
    glm_vec3_copy((float *)walk->position.raw, bearing.position);
    posture_describe(&body->acting.posture, &body->in, &bearing);
    return bearing;
}

bool body_take_bearing(Body *body, const Bearing *bearing, Problem *problem)
{
    Inputs *in = &body->in;
    PostureRequest request = {bearing->stance, bearing->parts, bearing->part_count, true, bearing->seat};
    PostureMix mix;
    if (!posture_read_request(in->config, &request, &mix, problem))
        return false;
    vec3s position = xyz(bearing->position[0], bearing->position[1], bearing->position[2]);
    if (bearing->seat != NULL) {
        position.y = prop_top(bearing->seat).y - bearing->seat->size.y;
        position = seat_standing_place(in, bearing->seat, position);
    }
    move_to(body, position, bearing->seat != NULL ? bearing->seat->yaw / DEGREES : bearing->yaw);
    posture_begin_in(&body->acting.posture, in, &in->layers.posture, &mix);
    gesture_start(body->acting.arms, in);
    settle_in_place(body);
    return true;
}

void body_return_to_neutral(Body *body)
{
    body->acting.gaze.resting = body->acting.gaze.resting_head = (Look){0};
    posture_reset(&body->acting.posture, &body->in);
    if (body->acting.reaching != NULL)
        reach_return(body->acting.reaching, HANDS_BOTH);
}

static Animation *need_animation(Body *body)
{
    if (body->animation == NULL) {
        body->animation = memory_zeroed(1, sizeof *body->animation);
        body->acting.clips = &body->animation->clips;
    }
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
    if (body->acting.reaching == NULL) {
        body->acting.reaching = memory_zeroed(1, sizeof *body->acting.reaching);
        body->acting.reaching->self = body;
    }
    return body->acting.reaching;
}

size_t body_handlings(const Body *body, const Handling **handlings)
{
    *handlings = body->acting.reaching != NULL ? body->acting.reaching->handlings : NULL;
    return body->acting.reaching != NULL ? body->acting.reaching->handling_count : 0;
}

void body_hold(Body *body, const Prop *prop)
{
    reach_hold(need_reaching(body), &body->in, prop);
}

const Prop *body_held(const Body *body, Side side, Placement *joint)
{
    const Prop *prop = body->acting.reaching != NULL ? prop_of(body->acting.reaching->hands[side].held) : NULL;
    if (prop == NULL || prop->holder != body)
        return NULL;
    *joint = body->acting.reaching->hands[side].joint;
    return prop;
}

bool body_offer(Body *body, const Handling *offer, Handling *taken)
{
    return reach_offer(need_reaching(body), &body->in, offer, taken);
}

void body_hand_over(Body *body, const Handling *offer)
{
    body->acting.reaching->hands[offer->side].task->done = true;
}

const char *body_cannot_lift(const Body *body, const Prop *prop)
{
    return prop_is_furniture(prop)                                ? "it is furniture"
           : grip_hands_needed(body->in.figure, prop, false) == 0 ? "it is too large"
                                                                  : NULL;
}

/* ---- Acts: see planning.c and playing.c. ---- */

const Inputs *body_inputs(const Body *body)
{
    return &body->in;
}

Forecast *body_present(const Body *body, Forecast *forecast)
{
    const Inputs *in = &body->in;
    *forecast = (Forecast){.in = in,
                           .time = in->clock,
                           .position = in->layers.walk.position,
                           .heading = in->layers.walk.heading,
                           .resting_look = body->acting.gaze.resting};
    gesture_begin_forecast(body->acting.arms, forecast);
    posture_begin_forecast(&body->acting.posture, in, forecast);
    if (body->acting.reaching != NULL)
        reach_begin_forecast(body->acting.reaching, forecast);
    return forecast;
}

void body_make_room(Body *body, ActKind kind)
{
    if (kind == ACT_WALK)
        walk_make_ready(&body->acting.walk);
    else if (kind == ACT_REACH)
        need_reaching(body);
    else if (kind == ACT_CLIP)
        need_animation(body);
}

void body_play(Body *body, BodyAct *act, const double *times)
{
    playing_set_times(&body->acting, &body->in, act, times);
}

size_t body_setbacks(Body *body, Setback *setbacks, size_t room)
{
    return playing_setbacks(&body->acting, &body->in, setbacks, room);
}

void body_release(Body *body, BodyAct *act)
{
    if (act != NULL)
        playing_release(&body->acting, &body->in, act);
}
