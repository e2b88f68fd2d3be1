/* Finds which node is which joint: the hands and feet by name, or else by the tree's shape; the rest by their place. */
#include "bml/assets/clip/take.h"

#include <stdlib.h>
#include <string.h>

enum { FINGERS = 5, FINGER_JOINTS = 3 };

typedef struct {
    BoneName name;
    float reach; /* along its longest branch, from its parent */
    int longest; /* the child on that branch */
    int size;    /* of its subtree */
} Branch;

typedef struct {
    const Take *take;
    int *bones;
    Branch *branches;
    Transform *world; /* as the motion starts */
} Finder;

/* Nodes from parent to child. */
typedef struct {
    int nodes[DEEPEST_NODE + 1], count;
} Chain;

static int parent_of(const Finder *finder, int node)
{
    return finder->take->nodes[node].parent;
}

static float distance(const Finder *finder, int a, int b)
{
    return glms_vec3_distance(finder->world[a].position, finder->world[b].position);
}

static void measure(Finder *finder)
{
    const Take *take = finder->take;
    for (int node = 0; node < take->node_count; node++) {
        finder->branches[node] =
            (Branch){.name = bone_name_read(take->nodes[node].name), .longest = NO_NODE, .size = 1};
        if (take->nodes[node].is_tip)
            finder->branches[node].name.word = WORD_HELPER;
    }
    for (int node = take->node_count - 1; node >= 0; node--) {
        Branch *branch = &finder->branches[node];
        int parent = parent_of(finder, node);
        if (parent == NO_NODE)
            continue;
        branch->reach =
            distance(finder, node, parent) + (branch->longest != NO_NODE ? finder->branches[branch->longest].reach : 0);
        Branch *above = &finder->branches[parent];
        above->size += branch->size;
        if (above->longest == NO_NODE || branch->reach > finder->branches[above->longest].reach)
            above->longest = node;
    }
}

/* The first under `top`, or anywhere if that is NO_NODE. */
static int find_named(const Finder *finder, BoneWord word, Side side, int top)
{
    for (int node = top + 1; node < finder->take->node_count; node++) {
        const BoneName *name = &finder->branches[node].name;
        if (name->word == word && name->side == side && (top == NO_NODE || take_is_under(finder->take, node, top)))
            return node;
    }
    return NO_NODE;
}

/* All below `top`, down to `bottom`. */
static Chain chain_between(const Finder *finder, int top, int bottom)
{
    Chain chain = {0};
    for (int node = bottom; node != top && node != NO_NODE; node = parent_of(finder, node))
        chain.count++;
    for (int i = chain.count - 1, node = bottom; i >= 0; i--, node = parent_of(finder, node))
        chain.nodes[i] = node;
    return chain;
}

static int tip_of(const Finder *finder, int node)
{
    while (finder->branches[node].longest != NO_NODE)
        node = finder->branches[node].longest;
    return node;
}

/* A limb is the two longest bones in a row. Of nodes in one place, the last is the one that turns the bone. */
static void limb_by_length(const Finder *finder, const Chain *chain, int limb[3])
{
    Chain apart = {0};
    for (int i = 0; i < chain->count; i++)
        if (i + 1 == chain->count || distance(finder, chain->nodes[i], chain->nodes[i + 1]) > 0)
            apart.nodes[apart.count++] = chain->nodes[i];
    float best = 0;
    limb[0] = limb[1] = limb[2] = NO_NODE;
    for (const int *at = apart.nodes; at + 2 < apart.nodes + apart.count; at++) {
        float shorter = fminf(distance(finder, at[0], at[1]), distance(finder, at[1], at[2]));
        /* A collar bone may be as long as a forearm, and so may the tip of a hand. */
        if (shorter > (finder->take->nodes[at[2]].is_tip ? 1.2F : 0.7F) * best) {
            best = fmaxf(best, shorter);
            memcpy(limb, at, 3 * sizeof *at);
        }
    }
}

