/* The girth of the trunk and the thigh. Each cut is seen from inside the body, so that the first surface that is met
 * counts, and what is worn or carried beyond it does not. */
#include "bml/assets/avatar/analysis.h"

#include <stdlib.h>

#define TRUNK CLIP_JOINTS(JOINT_HIPS, JOINT_UPPER_CHEST)

/* What juts out over fewer rays than NARROWEST is a strap, a handle or a stray triangle. */
enum { RAYS = 64, NARROWEST = 5 };

/* Metres on the reference build. Layers this near to the first are part of the body. A hanging arm presses a coat in,
 * but a hand that is held before the body should stay outside it. */
static const float CLOTHES_ASIDE = 0.03F, CLOTHES_AHEAD = 0.1F;

typedef struct {
    ClipJoints parts;
    vec3s centre;
    float core;  /* what lies nearer than this to the side, or half of it ahead, is inside the body */
    float scale; /* of the trunk */
} Section;

typedef struct {
    vec3s ends[2]; /* from the centre */
} Segment;

typedef LIST(Segment) Segments;

/* Distances from the centre. */
typedef struct {
    float left, right, front, back;
    bool is_whole; /* it lies round the centre, as a few loose triangles do not */
} Outline;

bool analysis_belongs(const Analysis *analysis, const Vertex *vertex, ClipJoints parts)
{
    const Node *node = &analysis->nodes[vertex->node];
    return node->joint != NO_JOINT && !node->is_loose && (parts & CLIP_JOINT(node->joint)) != 0;
}

bool analysis_cut_triangle(const Analysis *analysis, const Triangle *triangle, ClipJoints parts, float height,
                           vec3s ends[2])
{
    int crossings = 0, own = 0;
    for (int edge = 0; edge < 3; edge++) {
        vec3s a = analysis->vertices.items[triangle->corners[edge]].position;
        vec3s b = analysis->vertices.items[triangle->corners[(edge + 1) % 3]].position;
        if ((a.y < height) != (b.y < height) && crossings < 2)
            ends[crossings++] = glms_vec3_lerp(a, b, (height - a.y) / (b.y - a.y));
    }
    for (int corner = 0; corner < 3 && crossings == 2; corner++)
        own += analysis_belongs(analysis, &analysis->vertices.items[triangle->corners[corner]], parts);
    return own >= 2;
}

static vec3s ray_direction(int ray)
{
    float angle = 2 * GLM_PIf * (float)ray / RAYS;
    return (vec3s){{cosf(angle), 0, sinf(angle)}};
}

/* Not above 0 if the ray misses. */
static float distance_to(const Segment *segment, vec3s direction)
{
    vec3s a = segment->ends[0], b = segment->ends[1];
    float side_a = direction.x * a.z - direction.z * a.x, side_b = direction.x * b.z - direction.z * b.x;
    if ((side_a < 0) == (side_b < 0))
        return 0;
    return glms_vec3_dot(glms_vec3_lerp(a, b, side_a / (side_a - side_b)), direction);
}

/* The first surface past the core, with its clothes; or the last, if all of them are in the core. */
static float surface_along(const Section *section, const Segments *segments, vec3s direction)
{
    float core = section->core / hypotf(direction.x, 2 * direction.z), first = INFINITY, surface = 0;
    float clothes = section->scale / hypotf(direction.x / CLOTHES_ASIDE, direction.z / CLOTHES_AHEAD);
    for (size_t i = 0; i < segments->count; i++) {
        float distance = distance_to(&segments->items[i], direction);
        first = distance > core ? fminf(first, distance) : first;
    }
    for (size_t i = 0; i < segments->count; i++) {
        float distance = distance_to(&segments->items[i], direction);
        surface = distance <= first + clothes ? fmaxf(surface, distance) : surface;
    }
    return surface;
}

/* A morphological opening, which keeps the mild peaks of a round body. */
static float without_spike(const float *radii, int ray)
{
    float opened = 0;
    for (int from = ray + 1 - NARROWEST; from <= ray; from++) {
        float least = INFINITY;
        for (int i = 0; i < NARROWEST; i++)
            least = fminf(least, radii[(from + i + RAYS) % RAYS]);
        opened = fmaxf(opened, least);
    }
    return radii[ray] < 1.1F * opened ? radii[ray] : opened;
}

