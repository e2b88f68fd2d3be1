#include "bml/body/drivers/clips.h"

#include "bml/body/drivers/clip_stance.h"

/* Times its natural speed. With less time than that needs, the ends of a clip are left out. */
static const float TOP_SPEED = 2;

static const float LONGEST_BLEND = 1.5F, BASE_BLEND = STANCE_SECONDS, QUICKEST_STANCE = 0.65F;

/* A clip that ends this far from where it began takes the character with it: leg lengths, and radians. */
static const float TRAVEL = 0.25F, TURN = 25 * DEGREES;

static const ClipJoints EYES = CLIP_JOINT(JOINT_EYE) | CLIP_JOINT(JOINT_EYE + JOINTS_PER_SIDE);

BodyAct *clips_prepare(const ClipRequest *request)
{
    BodyAct *act = act_create(ACT_CLIP, 0);
    act->clip = (ClipAct){clip_retain(request->clip), request->upper_body ? CLIP_UPPER_BODY : CLIP_WHOLE_BODY, false};
    const float *points = clip_points(request->clip);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        act->phases[phase] = points[phase + 1] - points[phase];
    body_set_amount(act, request->amount);
    return act;
}

/* A clip's stroke shows only once it has blended in. */
Needs clips_plan(const BodyAct *act)
{
    float natural = act->phases[PHASE_PREPARE] + act->phases[PHASE_POISE] + act->phases[PHASE_STROKE];
    return (Needs){AT_STROKE, clip_is_marked(act->clip.clip) ? glm_min(natural, LEAST_BLEND) : 0, INFINITY, 0};
}

void clips_set_base(Clips *clips, const Clip *clip)
{
    clip_retain(clip);
    clip_release(clips->base_clip);
    clips->base_clip = clip;
}

static double pace_of(const double *times, const float *points, int phase)
{
    double seconds = times[phase + 1] - times[phase], length = points[phase + 1] - points[phase];
    return !isfinite(seconds) ? 0 : seconds > 1e-6 ? length / seconds : length > 0 ? TOP_SPEED : NAN;
}

/* The harmonic mean of the phases on both sides, which keeps a cubic from running backwards. Empty phases are skipped.
 */
static double pace_at(const double *times, const float *points, int point)
{
    double before = NAN, after = NAN;
    for (int phase = point - 1; phase >= 0 && isnan(before); phase--)
        before = pace_of(times, points, phase);
    for (int phase = point; phase < PHASE_COUNT && isnan(after); phase++)
        after = pace_of(times, points, phase);
    if (isnan(before))
        return isnan(after) ? 0 : after;
    return before + after > 0 ? 2 * before * after / (before + after) : 0;
}

static double warp(const double *times, const float *points, double now)
{
    int phase = 0;
    while (phase < PHASE_COUNT && now >= times[phase + 1])
        phase++;
    if (phase == PHASE_COUNT || !isfinite(times[phase + 1]) || now <= times[phase])
        return points[phase];
    double seconds = times[phase + 1] - times[phase], u = (now - times[phase]) / seconds;
    double bend = pace_at(times, points, phase) * (1 - u) - pace_at(times, points, phase + 1) * u;
    return points[phase] + (points[phase + 1] - points[phase]) * u * u * (3 - 2 * u) + seconds * bend * u * (1 - u);
}

static float clip_time(const BodyAct *act, double now)
{
    const Clip *clip = act->clip.clip;
    const float *points = clip_points(clip);
    double from_stroke = now - act->times[AT_STROKE];
    if (clip_loops(clip))
        return (float)(now - act->times[AT_START]);
    double time = warp(act->times, points, now), bound = points[AT_STROKE] + TOP_SPEED * from_stroke;
    return (float)(from_stroke < 0 ? fmax(time, bound) : fmin(time, bound));
}

static Footing footing_at(const Inputs *in, const Clip *clip, float time, float near)
{
    Pose pose;
    clip_sample(clip, &in->figure->skeleton, time, false, &pose);
    return (Footing){xyz(pose.root[0], 0, pose.root[2]), heading_of(pose_rotation(&pose, JOINT_HIPS), near)};
}

static bool has_legs(const ClipPlayback *playback)
{
    return (playback->joints & clip_joints(playback->clip) & CLIP_LOWER_BODY) != 0;
}

static void measure_travel(const Inputs *in, ClipPlayback *playback)
{
    if (!(playback->joints & clip_joints(playback->clip) & CLIP_JOINT(JOINT_HIPS)) || clip_loops(playback->clip))
        return;
    playback->first = footing_at(in, playback->clip, 0, 0);
    Footing end = footing_at(in, playback->clip, clip_seconds(playback->clip), playback->first.yaw);
    playback->travels = glms_vec3_distance(playback->first.at, end.at) > TRAVEL * in->figure->leg_length ||
                        fabsf(end.yaw - playback->first.yaw) > TURN;
    playback->last = footing_at(in, playback->clip, playback->time.value, playback->first.yaw);
}

