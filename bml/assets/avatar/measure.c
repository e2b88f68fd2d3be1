/* Measures the standing avatar as a tailor would: by cutting its surface at a few heights. */
#include "bml/assets/avatar/analysis.h"

/* The bounds of a level cut. The last is where it crosses the body's midline. */
typedef struct {
    float right, left, back, front, middle_front;
} Cut;

static const Cut NO_CUT = {INFINITY, -INFINITY, INFINITY, -INFINITY, -INFINITY};

static void add_segment(Cut *cut, vec3s a, vec3s b)
{
    cut->right = fminf(cut->right, fminf(a.x, b.x));
    cut->left = fmaxf(cut->left, fmaxf(a.x, b.x));
    cut->back = fminf(cut->back, fminf(a.z, b.z));
    cut->front = fmaxf(cut->front, fmaxf(a.z, b.z));
    if ((a.x < 0) == (b.x < 0))
        return;
    float depth = glm_lerp(a.z, b.z, a.x / (a.x - b.x));
    cut->middle_front = fmaxf(cut->middle_front, depth);
}

/* Widens `cut` by the parts' triangles. */
static Cut cut_at(const Analysis *analysis, ClipJoints parts, float height, Cut cut)
{
    vec3s ends[2];
    for (size_t i = 0; i < analysis->triangles.count; i++)
        if (analysis_cut_triangle(analysis, &analysis->triangles.items[i], parts, height, ends))
            add_segment(&cut, ends[0], ends[1]);
    return cut;
}

static bool is_whole(Cut cut)
{
    return cut.left - cut.right > 0.01F && cut.front - cut.back > 0.01F;
}

static float half_width(Cut cut)
{
    return (cut.left - cut.right) / 2;
}

/* The lowest point of the head's profile that lies ahead of `depth`, where neither the neck nor long hair is. */
static float lowest_ahead_of(const Analysis *analysis, float depth)
{
    float lowest = INFINITY;
    for (size_t i = 0; i < analysis->triangles.count; i++) {
        for (int edge = 0; edge < 3; edge++) {
            const Vertex *a = &analysis->vertices.items[analysis->triangles.items[i].corners[edge]];
            const Vertex *b = &analysis->vertices.items[analysis->triangles.items[i].corners[(edge + 1) % 3]];
            if ((a->position.x < 0) == (b->position.x < 0) || !analysis_belongs(analysis, a, HEAD) ||
                !analysis_belongs(analysis, b, HEAD))
                continue;
            vec3s at = glms_vec3_lerp(a->position, b->position, a->position.x / (a->position.x - b->position.x));
            lowest = at.z > depth ? fminf(lowest, at.y) : lowest;
        }
    }
    return lowest;
}

static bool find_chin_and_crown(const Analysis *analysis, float *chin, float *crown)
{
    vec3s joint = analysis->joints[JOINT_HEAD];
    *crown = -INFINITY;
    for (size_t i = 0; i < analysis->vertices.count; i++)
        if (analysis_belongs(analysis, &analysis->vertices.items[i], HEAD))
            *crown = fmaxf(*crown, analysis->vertices.items[i].position.y);
    float size = *crown - joint.y;
    if (!(size > 0.01F))
        return false;
    Cut cheeks = cut_at(analysis, HEAD, joint.y + 0.25F * size, NO_CUT);
    float lowest = is_whole(cheeks) ? lowest_ahead_of(analysis, glm_lerp(joint.z, cheeks.front, 0.5F)) : INFINITY;
    *chin = lowest < joint.y + 0.3F * size ? fmaxf(lowest, joint.y - size) : joint.y;
    return true;
}

/* The point of the face on the midline, from the head joint. */
static vec3s on_face(const Analysis *analysis, float height, float otherwise)
{
    float depth = cut_at(analysis, HEAD, height, NO_CUT).middle_front;
    return glms_vec3_sub((vec3s){{0, height, isfinite(depth) ? depth : otherwise}}, analysis->joints[JOINT_HEAD]);
}

