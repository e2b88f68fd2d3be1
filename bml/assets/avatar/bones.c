/* Which node is which joint: the map says, or else the VRM, or else the names and the shape of the tree. */
#include "bml/assets/avatar/analysis.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { KEY_SIZE = 96 };

/* VRM 0.x calls the joints of the thumb as it does those of a finger. */
static int vrm0_joint(const char *name)
{
    static const char *const THUMB[SIDE_COUNT][2] = {{"leftThumbProximal", "leftThumbIntermediate"},
                                                     {"rightThumbProximal", "rightThumbIntermediate"}};
    for (int i = 0; i < 4; i++)
        if (strcmp(name, THUMB[i / 2][i % 2]) == 0)
            return joint_on((Side)(i / 2), JOINT_THUMB + i % 2);
    return joint_find(name);
}

static void read_humanoid(Analysis *analysis)
{
    JsonAt vrm = json_root(analysis->vrm, analysis->problem), humanoid = json_child(&vrm, "humanoid");
    JsonAt bones = json_child(&humanoid, "humanBones");
    JSON_EACH (bone, &bones) {
        const char *name = bone.key != NULL ? bone.key : "";
        json_string(&bone, "bone", &name);
        int joint = analysis->format == FORMAT_VRM0 ? vrm0_joint(name) : joint_find(name);
        if (joint < 0 || !(cJSON_GetNumberValue(json_child(&bone, "node").value) >= 0))
            continue; /* Some exporters list the bones that are absent, with a node of -1. */
        int index = gltf_index(&bone, "node", &analysis->gltf.nodes);
        analysis->take.bones[joint] = index >= 0 ? analysis->places[index] : NO_NODE;
    }
}

/* The first node whose name ends so, apart from case and punctuation. */
static int find_ending(const Analysis *analysis, const char *prefix, const char *stem, const char *side)
{
    char wanted[KEY_SIZE], name[KEY_SIZE];
    size_t length = (size_t)snprintf(wanted, sizeof wanted, "%s%s%s", prefix, stem, side);
    for (int node = 0; node < analysis->take.node_count; node++) {
        name_squash(analysis->take.nodes[node].name, name, sizeof name);
        if (analysis->nodes[node].is_skin_joint && strlen(name) >= length &&
            strcmp(name + strlen(name) - length, wanted) == 0)
            return node;
    }
    return NO_NODE;
}

/* Rigify numbers its hips, neck and head as parts of the spine, and its exports seldom keep the tree whole. */
static bool read_rigify(Analysis *analysis)
{
    static const char *const STEMS[JOINT_EYE + JOINTS_PER_SIDE] = {
        "spine",     "spine001", "spine002", "spine003", "spine004", "spine006", "jawmaster", "eye",
        "thigh",     "shin",     "foot",     "toe",      "shoulder", "upperarm", "forearm",   "hand",
        "thumb01",   "thumb02",  "thumb03",  "findex01", "findex02", "findex03", "fmiddle01", "fmiddle02",
        "fmiddle03", "fring01",  "fring02",  "fring03",  "fpinky01", "fpinky02", "fpinky03"};
    const char *prefix = find_ending(analysis, "def", "upperarm", "l") != NO_NODE ? "def" : "";
    if (find_ending(analysis, prefix, "upperarm", "l") == NO_NODE ||
        find_ending(analysis, prefix, "shin", "l") == NO_NODE ||
        find_ending(analysis, prefix, "spine001", "") == NO_NODE)
        return false;
    int *bones = analysis->take.bones;
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        const char *side = joint < JOINT_EYE ? "" : joint == left_twin_of(joint) ? "l" : "r";
        bones[joint] = find_ending(analysis, prefix, STEMS[left_twin_of(joint)], side);
    }
    static const int RENAMED[] = {JOINT_HIPS, JOINT_NECK, JOINT_HEAD, JOINT_JAW};
    for (size_t i = 0; i < COUNT_OF(RENAMED); i++) {
        int node = find_ending(analysis, prefix, joint_name(RENAMED[i]), "");
        if (node != NO_NODE && (RENAMED[i] != JOINT_JAW || bones[JOINT_JAW] == NO_NODE))
            bones[RENAMED[i]] = node;
    }
    if (bones[JOINT_HIPS] != NO_NODE && bones[JOINT_HEAD] != NO_NODE)
        return true;
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        bones[joint] = NO_NODE;
    return false;
}