static Segments segments_of(const Analysis *analysis, const Section *section)
{
    Segments segments = {0};
    for (size_t i = 0; i < analysis->triangles.count; i++) {
        vec3s ends[2];
        if (analysis_cut_triangle(analysis, &analysis->triangles.items[i], section->parts, section->centre.y, ends))
            LIST_ADD(segments) =
                (Segment){{glms_vec3_sub(ends[0], section->centre), glms_vec3_sub(ends[1], section->centre)}};
    }
    return segments;
}

static Outline outline_of(const Analysis *analysis, Section section)
{
    Segments segments = segments_of(analysis, &section);
    float radii[RAYS];
    for (int ray = 0; ray < RAYS; ray++)
        radii[ray] = surface_along(&section, &segments, ray_direction(ray));
    free(segments.items);

    Outline outline = {0};
    int hits = 0;
    for (int ray = 0; ray < RAYS; ray++) {
        vec3s at = glms_vec3_scale(ray_direction(ray), without_spike(radii, ray));
        outline.left = fmaxf(outline.left, at.x);
        outline.right = fmaxf(outline.right, -at.x);
        outline.front = fmaxf(outline.front, at.z);
        outline.back = fmaxf(outline.back, -at.z);
        hits += radii[ray] > 0;
    }
    outline.is_whole =
        hits > RAYS / 2 && fminf(outline.left, outline.right) > 0.005F && outline.front + outline.back > 0.01F;
    return outline;
}

static vec3s trunk_centre(const Analysis *analysis, float height)
{
    vec3s shoulder = analysis->joints[JOINT_UPPER_ARM], hip = analysis->joints[JOINT_UPPER_LEG];
    return (vec3s){{0, height, glm_lerp(hip.z, shoulder.z, glm_clamp_zo((height - hip.y) / (shoulder.y - hip.y)))}};
}

/* Depths are in our space. What is on one side alone is a prop. The width is 0 if there is no trunk at that height. */
static Girth trunk_at(const Analysis *analysis, Section section, float height)
{
    section.centre = trunk_centre(analysis, height);
    float depth = section.centre.z;
    Outline outline = outline_of(analysis, section);
    if (!outline.is_whole)
        return (Girth){0, -INFINITY, INFINITY};
    return (Girth){fminf(outline.left, outline.right), depth + outline.front, depth - outline.back};
}

static Girth widened(Girth a, Girth b)
{
    return (Girth){fmaxf(a.half_width, b.half_width), fmaxf(a.front, b.front), fminf(a.back, b.back)};
}

static Girth from_joint(Girth girth, vec3s joint, Girth otherwise, float scale)
{
    if (girth.half_width > 0)
        return (Girth){girth.half_width, girth.front - joint.z, girth.back - joint.z};
    return (Girth){otherwise.half_width * scale, otherwise.front * scale, otherwise.back * scale};
}

/* The elbow must clear the width at its own height. Higher up is the armpit, where sleeves begin and the arm lies
 * against the body, so there the width counts only as far as the shoulder joint. */
static Girth measure_ribs(const Analysis *analysis, float scale)
{
    vec3s shoulder = analysis->joints[JOINT_UPPER_ARM], hip = analysis->joints[JOINT_UPPER_LEG];
    Section section = {.parts = TRUNK, .core = 0.6F * shoulder.x, .scale = scale};
    Girth cuts[4];
    for (int i = 0; i < 4; i++)
        cuts[i] = trunk_at(analysis, section, glm_lerp(shoulder.y, hip.y, 0.24F + 0.13F * (float)i));
    Girth ribs = widened(cuts[0], widened(cuts[1], cuts[2]));
    float beside = fmaxf(cuts[2].half_width, fminf(cuts[1].half_width, cuts[3].half_width));
    ribs.half_width = fmaxf(beside, fminf(ribs.half_width, shoulder.x));
    return from_joint(ribs, analysis->joints[JOINT_UPPER_CHEST], (Girth){0.16F, 0.12F, -0.11F}, scale);
}