/* By its bones, else by where a blink acts, else halfway up the head. */
static float eye_level(Analysis *analysis, float chin, float crown)
{
    vec3s lids = analysis->joints[JOINT_EYE];
    bool known =
        analysis_has(analysis, JOINT_EYE) || analysis_locate_shape(analysis, NAMES("eyeBlinkLeft", "blink"), &lids);
    return known && lids.y > chin && lids.y < crown ? lids.y : glm_lerp(chin, crown, 0.47F);
}

static float mouth_level(Analysis *analysis, float chin, float eyes)
{
    vec3s lips;
    bool known = analysis_locate_shape(analysis, NAMES("mouthPucker", "viseme_U", "ou"), &lips);
    return known && lips.y > chin && lips.y < eyes ? lips.y : glm_lerp(chin, eyes, 0.38F);
}

static void assume_head(Physique *physique, float scale)
{
    physique->skull = glms_vec3_scale((vec3s){{0, 0.11F, 0}}, scale);
    physique->skull_radius = 0.125F * scale;
    physique->forehead = glms_vec3_scale((vec3s){{0, 0.15F, 0.118F}}, scale);
    physique->mouth = glms_vec3_scale((vec3s){{0, 0.03F, 0.11F}}, scale);
    physique->chin = glms_vec3_scale((vec3s){{0, -0.01F, 0.09F}}, scale);
    physique->ear = glms_vec3_scale((vec3s){{0.12F, 0.08F, 0}}, scale);
}

static void measure_head(Analysis *analysis, float trunk_scale)
{
    Physique *physique = &analysis->physique;
    vec3s joint = analysis->joints[JOINT_HEAD];
    float chin, crown;
    assume_head(physique, trunk_scale);
    if (!find_chin_and_crown(analysis, &chin, &crown))
        return;
    float eyes = eye_level(analysis, chin, crown), mouth = mouth_level(analysis, chin, eyes);
    float brow = eyes + 0.42F * fminf(crown - eyes, 1.3F * (eyes - chin));
    Cut skull = cut_at(analysis, HEAD, brow, cut_at(analysis, HEAD, eyes, NO_CUT));
    if (!is_whole(skull))
        return;
    physique->forehead = on_face(analysis, brow, skull.front);
    physique->mouth = on_face(analysis, mouth, skull.front);
    physique->chin = on_face(analysis, glm_lerp(chin, mouth, 0.3F), skull.front);
    physique->chin.y = chin - joint.y;

    /* A ball that is as large as the head on average, with the face on its surface. */
    float radius = (half_width(skull) + (skull.front - skull.back) / 2 + fminf(crown - eyes, eyes - chin)) / 3;
    radius = physique->skull_radius = fmaxf(radius, half_width(skull));
    float face = fmaxf(physique->forehead.z, physique->mouth.z);
    physique->skull = (vec3s){{0, glm_lerp(eyes, brow, 0.3F) - joint.y, face - 0.95F * radius}};
    float depth = fminf(radius, (skull.front - skull.back) / 2);
    physique->ear = (vec3s){{half_width(skull), glm_lerp(eyes, mouth, 0.15F) - joint.y, face - 0.95F * depth}};
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (!analysis_has(analysis, joint_on(side, JOINT_EYE)))
            analysis->joints[joint_on(side, JOINT_EYE)] =
                (vec3s){{(side == SIDE_LEFT ? 0.3F : -0.3F) * depth, eyes, joint.z + face - 0.35F * depth}};
}

static void take_offsets(Analysis *analysis)
{
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        analysis->physique.offsets[joint] = glms_vec3_sub(
            analysis->joints[joint], joint > JOINT_HIPS ? analysis->joints[joint_parent(joint)] : GLMS_VEC3_ZERO);
}

void analysis_measure(Analysis *analysis)
{
    take_offsets(analysis);
    float scale = physique_trunk_scale(&analysis->physique);
    measure_head(analysis, scale);
    analysis_girths(analysis, scale);
    take_offsets(analysis); /* The eyes may have been placed. */
}