/* The length of a prefix that most bones share, such as "R2_", which would otherwise be read as a side. */
static size_t shared_prefix(const Analysis *analysis, const char *name)
{
    size_t best = 0;
    for (size_t length = 1; name[length - 1] != '\0' && length < KEY_SIZE; length++) {
        if (isalnum((unsigned char)name[length - 1]))
            continue;
        int sharing = 0, all = 0;
        for (int node = 0; node < analysis->take.node_count; node++) {
            all += analysis->nodes[node].is_skin_joint;
            sharing +=
                analysis->nodes[node].is_skin_joint && strncmp(analysis->take.nodes[node].name, name, length) == 0;
        }
        best = 4 * sharing > 3 * all ? length : best;
    }
    return best;
}

/* The guess is shown no name of a mesh, such as "Head", nor of a control that moves nothing. */
static TakeNode *nodes_for_guessing(Analysis *analysis)
{
    const Take *take = &analysis->take;
    TakeNode *nodes = arena_copy(&analysis->take.arena, take->nodes, (size_t)take->node_count, sizeof *nodes);
    const char *sample = "";
    size_t prefix = 0;
    bool is_skinned = false;
    for (int node = 0, tried = 0; node < take->node_count && prefix == 0 && tried < 8; node++) {
        if (!analysis->nodes[node].is_skin_joint)
            continue;
        is_skinned = true;
        sample = nodes[node].name;
        prefix = shared_prefix(analysis, sample);
        tried++;
    }
    for (int node = 0; node < take->node_count; node++) {
        const Node *known = &analysis->nodes[node];
        int parent = nodes[node].parent;
        bool is_stray = !known->carries && (parent == NO_NODE || !analysis->nodes[parent].is_skin_joint);
        if (is_skinned && (known->has_mesh ? !known->is_skin_joint : is_stray))
            nodes[node] = (TakeNode){.name = "", .parent = parent, .is_tip = true, .rest = nodes[node].rest};
        else if (strncmp(nodes[node].name, sample, prefix) == 0)
            nodes[node].name += prefix;
    }
    return nodes;
}

/* Motion files lose nothing by a neck that starts at its last bone, but a mesh does. */
static void lengthen_neck(Take *take)
{
    int *neck = &take->bones[JOINT_NECK];
    for (int node = *neck; node != NO_NODE && !take_is_under(take, take->bones[JOINT_HAND], node);
         node = take->nodes[node].parent)
        if (strcasestr(take->nodes[node].name, "neck") != NULL)
            *neck = node;
}

static int find_named(const Take *take, BoneWord word, Side side)
{
    for (int node = 0; node < take->node_count; node++) {
        BoneName name = bone_name_read(take->nodes[node].name);
        if (name.word == word && name.side == side)
            return node;
    }
    return NO_NODE;
}

/* Rigs made for inverse kinematics hang their feet from the root. The guess finds a body from its feet, so the shin
 * stands in for such a foot, which is returned. */
static int set_loose_foot_aside(Take *take, Side side)
{
    int *leg = &take->bones[joint_on(side, JOINT_UPPER_LEG)], foot = find_named(take, WORD_FOOT, side);
    int thigh = find_named(take, WORD_UPPER_LEG, side), shin = find_named(take, WORD_LOWER_LEG, side);
    if (foot == NO_NODE || leg[2] != NO_NODE || !take_is_under(take, shin, thigh) || take_is_under(take, foot, shin))
        return NO_NODE;
    leg[0] = thigh;
    leg[1] = leg[2] = shin;
    return foot;
}

/* Whether the hands, if there are any, have no arm between them and the spine. */
static bool has_floating_hands(const Analysis *analysis, const Take *take)
{
    int head = find_named(take, WORD_HEAD, SIDE_COUNT);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        int hand = find_named(take, WORD_HAND, side), between = 0;
        if (find_named(take, WORD_UPPER_ARM, side) != NO_NODE || find_named(take, WORD_LOWER_ARM, side) != NO_NODE)
            return false;
        for (int node = hand != NO_NODE ? take->nodes[hand].parent : NO_NODE;
             node != NO_NODE && !take_is_under(take, head, node); node = take->nodes[node].parent)
            between += analysis->nodes[node].has_weights ? 2 : 1;
        /* With no name to go by, the arms may yet be found by their shape. */
        if (between > 1 || (hand == NO_NODE && take->bones[joint_on(side, JOINT_UPPER_ARM)] != NO_NODE))
            return false;
    }
    return head != NO_NODE;
}

