/* Recorded motion: played as an act, with its time warped onto the sync points, or looped as the base. */
#include "bml/body/stance.h"
#include "bml/body/state.h"

/* Times its natural speed. With less time than that needs, the ends of a clip are left out. */
static const float TOP_SPEED = 2;

static const float LONGEST_BLEND = 1.5F, BASE_BLEND = STANCE_SECONDS, QUICKEST_STANCE = 0.65F;

/* A clip that ends this far from where it began takes the character with it: leg lengths, and radians. */
static const float TRAVEL = 0.25F, TURN = 25 * DEGREES;

static const ClipJoints EYES = CLIP_JOINT(JOINT_EYE) | CLIP_JOINT(JOINT_EYE + JOINTS_PER_SIDE);

BodyAct *body_prepare_clip(Body *body, const ClipRequest *request)
{
    layers_need(body);
    BodyAct *act = act_create(ACT_CLIP, 0);
    act->clip = (ClipAct){clip_retain(request->clip), request->upper_body ? CLIP_UPPER_BODY : CLIP_WHOLE_BODY, false};
    const float *points = clip_points(request->clip);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        act->phases[phase] = points[phase + 1] - points[phase];
    body_set_amount(act, request->amount);
    return act;
}

void body_set_base_clip(Body *body, const Clip *clip)
{
    if (clip == NULL && body->layers == NULL)
        return;
    Layers *layers = layers_need(body);
    clip_retain(clip);
    clip_release(layers->base_clip);
    layers->base_clip = clip;
}

/* ---- Time ---- */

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

/* ---- Voices ---- */

static Footing footing_at(const Body *body, const Clip *clip, float time, float near)
{
    Pose pose;
    clip_sample(clip, &body->figure.skeleton, time, false, &pose);
    return (Footing){xyz(pose.root[0], 0, pose.root[2]), heading_of(pose_rotation(&pose, JOINT_HIPS), near)};
}

static bool has_legs(const ClipVoice *voice)
{
    return (voice->joints & clip_joints(voice->clip) & CLIP_LOWER_BODY) != 0;
}

static void measure_travel(const Body *body, ClipVoice *voice)
{
    if (!(voice->joints & clip_joints(voice->clip) & CLIP_JOINT(JOINT_HIPS)) || clip_loops(voice->clip))
        return;
    voice->first = footing_at(body, voice->clip, 0, 0);
    Footing end = footing_at(body, voice->clip, clip_seconds(voice->clip), voice->first.yaw);
    voice->travels = glms_vec3_distance(voice->first.at, end.at) > TRAVEL * body->figure.leg_length ||
                     fabsf(end.yaw - voice->first.yaw) > TURN;
    voice->last = footing_at(body, voice->clip, voice->time.value, voice->first.yaw);
}

static void begin(Body *body, BodyAct *act)
{
    Layers *layers = body->layers;
    if (layers->voice_count == CLIP_VOICES) {
        layers->voices[0].act = NULL;
        return;
    }
    float time = clip_time(act, body->clock), speed = (clip_time(act, body->clock + TICK) - time) / TICK;
    time -= speed * TICK;
    ClipVoice *voice = &layers->voices[layers->voice_count++];
    *voice = (ClipVoice){.clip = clip_retain(act->clip.clip),
                         .act = act,
                         .joints = act->clip.joints,
                         .time = {time, time, glm_min(speed, TOP_SPEED)}};
    act->clip.begun = true;
    measure_travel(body, voice);
}

static BodyAct *next_due(const Body *body)
{
    BodyAct *due = NULL;
    for (BodyAct *act = body->acts; act != NULL; act = act->next)
        if (act->kind == ACT_CLIP && !act->clip.begun && body->clock >= act->times[AT_START] &&
            isfinite(act->times[AT_READY]) && body->clock < act->times[AT_RELAX] &&
            (due == NULL || act_is_later(due, act)))
            due = act;
    return due;
}