/* Names outrank lengths, since bones in between may cut a limb into pieces. */
static void limb_by_name(const Finder *finder, const Chain *chain, BoneWord upper, int limb[2])
{
    int named[2] = {NO_NODE, NO_NODE}, leg = NO_NODE;
    for (int i = chain->count - 2; i >= 0; i--) {
        const BoneName *name = &finder->branches[chain->nodes[i]].name;
        for (int part = 0; part < 2; part++)
            named[part] = name->word == upper + (BoneWord)part ? chain->nodes[i] : named[part];
        leg = name->is_leg && name->word == WORD_NONE ? chain->nodes[i] : leg;
    }
    if (named[1] == NO_NODE && named[0] != NO_NODE && leg > named[0])
        named[1] = leg;
    else if (named[0] == NO_NODE && leg < named[1])
        named[0] = leg;
    for (int part = 0; part < 2; part++)
        limb[part] = named[part] != NO_NODE ? named[part] : limb[part];
}

/* The nearest above the arm that is named as one, or else the arm's parent. */
static int collar_above(const Finder *finder, int arm, int fork)
{
    for (int node = parent_of(finder, arm); node != fork && node != NO_NODE; node = parent_of(finder, node))
        if (finder->branches[node].name.is_collar && finder->branches[node].name.word != WORD_HELPER)
            return node;
    return parent_of(finder, arm);
}

/* `end` is the left hand or foot, and `upper` the word for the bone two above it. */
static void find_limbs_above(Finder *finder, int end, BoneWord upper)
{
    int *bones = finder->bones;
    if (bones[end] == NO_NODE || bones[joint_on(SIDE_RIGHT, end)] == NO_NODE)
        return;
    int fork = take_common_ancestor(finder->take, bones[end], bones[joint_on(SIDE_RIGHT, end)]);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Chain chain = chain_between(finder, fork, bones[joint_on(side, end)]);
        int limb[3];
        limb_by_length(finder, &chain, limb);
        limb_by_name(finder, &chain, upper, limb);
        for (int part = 0; part < 2; part++)
            if (bones[joint_on(side, end - 2 + part)] == NO_NODE)
                bones[joint_on(side, end - 2 + part)] = limb[part];
        int arm = bones[joint_on(side, JOINT_UPPER_ARM)], *shoulder = &bones[joint_on(side, JOINT_SHOULDER)];
        if (end == JOINT_HAND && arm != NO_NODE && *shoulder == NO_NODE && parent_of(finder, arm) != fork)
            *shoulder = collar_above(finder, arm, fork);
    }
}

/* The longest two sibling branches that mirror each other, apart from the pair `taken`. */
static bool find_twins(const Finder *finder, const int *taken, int twins[2])
{
    float best = 0;
    for (int a = 0; a < finder->take->node_count; a++) {
        const Branch *first = &finder->branches[a];
        if (first->size < 3 || first->reach <= best ||
            (taken != NULL && (take_is_under(finder->take, a, taken[0]) || take_is_under(finder->take, a, taken[1]))))
            continue;
        for (int b = a + 1; b < finder->take->node_count; b++) {
            const Branch *second = &finder->branches[b];
            if (parent_of(finder, a) == parent_of(finder, b) && first->size == second->size &&
                fabsf(first->reach - second->reach) < 0.15F * first->reach && (taken == NULL || b != taken[0])) {
                best = first->reach;
                twins[0] = a;
                twins[1] = b;
            }
        }
    }
    return best > 0;
}

static vec3s span(const Finder *finder, int from, int to)
{
    return glms_vec3_sub(finder->world[to].position, finder->world[from].position);
}

/* Toes point forwards. So does a knee, if it is bent further than one can bend back. */
static vec3s left_of_leg(const Finder *finder, const int leg[3])
{
    vec3s up = direction_of(span(finder, leg[2], leg[0])), thigh = span(finder, leg[0], leg[1]);
    vec3s left = glms_vec3_cross(up, direction_of(span(finder, leg[2], tip_of(finder, leg[2]))));
    if (angle_between(thigh, span(finder, leg[1], leg[2])) > MOST_HYPEREXTENSION)
        left = glms_vec3_add(left, glms_vec3_cross(up, direction_of(thigh)));
    return glms_vec3_norm(left) > 0.1F ? left : GLMS_XUP;
}

