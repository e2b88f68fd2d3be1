/* Compares retargeted motion with the file's own, and says why they differ. */
#include "bml/assets/clip/take.h"

/* Degrees. A trunk is allowed more, since spines are jointed in many ways. */
static const float LIMB_PLAY = 15, TRUNK_PLAY = 30, MOST_BACKWARDS = 40;

/* The share of the frames that may be glitches. */
static const float ODD_SHARE = 0.05F;

/* How much longer than the other one bone of a limb may be, and one axis of a scale than another. */
static const float MOST_RATIO = 2, MOST_STRETCH = 1.5F;

static vec3s bone_of(const vec3s *places, int joint)
{
    return glms_vec3_sub(places[joint + 1], places[joint]);
}

static vec3s left_of(const vec3s *places, int left_joint)
{
    return glms_vec3_sub(places[left_joint], places[joint_on(SIDE_RIGHT, left_joint)]);
}

static vec3s trunk_of(const vec3s *places, bool has_legs)
{
    vec3s top = glms_vec3_center(places[JOINT_UPPER_ARM], places[joint_on(SIDE_RIGHT, JOINT_UPPER_ARM)]);
    vec3s base = glms_vec3_center(places[JOINT_UPPER_LEG], places[joint_on(SIDE_RIGHT, JOINT_UPPER_LEG)]);
    return glms_vec3_sub(top, has_legs ? base : places[JOINT_HIPS]);
}

static bool has_limb_bone(const Take *take, int joint)
{
    return joint_starts_limb_bone(joint) && take->bones[JOINT_HIPS] != NO_NODE && take->bones[joint] != NO_NODE &&
           take->bones[joint + 1] != NO_NODE;
}

static bool is_hinge(const Take *take, int joint)
{
    return has_limb_bone(take, joint) && has_limb_bone(take, joint - 1);
}

static void count_angle(Comparison *comparison, int joint, float angle, float play)
{
    comparison->astray[joint] += angle > glm_rad(play);
    comparison->widest[joint] = fmaxf(comparison->widest[joint], angle);
}

void comparison_add(Comparison *comparison, const Take *take, const Transform *world, versors upright,
                    const Placement *joints)
{
    if (take->bones[JOINT_HIPS] == NO_NODE)
        return;
    vec3s theirs[JOINT_COUNT] = {0}, ours[JOINT_COUNT];
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        ours[joint] = joints[joint].position;
        if (take->bones[joint] != NO_NODE)
            theirs[joint] = rotation_apply(upright, world[take->bones[joint]].position);
    }
    comparison->frames++;
    bool has_legs = take_has_legs(take);
    count_angle(comparison, JOINT_SPINE,
                fmaxf(angle_between(trunk_of(ours, has_legs), trunk_of(theirs, has_legs)),
                      angle_between(left_of(ours, JOINT_UPPER_ARM), left_of(theirs, JOINT_UPPER_ARM))),
                TRUNK_PLAY);
    vec3s ahead = rotation_apply(joints[JOINT_HIPS].rotation, GLMS_ZUP);
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        if (has_limb_bone(take, joint))
            count_angle(comparison, joint, angle_between(bone_of(ours, joint), bone_of(theirs, joint)), LIMB_PLAY);
        if (is_hinge(take, joint)) {
            vec3s folds = rotation_apply(joints[joint - 1].rotation, limb_folds(joint - 1));
            comparison->backwards[joint] += angle_between(bone_of(ours, joint), folds) > glm_rad(90 + MOST_BACKWARDS);
        }
        if (left_twin_of(joint) == JOINT_FOOT && has_legs && take->bones[joint + 1] != NO_NODE)
            comparison->backwards[joint] += angle_between(bone_of(theirs, joint), ahead) > glm_rad(120);
    }
}

/* An End Site has no name of its own. */
static const char *name_of(const Take *take, int joint)
{
    const TakeNode *node = &take->nodes[take->bones[joint]];
    return node->is_tip ? take->nodes[node->parent].name : node->name;
}

static bool is_distorted(const Take *take, int node, double time)
{
    vec3s scale = take->nodes[node].rest.scale;
    curve_sample(&take->nodes[node].scale, time, 3, scale.raw);
    scale = scale.x < 0 ? glms_vec3_negate(scale) : scale;
    return glms_vec3_max(scale) > MOST_STRETCH * glms_vec3_min(scale);
}

static bool is_shifted(const Take *take, int node, double time)
{
    vec3s rest = take->nodes[node].rest.position, position = rest;
    curve_sample(&take->nodes[node].position, time, 3, position.raw);
    return glms_vec3_distance(position, rest) > 0.2F * glms_vec3_norm(rest);
}