static void measure_pelvis(Analysis *analysis, float scale)
{
    Physique *physique = &analysis->physique;
    vec3s hip = analysis->joints[JOINT_UPPER_LEG], hips = analysis->joints[JOINT_HIPS];
    Section section = {.parts = TRUNK | ON_BOTH_SIDES(JOINT_UPPER_LEG), .core = 1.3F * hip.x, .scale = scale};
    Girth pelvis = trunk_at(analysis, section, hip.y);
    for (int i = -1; i <= 1; i += 2)
        pelvis = widened(pelvis, trunk_at(analysis, section, hip.y + 0.08F * scale * (float)i));
    pelvis.half_width = pelvis.half_width >= hip.x ? pelvis.half_width : 0; /* It holds the hip joints. */
    physique->pelvis = from_joint(pelvis, hips, (Girth){0.175F, 0.12F, -0.11F}, scale);
    Girth belly = trunk_at(analysis, section, hip.y + 0.16F * scale);
    physique->belly = belly.half_width > 0 ? belly.front - hips.z : physique->pelvis.front;
    physique->pelvis.front = fmaxf(physique->pelvis.front, physique->belly);
}

static float measure_thigh(const Analysis *analysis, float scale)
{
    vec3s centre = glms_vec3_lerp(analysis->joints[JOINT_UPPER_LEG], analysis->joints[JOINT_LOWER_LEG], 0.35F);
    Outline thigh = outline_of(analysis, (Section){CLIP_JOINT(JOINT_UPPER_LEG), centre, 0.04F * scale, 0.5F * scale});
    return thigh.is_whole ? fmaxf(thigh.left + thigh.right, thigh.front + thigh.back) / 2 : 0.09F * scale;
}

/* Four points from the side to the front, each on the slimmer of the body's two halves. */
static void add_skin(const Analysis *analysis, Section section, int joint, SkinPoints *skin)
{
    static const int BEARINGS[] = {0, RAYS / 10, RAYS / 5 - 1, RAYS / 4};
    Segments segments = segments_of(analysis, &section);
    for (size_t i = 0; i < COUNT_OF(BEARINGS) && skin->count < MOST_SKIN_POINTS; i++) {
        vec3s way = ray_direction(BEARINGS[i]);
        float distance = fminf(surface_along(&section, &segments, way),
                               surface_along(&section, &segments, ray_direction(RAYS / 2 - BEARINGS[i])));
        vec3s point = glms_vec3_add(section.centre, glms_vec3_scale(way, distance));
        if (distance > section.core / 2 && distance < 1)
            skin->items[skin->count++] = glms_vec3_sub(point, analysis->joints[joint]);
    }
    free(segments.items);
}

static void measure_skin(Analysis *analysis, float scale)
{
    Physique *physique = &analysis->physique;
    vec3s shoulder = analysis->joints[JOINT_UPPER_ARM], hip = analysis->joints[JOINT_UPPER_LEG];
    Section trunk = {.parts = TRUNK | ON_BOTH_SIDES(JOINT_UPPER_LEG), .core = 0.5F * shoulder.x, .scale = scale};
    for (int i = 0; i < 6; i++) {
        trunk.centre = trunk_centre(analysis, glm_lerp(shoulder.y, hip.y, 0.08F + 0.165F * (float)i));
        add_skin(analysis, trunk, JOINT_UPPER_CHEST, &physique->trunk_skin);
    }
    /* Teeth and eyeballs lie within a head, so all its layers count as clothes do. */
    float radius = physique->skull_radius, chin = physique->chin.y, mouth = physique->mouth.y;
    float brow = physique->forehead.y;
    Section head = {.parts = HEAD, .core = 0.2F * radius, .scale = radius / CLOTHES_ASIDE};
    const float heights[] = {glm_lerp(chin, mouth, 0.25F), mouth, glm_lerp(mouth, brow, 0.3F),
                             glm_lerp(mouth, brow, 0.65F), brow,  brow + 0.3F * radius};
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        float depth = i == 0 ? glm_lerp(physique->ear.z, physique->chin.z, 0.5F) : physique->ear.z;
        head.centre = glms_vec3_add(analysis->joints[JOINT_HEAD], (vec3s){{0, heights[i], depth}});
        add_skin(analysis, head, JOINT_HEAD, &physique->head_skin);
    }
}

void analysis_girths(Analysis *analysis, float scale)
{
    analysis->physique.ribs = measure_ribs(analysis, scale);
    measure_pelvis(analysis, scale);
    analysis->physique.thigh_radius = measure_thigh(analysis, scale);
    measure_skin(analysis, scale);
}