/* Arms with their collars may be the longer pair, but they branch off further from the root. */
static bool are_arms(const Finder *finder, const int twins[2], const int others[2])
{
    for (int i = 0; i < 2; i++) {
        if (take_is_under(finder->take, finder->bones[JOINT_HAND], twins[i]) ||
            take_is_under(finder->take, finder->bones[JOINT_FOOT], others[i]))
            return true;
        if (take_is_under(finder->take, finder->bones[JOINT_FOOT], twins[i]))
            return false;
    }
    int fork = parent_of(finder, twins[0]), other_fork = parent_of(finder, others[0]);
    return fork != other_fork && take_is_under(finder->take, fork, other_fork);
}

static void find_ends_by_shape(Finder *finder)
{
    int twins[2][2] = {0}, limbs[2][2][3]; /* of the limbs, legs come first */
    if (!find_twins(finder, NULL, twins[0]) || !find_twins(finder, twins[0], twins[1]))
        return;
    bool arms_first = are_arms(finder, twins[0], twins[1]);
    for (int i = 0; i < 4; i++) {
        int top = twins[(i / 2) ^ arms_first][i % 2];
        Chain chain = chain_between(finder, parent_of(finder, top), tip_of(finder, top));
        limb_by_length(finder, &chain, limbs[i / 2][i % 2]);
        if (limbs[i / 2][i % 2][0] == NO_NODE)
            return;
    }
    vec3s left = left_of_leg(finder, limbs[0][0]);
    for (int pair = 0; pair < 2; pair++) {
        bool swapped = glms_vec3_dot(span(finder, limbs[pair][1][0], limbs[pair][0][0]), left) < 0;
        for (Side side = 0; side < SIDE_COUNT; side++) {
            int *bone = &finder->bones[joint_on(side, pair == 0 ? JOINT_FOOT : JOINT_HAND)];
            *bone = *bone == NO_NODE ? limbs[pair][(side == SIDE_RIGHT) != swapped][2] : *bone;
        }
    }
}

static void offer(Finder *finder, int joint, int node)
{
    if (finder->bones[joint] == NO_NODE && node != NO_NODE && !finder->take->nodes[node].is_tip)
        finder->bones[joint] = node;
}

static int fork_of(const Finder *finder, int left_joint)
{
    return take_common_ancestor(finder->take, finder->bones[left_joint],
                                finder->bones[joint_on(SIDE_RIGHT, left_joint)]);
}

/* The last joint of the longest branch of the chest that is no arm, and no more than third on it. */
static int head_by_shape(const Finder *finder, int chest)
{
    int top = NO_NODE;
    for (int node = chest + 1; node < finder->take->node_count && chest != NO_NODE; node++)
        if (parent_of(finder, node) == chest && !take_is_under(finder->take, finder->bones[JOINT_HAND], node) &&
            !take_is_under(finder->take, finder->bones[joint_on(SIDE_RIGHT, JOINT_HAND)], node) &&
            (top == NO_NODE || finder->branches[node].reach > finder->branches[top].reach))
            top = node;
    for (int step = 0; step < 2 && top != NO_NODE; step++) {
        int next = finder->branches[top].longest;
        bool has_face = next != NO_NODE && finder->branches[top].size > finder->branches[next].size + 1;
        if (next == NO_NODE || finder->take->nodes[next].is_tip || has_face)
            break;
        top = next;
    }
    return top;
}

