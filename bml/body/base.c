/* The pose that a renderer streams: steps at any rate go in, and a glide comes out. */
#include "bml/body/state.h"

/* Seconds: the longest that one step of the stream is spread over. */
static const float LONGEST_GLIDE = 0.25F;

static void land(Strand *strand)
{
    strand->lead = strand->middle = strand->value = strand->given;
    strand->ticks_left = 0;
}

/* True if it jumped. */
static bool hear(Strand *strand, vec4s given, bool jumped, double now)
{
    bool unseen = strand->weight.value == 0;
    double interval = now - strand->heard;
    if (interval > 0)
        strand->ticks_left = (float)fmin(interval, LONGEST_GLIDE) * TICKS_PER_SECOND;
    strand->given = given;
    strand->heard = now;
    strand->live = true;
    if (jumped || unseen)
        land(strand);
    return jumped && !unseen;
}

static bool hear_rotation(const Body *body, Strand *strand, const float *rotation, double now)
{
    vec4s given = {{rotation[0], rotation[1], rotation[2], rotation[3]}};
    float cosine = glms_vec4_dot(given, strand->given);
    bool jumped = fabsf(cosine) < rotation_by(body->coexistence.snap_angle, 0, 0).w;
    return hear(strand, cosine < 0 ? glms_vec4_negate(given) : given, jumped, now);
}

static bool hear_root(const Body *body, Strand *strand, const float *root, double now)
{
    vec4s given = {{root[0], root[1], root[2], 0}};
    if (strand->weight.value == 0) {
        vec3s stood = body->trunk[JOINT_HIPS].position;
        hear(strand, given, false, now);
        return glms_vec3_distance(glms_vec3(given), stood) > body->coexistence.snap_distance;
    }
    return hear(strand, given, glms_vec4_distance(given, strand->given) > body->coexistence.snap_distance, now);
}

void body_stream_base(Body *body, const BasePose *base, double now)
{
    Layers *layers = layers_need(body);
    Strand *strands = layers->strands;
    for (int i = 0; base->clear && i < STRAND_COUNT; i++)
        strands[i].live = false;
    bool cut = base->has_root && hear_root(body, &strands[STRAND_ROOT], base->pose.root, now);
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (base->joints & CLIP_JOINT(joint))
            cut |= hear_rotation(body, &strands[joint], base->pose.rotations[joint], now) && joint == JOINT_HIPS;
    for (int i = 0; cut && i < STRAND_COUNT; i++) {
        land(&strands[i]);
        strands[i].weight = fade_at(strands[i].live);
    }
    layers->streaming = true;
}

/* A straight line across the time since the last sample, and two lags that round its corners. */
static void glide(Strand *strand, float pull)
{
    strand->lead = glms_vec4_lerp(strand->lead, strand->given, 1 / glm_max(strand->ticks_left, 1));
    strand->ticks_left = glm_max(strand->ticks_left - 1, 0);
    strand->middle = glms_vec4_lerp(strand->middle, strand->lead, pull);
    strand->value = glms_vec4_lerp(strand->value, strand->middle, pull);
    /* Denormal numbers are slow. */
    if (glms_vec4_distance2(strand->value, strand->given) + glms_vec4_distance2(strand->middle, strand->given) < 1e-14F)
        land(strand);
}

/* A freeze ends on the renderer's own pose, which has no lag. */
static vec4s shown(const Body *body, const Strand *strand)
{
    return glms_vec4_lerp(strand->given, strand->value, body->ownership.presence);
}

static versors shown_rotation(const Body *body, const Strand *strand)
{
    vec4s value = shown(body, strand);
    return glms_quat_normalize((versors){{value.x, value.y, value.z, value.w}});
}

/* The share of the way that is left which a rising weight has just covered. */
static float share_covered(const Strand *strand, float before)
{
    float weight = strand->weight.value;
    return weight == 1 ? 1 : weight > before ? (weight - before) / (1 - before) : 0;
}

static void follow_ground(Body *body, float root_before, float hips_before)
{
    const Strand *root = &body->layers->strands[STRAND_ROOT], *hips = &body->layers->strands[JOINT_HIPS];
    float moves = share_covered(root, root_before), turns = share_covered(hips, hips_before);
    if (moves == 0 && turns == 0)
        return;
    vec3s away = glms_vec3_sub(glms_vec3(shown(body, root)), body->legs.position);
    float turn = heading_of(shown_rotation(body, hips), body->legs.heading) - body->legs.heading;
    body_carry(body, xyz(away.x * moves, 0, away.z * moves), turn * turns);
}

void stream_step(Body *body)
{
    Layers *layers = body->layers;
    const Coexistence *settings = &body->coexistence;
    float root_before = layers->strands[STRAND_ROOT].weight.value,
          hips_before = layers->strands[JOINT_HIPS].weight.value;
    float pull = TICK / (settings->response / 2 + TICK);
    layers->streaming = false;
    for (int i = 0; i < STRAND_COUNT; i++) {
        Strand *strand = &layers->strands[i];
        strand->live &= settings->timeout == 0 || layers->now - strand->heard <= settings->timeout;
        if (body->resumed)
            strand->weight = fade_at(strand->live);
        if (fade_step(&strand->weight, strand->live, LEAST_BLEND + settings->handback / 2) == 0)
            continue;
        layers->streaming = true;
        if (settings->smoothing && !body->resumed)
            glide(strand, pull);
        else
            land(strand);
    }
    follow_ground(body, root_before, hips_before);
}

void stream_lay(Body *body)
{
    Layers *layers = body->layers;
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        const Strand *strand = &layers->strands[joint];
        if (strand->weight.value > 0)
            sheet_lay_joint(&layers->base, joint, shown_rotation(body, strand), strand->weight.value);
    }
    const Strand *root = &layers->strands[STRAND_ROOT];
    if (root->weight.value > 0)
        sheet_lay_root(&layers->base, glms_vec3(shown(body, root)), root->weight.value);
}

bool stream_has_ground(const Layers *layers)
{
    return layers != NULL && (layers->strands[STRAND_ROOT].live || layers->strands[JOINT_HIPS].live);
}