static float blend_seconds(double seconds)
{
    return isfinite(seconds) ? (float)fmin(fmax(seconds, LEAST_BLEND), LONGEST_BLEND) : LEAST_BLEND;
}

/* The legs are there by the stroke and back by the end, if they can be. `seconds` is the upper body's blend. */
static void step_stance(const Body *body, ClipVoice *voice, float seconds)
{
    const double *times = voice->act->times;
    bool leaving = body->clock >= fmin(times[AT_RELAX], fmax(times[AT_STROKE], times[AT_END] - STANCE_SECONDS));
    double left = times[leaving ? AT_END : AT_STROKE] - body->clock + TICK;
    float stepping = (float)fmin(fmax(left, QUICKEST_STANCE), STANCE_SECONDS);
    fade_step(&voice->stance, !leaving && has_legs(voice), glm_max(seconds, stepping));
}

static void advance(const Body *body, ClipVoice *voice)
{
    const BodyAct *act = voice->act;
    float time;
    if (act != NULL) {
        bool leaving = body->clock >= act->times[AT_RELAX];
        float seconds = blend_seconds(act->times[leaving ? AT_END : AT_READY] - body->clock + TICK);
        fade_step(&voice->weight, !leaving, seconds);
        step_stance(body, voice, seconds);
        voice->amount = glm_clamp_zo(act->eased_amount.value);
        time = clip_time(act, body->clock);
    } else {
        fade_step(&voice->weight, 0, 1.5F * LEAST_BLEND);
        fade_step(&voice->stance, 0, STANCE_SECONDS);
        /* It runs on while it fades, and slows down before its last frame. */
        float room = clip_loops(voice->clip) ? INFINITY : clip_seconds(voice->clip) - voice->time.value;
        time = voice->time.value + glm_min(voice->time.velocity, 8 * room) * TICK;
        voice->time.input = voice->time.value;
    }
    governor_step(&voice->time, time, 10 * TOP_SPEED);
}

static void travel(Body *body, ClipVoice *voice)
{
    Footing now = footing_at(body, voice->clip, voice->time.value, voice->last.yaw);
    versors to_scene = rotation_yaw(body->legs.heading + voice->first.yaw - voice->last.yaw);
    vec3s step = rotation_apply(to_scene, glms_vec3_sub(now.at, voice->last.at));
    float weight = stream_has_ground(body->layers) ? 0 : voice->stance.value * voice->amount;
    body_carry(body, glms_vec3_scale(step, weight), (now.yaw - voice->last.yaw) * weight);
    voice->last = now;
}

static void step_acts(Body *body)
{
    Layers *layers = body->layers;
    BodyAct *due = next_due(body);
    if (due != NULL)
        begin(body, due);
    int kept = 0;
    for (int i = 0; i < layers->voice_count; i++) {
        ClipVoice *voice = &layers->voices[i];
        if (body->resumed && voice->act == NULL)
            voice->weight = voice->stance = fade_at(0);
        advance(body, voice);
        if (voice->travels)
            travel(body, voice);
        if (voice->weight.value > 0 || voice->weight.goal > 0 || voice->stance.value > 0)
            layers->voices[kept++] = *voice;
        else
            clip_release(voice->clip);
    }
    layers->voice_count = kept;
}

/* A new base clip waits for a free voice, which is never long in coming. */
static void step_base(Body *body)
{
    Layers *layers = body->layers;
    bool playing = false;
    for (int i = 0; i < BASE_VOICES; i++)
        playing |= layers->base_voices[i].clip == layers->base_clip;
    for (int i = 0; i < BASE_VOICES; i++) {
        BaseVoice *voice = &layers->base_voices[i];
        if (voice->clip == NULL && !playing) {
            *voice = (BaseVoice){.clip = clip_retain(layers->base_clip)};
            playing = true;
        }
        bool wanted = voice->clip != NULL && voice->clip == layers->base_clip;
        if (fade_step(&voice->weight, wanted, body->resumed ? 0 : BASE_BLEND) == 0 && !wanted) {
            clip_release(voice->clip);
            voice->clip = NULL;
        }
    }
}