/* A Biped's thighs hang from its spine, and its shoulders from its neck. */
static void find_trunk(Finder *finder)
{
    int *bones = finder->bones, chest = fork_of(finder, JOINT_HAND), hips = fork_of(finder, JOINT_FOOT);
    for (int node = hips; node != NO_NODE; node = parent_of(finder, node))
        if (finder->branches[node].name.word == WORD_HIPS)
            offer(finder, JOINT_HIPS, node);
    offer(finder, JOINT_HIPS, hips);
    offer(finder, JOINT_HIPS, find_named(finder, WORD_HIPS, SIDE_COUNT, NO_NODE));
    offer(finder, JOINT_HEAD, find_named(finder, WORD_HEAD, SIDE_COUNT, NO_NODE));
    offer(finder, JOINT_HEAD, head_by_shape(finder, chest));

    int head = bones[JOINT_HEAD], top = head != NO_NODE ? parent_of(finder, head) : chest;
    Chain trunk = chain_between(finder, take_common_ancestor(finder->take, bones[JOINT_HIPS], top), top);
    int count = 0;
    while (count < trunk.count && finder->branches[trunk.nodes[count]].name.word != WORD_NECK &&
           (chest == NO_NODE || take_is_under(finder->take, chest, trunk.nodes[count])))
        count++;
    if (count < trunk.count)
        offer(finder, JOINT_NECK, top);
    for (int i = 0; i < count && i < 3; i++)
        offer(finder, JOINT_SPINE + i, trunk.nodes[count <= 3 ? i : (i * (count - 1) + 1) / 2]);
    if (head == NO_NODE)
        return;
    offer(finder, JOINT_JAW, find_named(finder, WORD_JAW, SIDE_COUNT, head));
    for (Side side = 0; side < SIDE_COUNT; side++)
        offer(finder, joint_on(side, JOINT_EYE), find_named(finder, WORD_EYE, side, head));
}

/* A lone bone is a stand-in that the capture never measured. */
static void offer_finger(Finder *finder, Side side, int finger, const Chain *chain)
{
    for (int i = 0; i < chain->count && i < FINGER_JOINTS && chain->count > 1; i++)
        offer(finder, joint_on(side, JOINT_THUMB + FINGER_JOINTS * finger + i), chain->nodes[i]);
}

static bool find_fingers_by_name(Finder *finder, Side side, int hand)
{
    Chain fingers[FINGERS] = {0};
    bool any = false;
    for (int node = hand + 1; node < finder->take->node_count; node++) {
        const BoneName *name = &finder->branches[node].name;
        if (name->word < WORD_THUMB || name->word >= WORD_HELPER || (name->in_palm && name->word != WORD_THUMB))
            continue;
        Chain *finger = &fingers[name->word - WORD_THUMB];
        if (take_is_under(finder->take, node, finger->count > 0 ? finger->nodes[finger->count - 1] : hand)) {
            finger->nodes[finger->count++] = node;
            any = true;
        }
    }
    for (int finger = 0; finger < FINGERS; finger++)
        offer_finger(finder, side, finger, &fingers[finger]);
    return any;
}

/* Of five branches the thumb starts nearest the wrist, and each finger nearest the one before. */
static void find_fingers_by_shape(Finder *finder, Side side, int hand)
{
    int roots[FINGERS], count = 0;
    for (int node = hand + 1; node < finder->take->node_count; node++)
        if (parent_of(finder, node) == hand && count++ < FINGERS)
            roots[count - 1] = node;
    for (int finger = 0, last = hand; finger < FINGERS && count == FINGERS; last = roots[finger++]) {
        for (int other = finger + 1; other < FINGERS; other++) {
            int displaced = roots[finger];
            if (distance(finder, roots[other], last) < distance(finder, displaced, last)) {
                roots[finger] = roots[other];
                roots[other] = displaced;
            }
        }
        int root = roots[finger], next = finder->branches[root].longest;
        bool in_palm = finger > 0 && next != NO_NODE && distance(finder, root, next) > distance(finder, hand, root);
        Chain chain = chain_between(finder, in_palm ? root : hand, tip_of(finder, root));
        offer_finger(finder, side, finger, &chain);
    }
}

static bool has_both(const int *bones, int left_joint)
{
    return bones[left_joint] != NO_NODE && bones[joint_on(SIDE_RIGHT, left_joint)] != NO_NODE;
}

