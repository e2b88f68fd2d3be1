#include "bml/body/drivers/base.h"

/* Seconds: the longest that one step of the stream is spread over. */
static const float LONGEST_GLIDE = 0.25F;

static void land(BaseChannel *channel)
{
    channel->lead = channel->middle = channel->value = channel->given;
    channel->ticks_left = 0;
}

/* True if it jumped. */
static bool hear(BaseChannel *channel, vec4s given, bool jumped, double now)
{
    bool unseen = channel->weight.value == 0;
    double interval = now - channel->heard;
    if (interval > 0)
        channel->ticks_left = (float)fmin(interval, LONGEST_GLIDE) * TICKS_PER_SECOND;
    channel->given = given;
    channel->heard = now;
    channel->live = true;
    if (jumped || unseen)
        land(channel);
    return jumped && !unseen;
}

static bool hear_rotation(const Inputs *in, BaseChannel *channel, const float *rotation, double now)
{
    vec4s given = {{rotation[0], rotation[1], rotation[2], rotation[3]}};
    float cosine = glms_vec4_dot(given, channel->given);
    bool jumped = fabsf(cosine) < rotation_by(in->coexistence.snap_angle, 0, 0).w;
    return hear(channel, cosine < 0 ? glms_vec4_negate(given) : given, jumped, now);
}

static bool hear_root(const Inputs *in, BaseChannel *channel, const float *root, double now)
{
    vec4s given = {{root[0], root[1], root[2], 0}};
    if (channel->weight.value == 0) {
        vec3s stood = in->placed.trunk[JOINT_HIPS].position;
        hear(channel, given, false, now);
        return glms_vec3_distance(glms_vec3(given), stood) > in->coexistence.snap_distance;
    }
    return hear(channel, given, glms_vec4_distance(given, channel->given) > in->coexistence.snap_distance, now);
}

void base_hear(StreamedBase *stream, const Inputs *in, const BasePose *base, double now)
{
    BaseChannel *channels = stream->channels;
    for (int i = 0; base->clear && i < BASE_CHANNELS; i++)
        channels[i].live = false;
    bool cut = base->has_root && hear_root(in, &channels[BASE_ROOT], base->pose.root, now);
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (base->joints & CLIP_JOINT(joint))
            cut |= hear_rotation(in, &channels[joint], base->pose.rotations[joint], now) && joint == JOINT_HIPS;
    for (int i = 0; cut && i < BASE_CHANNELS; i++) {
        land(&channels[i]);
        channels[i].weight = fade_at(channels[i].live);
    }
    stream->streaming = true;
}

/* A straight line across the time since the last sample, and two lags that round its corners. */
static void glide(BaseChannel *channel, float pull)
{
    channel->lead = glms_vec4_lerp(channel->lead, channel->given, 1 / glm_max(channel->ticks_left, 1));
    channel->ticks_left = glm_max(channel->ticks_left - 1, 0);
    channel->middle = glms_vec4_lerp(channel->middle, channel->lead, pull);
    channel->value = glms_vec4_lerp(channel->value, channel->middle, pull);
    /* Denormal numbers are slow. */
    if (glms_vec4_distance2(channel->value, channel->given) + glms_vec4_distance2(channel->middle, channel->given) <
        1e-14F)
        land(channel);
}

/* A freeze ends on the renderer's own pose, which has no lag. */
static vec4s shown(const Inputs *in, const BaseChannel *channel)
{
    return glms_vec4_lerp(channel->given, channel->value, in->ownership.presence);
}

static versors shown_rotation(const Inputs *in, const BaseChannel *channel)
{
    vec4s value = shown(in, channel);
    return glms_quat_normalize((versors){{value.x, value.y, value.z, value.w}});
}

/* The share of the way that is left which a rising weight has just covered. */
static float share_covered(const BaseChannel *channel, float before)
{
    float weight = channel->weight.value;
    return weight == 1 ? 1 : weight > before ? (weight - before) / (1 - before) : 0;
}

static RootMotion follow_ground(const StreamedBase *stream, const Inputs *in, float root_before, float hips_before)
{
    const BaseChannel *root = &stream->channels[BASE_ROOT], *hips = &stream->channels[JOINT_HIPS];
    float moves = share_covered(root, root_before), turns = share_covered(hips, hips_before);
    if (moves == 0 && turns == 0)
        return (RootMotion){0};
    vec3s away = glms_vec3_sub(glms_vec3(shown(in, root)), in->layers.walk.position);
    float turn = heading_of(shown_rotation(in, hips), in->layers.walk.heading) - in->layers.walk.heading;
    return (RootMotion){true, xyz(away.x * moves, 0, away.z * moves), turn * turns};
}

void base_step(StreamedBase *stream, const Inputs *in, RootMotion *motion)
{
    const Coexistence *settings = &in->coexistence;
    float root_before = stream->channels[BASE_ROOT].weight.value,
          hips_before = stream->channels[JOINT_HIPS].weight.value;
    float pull = TICK / (settings->response / 2 + TICK);
    stream->streaming = false;
    for (int i = 0; i < BASE_CHANNELS; i++) {
        BaseChannel *channel = &stream->channels[i];
        channel->live &= settings->timeout == 0 || in->now - channel->heard <= settings->timeout;
        if (in->resumed)
            channel->weight = fade_at(channel->live);
        if (fade_step(&channel->weight, channel->live, LEAST_BLEND + settings->handback / 2) == 0)
            continue;
        stream->streaming = true;
        if (settings->smoothing && !in->resumed)
            glide(channel, pull);
        else
            land(channel);
    }
    *motion = follow_ground(stream, in, root_before, hips_before);
}

void base_lay(const StreamedBase *stream, const Inputs *in, PoseLayer *layer)
{
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        const BaseChannel *channel = &stream->channels[joint];
        if (channel->weight.value > 0)
            pose_layer_add_joint(layer, joint, shown_rotation(in, channel), channel->weight.value);
    }
    const BaseChannel *root = &stream->channels[BASE_ROOT];
    if (root->weight.value > 0)
        pose_layer_add_root(layer, glms_vec3(shown(in, root)), root->weight.value);
}

bool base_has_root(const StreamedBase *stream)
{
    return stream->channels[BASE_ROOT].live || stream->channels[JOINT_HIPS].live;
}