/* The guess finds the trunk from the limbs, and takes any two pairs of branches for limbs. */
static void mend_half_body(const Analysis *analysis, Take *take)
{
    int *bones = take->bones, spine[DEEPEST_NODE], count = 0, hips = find_named(take, WORD_HIPS, SIDE_COUNT);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        bool has_leg = find_named(take, WORD_FOOT, side) != NO_NODE;
        for (int joint = has_leg ? JOINT_SHOULDER : JOINT_UPPER_LEG; joint < JOINT_HAND; joint++)
            bones[joint_on(side, joint)] = NO_NODE;
    }
    bones[JOINT_NECK] = find_named(take, WORD_NECK, SIDE_COUNT);
    int top = bones[take_is_under(take, bones[JOINT_HEAD], bones[JOINT_NECK]) ? JOINT_NECK : JOINT_HEAD];
    bool is_found = hips != NO_NODE || bones[JOINT_HIPS] != NO_NODE;
    hips = hips != NO_NODE ? hips : bones[JOINT_HIPS];
    /* Failing that, the trunk's lowest bone. */
    for (int node = take->nodes[top].parent; node != NO_NODE && !is_found; node = take->nodes[node].parent)
        hips = analysis->nodes[node].has_weights ? node : hips;
    bones[JOINT_HIPS] = hips;
    for (int node = take->nodes[top].parent; node != hips && take_is_under(take, node, hips);
         node = take->nodes[node].parent)
        spine[count++] = node;
    for (int i = 0; i < 3; i++)
        bones[JOINT_SPINE + i] = i < count ? spine[count - 1 - i] : NO_NODE;
}

/* What is still missing is reported later, once the map has had its say. */
static void guess(Analysis *analysis)
{
    Take seen = analysis->take;
    seen.nodes = nodes_for_guessing(analysis);
    seen.arena = (Arena){0};
    int feet[] = {set_loose_foot_aside(&seen, SIDE_LEFT), set_loose_foot_aside(&seen, SIDE_RIGHT)};
    take_find_bones(&seen, &(ClipImport){0}, &(Problem){0});
    /* The guess adds a tip to a limb that stops short, and may take it for a bone. An avatar has only its own. */
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (seen.bones[joint] >= analysis->take.node_count)
            seen.bones[joint] = NO_NODE;
    seen.node_count = analysis->take.node_count;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (feet[side] == NO_NODE)
            continue;
        seen.bones[joint_on(side, JOINT_FOOT)] = feet[side];
        seen.bones[joint_on(side, JOINT_TOES)] = find_named(&seen, WORD_TOES, side);
    }
    if (has_floating_hands(analysis, &seen))
        mend_half_body(analysis, &seen);
    else
        lengthen_neck(&seen);
    memcpy(analysis->take.bones, seen.bones, sizeof seen.bones);
    arena_free(&seen.arena);
}

static bool take_from_map(Analysis *analysis)
{
    Take *take = &analysis->take;
    JsonAt bones = json_child(analysis->map, "bones");
    JSON_EACH (bone, &bones) {
        const char *name = cJSON_GetStringValue(bone.value);
        Suggestion suggestion = {.wanted = name};
        int node = name != NULL ? take_find_node(take, &suggestion) : NO_NODE;
        if (name != NULL && node == NO_NODE)
            return json_fail_unknown(&bone, "bone", &suggestion);
        for (int joint = 0; joint < JOINT_COUNT; joint++) {
            if (take->bones[joint] != node || node == NO_NODE || joint == joint_find(bone.key))
                continue;
            const char *other = cJSON_GetStringValue(json_child(&bones, joint_name(joint)).value);
            if (other != NULL && strcmp(other, name) == 0)
                return json_fail(&bone, "that bone is given for %s too", joint_name(joint));
            take->bones[joint] = NO_NODE;
        }
        take->bones[joint_find(bone.key)] = node;
    }
    return true;
}