static void begin(Clips *clips, const Inputs *in, BodyAct *act)
{
    if (clips->playback_count == CLIP_PLAYBACKS) {
        clips->playbacks[0].act = NULL;
        return;
    }
    float time = clip_time(act, in->clock), speed = (clip_time(act, in->clock + TICK) - time) / TICK;
    time -= speed * TICK;
    ClipPlayback *playback = &clips->playbacks[clips->playback_count++];
    *playback = (ClipPlayback){.clip = clip_retain(act->clip.clip),
                               .act = act,
                               .joints = act->clip.joints,
                               .time = {time, time, glm_min(speed, TOP_SPEED)}};
    act->clip.begun = true;
    measure_travel(in, playback);
}

static BodyAct *next_due(const Inputs *in)
{
    BodyAct *due = NULL;
    for (BodyAct *act = in->acts; act != NULL; act = act->next)
        if (act->kind == ACT_CLIP && !act->clip.begun && in->clock >= act->times[AT_START] &&
            isfinite(act->times[AT_READY]) && in->clock < act->times[AT_RELAX] &&
            (due == NULL || act_is_later(due, act)))
            due = act;
    return due;
}

static float blend_seconds(double seconds)
{
    return isfinite(seconds) ? (float)fmin(fmax(seconds, LEAST_BLEND), LONGEST_BLEND) : LEAST_BLEND;
}

/* The legs are there by the stroke and back by the end, if they can be. `seconds` is the upper body's blend. */
static void step_stance(const Inputs *in, ClipPlayback *playback, float seconds)
{
    const double *times = playback->act->times;
    bool leaving = in->clock >= fmin(times[AT_RELAX], fmax(times[AT_STROKE], times[AT_END] - STANCE_SECONDS));
    double left = times[leaving ? AT_END : AT_STROKE] - in->clock + TICK;
    float stepping = (float)fmin(fmax(left, QUICKEST_STANCE), STANCE_SECONDS);
    fade_step(&playback->stance, !leaving && has_legs(playback), glm_max(seconds, stepping));
}

static void advance(const Inputs *in, ClipPlayback *playback)
{
    const BodyAct *act = playback->act;
    float time;
    if (act != NULL) {
        bool leaving = in->clock >= act->times[AT_RELAX];
        float seconds = blend_seconds(act->times[leaving ? AT_END : AT_READY] - in->clock + TICK);
        fade_step(&playback->weight, !leaving, seconds);
        step_stance(in, playback, seconds);
        playback->amount = glm_clamp_zo(act->eased_amount.value);
        time = clip_time(act, in->clock);
    } else {
        fade_step(&playback->weight, 0, 1.5F * LEAST_BLEND);
        fade_step(&playback->stance, 0, STANCE_SECONDS);
        /* It runs on while it fades, and slows down before its last frame. */
        float room = clip_loops(playback->clip) ? INFINITY : clip_seconds(playback->clip) - playback->time.value;
        time = playback->time.value + glm_min(playback->time.velocity, 8 * room) * TICK;
        playback->time.input = playback->time.value;
    }
    limiter_step(&playback->time, time, 10 * TOP_SPEED);
}

static void travel(const Inputs *in, ClipPlayback *playback, RootMotion *motion)
{
    Footing now = footing_at(in, playback->clip, playback->time.value, playback->last.yaw);
    versors to_scene = rotation_yaw(in->layers.walk.heading + motion->turn + playback->first.yaw - playback->last.yaw);
    vec3s step = rotation_apply(to_scene, glms_vec3_sub(now.at, playback->last.at));
    float weight = in->layers.animation.rooted ? 0 : playback->stance.value * playback->amount;
    *motion =
        (RootMotion){true, moved(motion->by, step, weight), motion->turn + (now.yaw - playback->last.yaw) * weight};
    playback->last = now;
}

static void step_acts(Clips *clips, const Inputs *in, RootMotion *motion)
{
    BodyAct *due = next_due(in);
    if (due != NULL)
        begin(clips, in, due);
    int kept = 0;
    for (int i = 0; i < clips->playback_count; i++) {
        ClipPlayback *playback = &clips->playbacks[i];
        if (in->resumed && playback->act == NULL)
            playback->weight = playback->stance = fade_at(0);
        advance(in, playback);
        if (playback->travels)
            travel(in, playback, motion);
        if (playback->weight.value > 0 || playback->weight.goal > 0 || playback->stance.value > 0)
            clips->playbacks[kept++] = *playback;
        else
            clip_release(playback->clip);
    }
    clips->playback_count = kept;
}

/* A new base clip waits for a free playback, which is never long in coming. */
static void step_base(Clips *clips, const Inputs *in)
{
    bool playing = false;
    for (int i = 0; i < BASE_PLAYBACKS; i++)
        playing |= clips->base_playbacks[i].clip == clips->base_clip;
    for (int i = 0; i < BASE_PLAYBACKS; i++) {
        BasePlayback *playback = &clips->base_playbacks[i];
        if (playback->clip == NULL && !playing) {
            *playback = (BasePlayback){.clip = clip_retain(clips->base_clip)};
            playing = true;
        }
        bool wanted = playback->clip != NULL && playback->clip == clips->base_clip;
        if (fade_step(&playback->weight, wanted, in->resumed ? 0 : BASE_BLEND) == 0 && !wanted) {
            clip_release(playback->clip);
            playback->clip = NULL;
        }
    }
}