/* The first node from `node` up to, but without, `top` that has the fault at some time; or NULL. */
static const char *find_fault(const Take *take, int node, int top, bool (*has_fault)(const Take *, int, double))
{
    enum { STEPS = 32 };
    for (; node != top && node != NO_NODE; node = take->nodes[node].parent)
        for (int step = 0; step <= STEPS; step++)
            if (has_fault(take, node, take->start + (take->end - take->start) * step / STEPS))
                return take->nodes[node].name;
    return NULL;
}

static const char *cause_of(Take *take, int top, int end)
{
    if (!take_is_under(take, take->bones[end], take->bones[top]))
        return arena_printf(&take->arena, "\"%.48s\" does not hang from \"%.48s\"; name the right ones under \"bones\"",
                            name_of(take, end), name_of(take, top));
    const char *name = find_fault(take, take->bones[end], take->bones[top], is_shifted);
    if (name != NULL)
        return arena_printf(&take->arena, "\"%.48s\" moves by its position, and only rotations are played", name);
    if (top == JOINT_HIPS)
        return "no rest pose or frame shows how the skeleton stands; put a T-pose in the first frame";
    return arena_printf(&take->arena,
                        "a bone between \"%.48s\" and \"%.48s\" bends; name the right ones under \"bones\"",
                        name_of(take, top), name_of(take, end));
}

static const char *astray_warning(const Comparison *comparison, Take *take, int joint)
{
    bool is_trunk = joint == JOINT_SPINE;
    return arena_printf(&take->arena, "the %s points up to %.0f degrees away from the file's, since %s",
                        is_trunk ? "trunk" : joint_name(joint), glm_deg(comparison->widest[joint]),
                        is_trunk ? cause_of(take, JOINT_HIPS, JOINT_UPPER_ARM) : cause_of(take, joint, joint + 1));
}

/* Directions match even if the wrong bones were taken, but lengths and bends then are no person's. */
static const char *hinge_warning(const Comparison *comparison, Take *take, const Transform *world, int hinge)
{
    for (int other = 0; other < hinge; other++)
        if (is_hinge(take, other) && take->bones[other] == take->bones[hinge])
            return arena_printf(&take->arena,
                                "\"%.48s\" is taken for both %s and %s; name the right ones under \"bones\"",
                                name_of(take, hinge), joint_name(other), joint_name(hinge));
    vec3s middle = world[take->bones[hinge]].position;
    float upper = glms_vec3_distance(world[take->bones[hinge - 1]].position, middle);
    float lower = glms_vec3_distance(middle, world[take->bones[hinge + 1]].position);
    if (fmaxf(upper, lower) >= MOST_RATIO * fminf(upper, lower))
        return arena_printf(&take->arena,
                            "\"%.48s\" and \"%.48s\" are %.3g and %.3g long, unlike a person's %s and %s; name the "
                            "right ones under \"bones\"",
                            name_of(take, hinge - 1), name_of(take, hinge), upper, lower, joint_name(hinge - 1),
                            joint_name(hinge));
    if ((float)comparison->backwards[hinge] > ODD_SHARE * (float)comparison->frames)
        return arena_printf(&take->arena,
                            "\"%.48s\" bends over %.0f degrees backwards, unlike a person's %s; if it is another "
                            "bone, name the right one under \"bones\"",
                            name_of(take, hinge), MOST_BACKWARDS, joint_name(hinge));
    return NULL;
}

const char *comparison_warning(const Comparison *comparison, Take *take, ClipJoints wanted)
{
    size_t most = comparison->frames * 3 / 4;
    if (comparison->backwards[JOINT_FOOT] > most && comparison->backwards[joint_on(SIDE_RIGHT, JOINT_FOOT)] > most)
        return "its feet point backwards, so it is mirrored or has left and right swapped; export it right-handed, or "
               "name its hands and feet under \"bones\"";
    Transform *world = arena_alloc(&take->arena, (size_t)take->node_count, sizeof *world);
    take_place(take, take->start, world);
    const char *warning = NULL;
    /* Limbs come first, since their causes are the plainer. */
    for (int joint = JOINT_COUNT - 1; joint > JOINT_HIPS && warning == NULL; joint--) {
        if (!(wanted & CLIP_JOINT(joint)))
            continue;
        /* The file's own pose is not known under such a scale, so there is nothing to compare with. */
        const char *scaled = is_hinge(take, joint) ? find_fault(take, take->bones[joint], NO_NODE, is_distorted) : NULL;
        if (scaled != NULL)
            warning = arena_printf(&take->arena,
                                   "\"%.48s\" is mirrored or unevenly scaled; apply its scale before export", scaled);
        else if ((float)comparison->astray[joint] > ODD_SHARE * (float)comparison->frames)
            warning = astray_warning(comparison, take, joint);
        else if (is_hinge(take, joint))
            warning = hinge_warning(comparison, take, world, joint);
    }
    return warning;
}