static void drop_repeats(Take *take)
{
    for (int joint = JOINT_COUNT - 1; joint > 0; joint--)
        for (int earlier = 0; earlier < joint; earlier++)
            if (take->bones[earlier] == take->bones[joint])
                take->bones[joint] = NO_NODE;
}

static bool has_either(const Analysis *analysis, int left_joint)
{
    return analysis_has(analysis, left_joint) || analysis_has(analysis, joint_on(SIDE_RIGHT, left_joint));
}

/* Whether skin moves with any bone off the line to the head. Those may be arms that were not recognised. */
static bool has_limbs(const Analysis *analysis)
{
    const Take *take = &analysis->take;
    int head = take->bones[JOINT_HEAD];
    for (int node = 0; node < take->node_count; node++)
        if (analysis->nodes[node].has_weights && !take_is_under(take, node, head) && !take_is_under(take, head, node))
            return true;
    return false;
}

/* Legs may be missing altogether, as on a bust; and so may arms, as on a half-body avatar, with or without hands. */
static bool check_needed(const Analysis *analysis)
{
    Text missing = {0};
    bool has_legs = has_either(analysis, JOINT_FOOT);
    bool has_hands = has_either(analysis, JOINT_HAND);
    bool has_arms = has_either(analysis, JOINT_UPPER_ARM) || has_either(analysis, JOINT_LOWER_ARM) ||
                    (!has_hands && (has_legs || has_limbs(analysis)));
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        int left = left_twin_of(joint);
        bool needed = left == JOINT_HIPS || left == JOINT_HEAD || (has_hands && left == JOINT_HAND) ||
                      (has_arms && left >= JOINT_UPPER_ARM && left <= JOINT_HAND) ||
                      (has_legs && left >= JOINT_UPPER_LEG && left <= JOINT_FOOT);
        if (needed && !analysis_has(analysis, joint))
            text_printf(&missing, "%s%s", missing.length > 0 ? ", " : "", joint_name(joint));
    }
    if (missing.length > 0)
        problem_set(analysis->problem, 0, "no bone looks like a person's %s; name them under \"bones\" in a map file",
                    missing.bytes);
    text_free(&missing);
    return !analysis->problem->found;
}

static void note_missing(Analysis *analysis)
{
    const char *names[JOINT_COUNT];
    size_t count = 0;
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (!analysis_has(analysis, joint))
            names[count++] = joint_name(joint);
    analysis_note_names(analysis, "No bone was found for", names, count);
}

/* A joint that is missing lies at the next one, so that turning it moves no bone that the avatar cannot move. The
 * spine has three that branch off its last, so its top bone stands for that. */
static void fill_top_of_spine(Take *take)
{
    int top = JOINT_UPPER_CHEST;
    while (top > JOINT_SPINE && take->bones[top] == NO_NODE)
        top--;
    int node = take->bones[top];
    take->bones[top] = NO_NODE;
    take->bones[JOINT_UPPER_CHEST] = node;
}

bool analysis_bones(Analysis *analysis)
{
    Take *take = &analysis->take;
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        take->bones[joint] = NO_NODE;
    read_humanoid(analysis);
    if (!analysis_has(analysis, JOINT_HIPS) && !read_rigify(analysis)) {
        /* The map comes first so that the guess builds on it, and again so that it has the last word. */
        if (take_from_map(analysis))
            guess(analysis);
    }
    if (analysis->problem->found || !take_from_map(analysis))
        return false;
    drop_repeats(take);
    if (!check_needed(analysis))
        return false;
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        int left = left_twin_of(joint);
        if ((left >= JOINT_UPPER_LEG && left <= JOINT_TOES &&
             !analysis_has(analysis, joint_on(joint_side(joint), JOINT_FOOT))) ||
            (left == JOINT_SHOULDER && !analysis_has_arms(analysis)) ||
            (left >= JOINT_THUMB && !analysis_has(analysis, JOINT_HAND)))
            take->bones[joint] = NO_NODE;
    }
    note_missing(analysis);
    if (!analysis_has_arms(analysis) && analysis_has(analysis, JOINT_HAND))
        analysis_note(analysis, "It has no arms, so its hands float.");
    fill_top_of_spine(take);
    return true;
}