bool clips_step(Clips *clips, const Inputs *in, RootMotion *motion)
{
    step_base(clips, in);
    step_acts(clips, in, motion);
    bool any = clips->playback_count > 0;
    for (int i = 0; i < BASE_PLAYBACKS; i++)
        any |= clips->base_playbacks[i].clip != NULL;
    return any;
}

/* Returns the joints that it has set. */
static ClipJoints sample(const Inputs *in, const Clip *clip, double time, bool loop, Pose *pose)
{
    clip_sample(clip, &in->figure->skeleton, time, loop, pose);
    float look[2];
    if (!clip_sample_look(clip, time, loop, look))
        return clip_joints(clip);
    versors toward = rotation_toward(within(look[0], 42 * DEGREES), within(look[1], 34 * DEGREES));
    for (Side side = 0; side < SIDE_COUNT; side++)
        pose_set_rotation(pose, joint_on(side, JOINT_EYE), toward);
    return clip_joints(clip) | EYES;
}

/* How far a clip has the body. `stepping` is 1 where it changes places with the body's own stance. */
typedef struct {
    float upper, stance, stepping, amount;
} Share;

static void lay(const Inputs *in, PoseLayer *layer, const Clip *clip, Pose *pose, ClipJoints joints, Share share)
{
    float weights[JOINT_COUNT], legs[SIDE_COUNT] = {share.stance, share.stance};
    if (joints & CLIP_JOINT(JOINT_HIPS)) {
        stance_step(&in->figure->skeleton, clip, share.stance, share.stepping, pose, legs);
        Placement ground = {rotation_yaw(in->layers.walk.heading), in->layers.walk.position};
        Placement hips = placement_child(ground, pose_root(pose), pose_rotation(pose, JOINT_HIPS));
        pose_set_rotation(pose, JOINT_HIPS, hips.rotation);
        pose_layer_add_root(layer, hips.position, share.stance * share.amount);
    }
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        weights[joint] = CLIP_UPPER_BODY & CLIP_JOINT(joint)
                             ? share.upper
                             : legs[CLIP_LEFT_LEG & CLIP_JOINT(joint) ? SIDE_LEFT : SIDE_RIGHT];
    weights[JOINT_HIPS] = share.stance;
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (joints & CLIP_JOINT(joint))
            pose_layer_add_joint(layer, joint, pose_rotation(pose, joint), weights[joint] * share.amount);
}

/* The body has gone where the clip went, so the clip is shown on the spot. */
static void take_out_travel(const ClipPlayback *playback, Pose *pose)
{
    versors back = rotation_yaw(playback->first.yaw - playback->last.yaw);
    pose_set_rotation(pose, JOINT_HIPS, glms_quat_mul(back, pose_rotation(pose, JOINT_HIPS)));
    pose->root[0] = playback->first.at.x;
    pose->root[2] = playback->first.at.z;
}

void clips_lay(const Clips *clips, const Inputs *in, PoseLayer *base, PoseLayer *over)
{
    Pose pose;
    /* Base clips share one whole between them, so that the rest pose never shows through a change. */
    float unlaid = 0;
    for (int i = 0; i < BASE_PLAYBACKS; i++)
        unlaid += clips->base_playbacks[i].weight.value;
    float uncovered = 1 - unlaid;
    for (int i = 0; i < BASE_PLAYBACKS; i++) {
        const BasePlayback *playback = &clips->base_playbacks[i];
        unlaid -= playback->weight.value;
        if (playback->weight.value == 0)
            continue;
        float stepping = glm_clamp_zo(uncovered / glm_max(1 - playback->weight.value, 1e-3F));
        float share = playback->weight.value / glm_max(1 - unlaid, playback->weight.value);
        lay(in, base, playback->clip, &pose, sample(in, playback->clip, in->now, true, &pose),
            (Share){share, share, stepping, 1});
    }
    for (int i = 0; i < clips->playback_count; i++) {
        const ClipPlayback *playback = &clips->playbacks[i];
        ClipJoints joints = sample(in, playback->clip, playback->time.value, clip_loops(playback->clip), &pose);
        if (playback->travels)
            take_out_travel(playback, &pose);
        lay(in, over, playback->clip, &pose, joints & playback->joints,
            (Share){playback->weight.value, playback->stance.value, 1, playback->amount * in->ownership.presence});
    }
}

void clips_let_go(Clips *clips, const BodyAct *act)
{
    for (int i = 0; i < clips->playback_count; i++)
        if (clips->playbacks[i].act == act)
            clips->playbacks[i].act = NULL;
}

void clips_free(Clips *clips)
{
    for (int i = 0; i < clips->playback_count; i++)
        clip_release(clips->playbacks[i].clip);
    for (int i = 0; i < BASE_PLAYBACKS; i++)
        clip_release(clips->base_playbacks[i].clip);
    clip_release(clips->base_clip);
}