void clips_step(Body *body)
{
    step_base(body);
    step_acts(body);
}

/* ---- Poses ---- */

/* Returns the joints that it has set. */
static ClipJoints sample(const Body *body, const Clip *clip, double time, bool loop, Pose *pose)
{
    clip_sample(clip, &body->figure.skeleton, time, loop, pose);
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

static void lay(const Body *body, Sheet *sheet, const Clip *clip, Pose *pose, ClipJoints joints, Share share)
{
    float weights[JOINT_COUNT], legs[SIDE_COUNT] = {share.stance, share.stance};
    if (joints & CLIP_JOINT(JOINT_HIPS)) {
        stance_step(&body->figure.skeleton, clip, share.stance, share.stepping, pose, legs);
        Placement ground = {rotation_yaw(body->legs.heading), body->legs.position};
        Placement hips = placement_child(ground, pose_root(pose), pose_rotation(pose, JOINT_HIPS));
        pose_set_rotation(pose, JOINT_HIPS, hips.rotation);
        sheet_lay_root(sheet, hips.position, share.stance * share.amount);
    }
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        weights[joint] = CLIP_UPPER_BODY & CLIP_JOINT(joint)
                             ? share.upper
                             : legs[CLIP_LEFT_LEG & CLIP_JOINT(joint) ? SIDE_LEFT : SIDE_RIGHT];
    weights[JOINT_HIPS] = share.stance;
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (joints & CLIP_JOINT(joint))
            sheet_lay_joint(sheet, joint, pose_rotation(pose, joint), weights[joint] * share.amount);
}

/* The body has gone where the clip went, so the clip is shown on the spot. */
static void take_out_travel(const ClipVoice *voice, Pose *pose)
{
    versors back = rotation_yaw(voice->first.yaw - voice->last.yaw);
    pose_set_rotation(pose, JOINT_HIPS, glms_quat_mul(back, pose_rotation(pose, JOINT_HIPS)));
    pose->root[0] = voice->first.at.x;
    pose->root[2] = voice->first.at.z;
}

void clips_lay(Body *body)
{
    Layers *layers = body->layers;
    Pose pose;
    /* Base clips share one whole between them, so that the rest pose never shows through a change. */
    float unlaid = 0;
    for (int i = 0; i < BASE_VOICES; i++)
        unlaid += layers->base_voices[i].weight.value;
    float uncovered = 1 - unlaid;
    for (int i = 0; i < BASE_VOICES; i++) {
        const BaseVoice *voice = &layers->base_voices[i];
        unlaid -= voice->weight.value;
        if (voice->weight.value == 0)
            continue;
        float stepping = glm_clamp_zo(uncovered / glm_max(1 - voice->weight.value, 1e-3F));
        float share = voice->weight.value / glm_max(1 - unlaid, voice->weight.value);
        lay(body, &layers->base, voice->clip, &pose, sample(body, voice->clip, layers->now, true, &pose),
            (Share){share, share, stepping, 1});
    }
    for (int i = 0; i < layers->voice_count; i++) {
        const ClipVoice *voice = &layers->voices[i];
        ClipJoints joints = sample(body, voice->clip, voice->time.value, clip_loops(voice->clip), &pose);
        if (voice->travels)
            take_out_travel(voice, &pose);
        lay(body, &layers->clips, voice->clip, &pose, joints & voice->joints,
            (Share){voice->weight.value, voice->stance.value, 1, voice->amount * body->ownership.presence});
    }
}

void clips_let_go(Body *body, const BodyAct *act)
{
    for (int i = 0; i < body->layers->voice_count; i++)
        if (body->layers->voices[i].act == act)
            body->layers->voices[i].act = NULL;
}

void clips_free(Layers *layers)
{
    for (int i = 0; i < layers->voice_count; i++)
        clip_release(layers->voices[i].clip);
    for (int i = 0; i < BASE_VOICES; i++)
        clip_release(layers->base_voices[i].clip);
    clip_release(layers->base_clip);
}