/* Many captures have no hands or feet: the limb ends at the tip of its forearm or shin. */
static void find_end_below(Finder *finder, Side side, int left_end, BoneWord lower)
{
    int end = joint_on(side, left_end), node = finder->bones[end - 1];
    if (finder->bones[end] != NO_NODE)
        return;
    node = node != NO_NODE ? node : find_named(finder, lower, side, NO_NODE);
    while (node != NO_NODE) {
        node = finder->branches[node].longest;
        BoneWord word = node != NO_NODE ? finder->branches[node].name.word : WORD_NONE;
        if ((word != lower && word != WORD_HELPER) || finder->branches[node].longest == NO_NODE)
            break;
    }
    finder->bones[end] = node;
}

static void guess_bones(Finder *finder)
{
    int *bones = finder->bones;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        offer(finder, joint_on(side, JOINT_HAND), find_named(finder, WORD_HAND, side, NO_NODE));
        offer(finder, joint_on(side, JOINT_FOOT), find_named(finder, WORD_FOOT, side, NO_NODE));
        find_end_below(finder, side, JOINT_HAND, WORD_LOWER_ARM);
        find_end_below(finder, side, JOINT_FOOT, WORD_LOWER_LEG);
    }
    if (!has_both(bones, JOINT_HAND) || !has_both(bones, JOINT_FOOT))
        find_ends_by_shape(finder);
    find_limbs_above(finder, JOINT_HAND, WORD_UPPER_ARM);
    find_limbs_above(finder, JOINT_FOOT, WORD_UPPER_LEG);
    find_trunk(finder);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        int hand = bones[joint_on(side, JOINT_HAND)], foot = bones[joint_on(side, JOINT_FOOT)];
        if (hand != NO_NODE && !find_fingers_by_name(finder, side, hand))
            find_fingers_by_shape(finder, side, hand);
        if (foot != NO_NODE) {
            int toes = joint_on(side, JOINT_TOES);
            offer(finder, toes, find_named(finder, WORD_TOES, side, foot));
            bones[toes] = bones[toes] != NO_NODE ? bones[toes] : finder->branches[foot].longest;
        }
    }
}

static bool take_given_bones(Take *take, const ClipImport *import, Problem *problem)
{
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        Suggestion suggestion = {.wanted = import->bones[joint]};
        if (suggestion.wanted != NULL && (take->bones[joint] = take_find_node(take, &suggestion)) == NO_NODE)
            return problem_unknown(problem, 0, "bone", &suggestion);
    }
    return true;
}

/* Legs may be missing altogether; so may all of a VRMA's bones, which then moves the face alone. */
static bool check_bones(const Take *take, Problem *problem)
{
    static const int NEEDED[] = {JOINT_HAND, JOINT_LOWER_ARM, JOINT_UPPER_ARM,
                                 JOINT_FOOT, JOINT_LOWER_LEG, JOINT_UPPER_LEG};
    bool has_legs = take->bones[JOINT_FOOT] != NO_NODE || take->bones[joint_on(SIDE_RIGHT, JOINT_FOOT)] != NO_NODE;
    int missing = take->bones[JOINT_HIPS] == NO_NODE ? JOINT_HIPS : -1;
    if (take->is_vrm && missing == JOINT_HIPS)
        return true;
    for (int i = 0; i < (has_legs ? 12 : 6) && missing < 0; i++)
        if (take->bones[joint_on((Side)(i % 2), NEEDED[i / 2])] == NO_NODE)
            missing = joint_on((Side)(i % 2), NEEDED[i / 2]);
    return missing < 0 ||
           problem_set(problem, 0, "no bone looks like a person's %s; name it under \"bones\"", joint_name(missing));
}

bool take_find_bones(Take *take, const ClipImport *import, Problem *problem)
{
    if (!take_given_bones(take, import, problem))
        return false;
    if (!take->is_vrm) {
        take_add_tips(take);
        Finder finder = {take, take->bones, arena_alloc(&take->arena, (size_t)take->node_count, sizeof(Branch)),
                         arena_alloc(&take->arena, (size_t)take->node_count, sizeof(Transform))};
        take_place(take, take->start, finder.world);
        measure(&finder);
        guess_bones(&finder);
    }
    return check_bones(take, problem);
}
