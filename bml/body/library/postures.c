#include "bml/body/library/postures.h"

const float POSTURE_AGILITY[MOST_CHANNELS] = {2.4F, 2.8F, 1, 6, 6, 6, 12, 12, 12, 1.6F, 2.4F, 1.6F};

static void copy_slots(Attitude *to, const Attitude *from, unsigned slots)
{
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (slots & SLOT_BIT(slot))
            to->sources[slot] = from->sources[slot];
    if (slots & SLOT_BIT(SLOT_TORSO))
        to->torso = from->torso;
    if (slots & SLOT_BIT(SLOT_HEAD))
        to->head = from->head;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (slots & SLOT_BIT(SLOT_ARM + side)) {
            to->arms[side] = from->arms[side];
            to->has_arm[side] = from->has_arm[side];
        }
        if (slots & SLOT_BIT(SLOT_LEG + side))
            to->feet[side] = from->feet[side];
    }
}

void posture_leave_seat(const BodyConfig *config, PostureMix *mix)
{
    mix->stance = *config->standing;
    mix->seat = (PropRef){0};
}

void posture_stand_up(const BodyConfig *config, PostureMix *resting)
{
    posture_leave_seat(config, resting);
    resting->serials[SLOT_STANCE] = resting->serials[SLOT_LEG] = resting->serials[SLOT_LEG + SIDE_RIGHT] = 0;
    copy_slots(&resting->pose, &(Attitude){0}, LEG_BITS);
}

/* The lap stays where it is when the trunk leans over it. */
static ArmPose over_lap(const Figure *figure, ArmPose pose, float lean)
{
    if (pose.at != LANDMARK_LAP)
        return pose;
    versors back = rotation_by(-lean, 0, 0);
    vec3s lap = figure->landmarks[LANDMARK_LAP], pivot = glms_vec3_scale(figure->upright_hips, 0.75F);
    vec3s palm = glms_vec3_sub(moved(lap, pose.offset, figure->arm_length), pivot);
    palm = glms_vec3_add(pivot, rotation_apply(back, palm));
    pose.offset = glms_vec3_scale(glms_vec3_sub(palm, lap), 1 / figure->arm_length);
    pose.palm = rotation_apply(back, pose.palm);
    pose.fingers = rotation_apply(back, pose.fingers);
    return pose;
}

static const ArmPose *arm_pose_of(const PostureMix *mix, Side side)
{
    return mix->pose.has_arm[side] ? &mix->pose.arms[side] : &mix->stance.arms[side];
}

Key posture_arm_rest(const Figure *figure, const PostureMix *mix, const Key *goal, Side side)
{
    Touch touches[] = {arm_pose_of(mix, SIDE_LEFT)->touch, arm_pose_of(mix, SIDE_RIGHT)->touch};
    /* An arm does not go looking for one that is in another pose. */
    bool meets =
        touches[side] == TOUCH_OTHER_ARM && mix->pose.sources[SLOT_ARM] == mix->pose.sources[SLOT_ARM + SIDE_RIGHT];
    Key keys[SIDE_COUNT];
    for (Side each = 0; each < SIDE_COUNT; each++) {
        ArmPose pose = over_lap(figure, *arm_pose_of(mix, each), goal->at[POSTURE_TORSO]);
        if (each == side || meets)
            keys[each] = arm_solve(figure, &pose);
    }
    if (meets)
        arms_meet(figure, touches, (Key *[]){&keys[SIDE_LEFT], &keys[SIDE_RIGHT]});
    if (mix->tables[side].found && !mix->pose.has_arm[side])
        keys[side].at[ARM_TOUCH] = 1;
    return keys[side];
}

Key posture_goal(const PostureMix *mix)
{
    const Attitude *stance = &mix->stance, *pose = &mix->pose;
    Key goal = {{stance->drop, stance->back, stance->lying}};
    for (int i = 0; i < 3; i++) {
        goal.at[POSTURE_TORSO + i] = within(stance->torso.raw[i] + pose->torso.raw[i], 50 * DEGREES);
        goal.at[POSTURE_HEAD + i] = stance->head.raw[i] + pose->head.raw[i];
        goal.at[POSTURE_SHIFT + i] = mix->shift.raw[i];
    }
    return goal;
}

void posture_lay_over(PostureMix *mix, const PostureMix *top, unsigned slots, uint64_t serial)
{
    if (slots & SLOT_BIT(SLOT_STANCE)) {
        /* Told to sit when it does, it keeps its chair. */
        if (top->seat.prop != NULL || top->stance.sources[SLOT_STANCE] != mix->stance.sources[SLOT_STANCE])
            mix->seat = top->seat;
        mix->stance = top->stance;
    }
    copy_slots(&mix->pose, &top->pose, slots);
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (slots & SLOT_BIT(slot))
            mix->serials[slot] = serial;
}

static const struct {
    const char *name;
    unsigned slots;
} PARTS[] = {
    {"ARMS", ARM_BITS},
    {"LEFT_ARM", SLOT_BIT(SLOT_ARM)},
    {"RIGHT_ARM", SLOT_BIT(SLOT_ARM + SIDE_RIGHT)},
    {"LEGS", LEG_BITS},
    {"LEFT_LEG", SLOT_BIT(SLOT_LEG)},
    {"RIGHT_LEG", SLOT_BIT(SLOT_LEG + SIDE_RIGHT)},
    {"HEAD", SLOT_BIT(SLOT_HEAD)},
    {"SPINE", SLOT_BIT(SLOT_TORSO)},
    {"TORSO", SLOT_BIT(SLOT_TORSO)},
    {"WHOLEBODY", POSE_BITS},
};

bool posture_add_part(const BodyConfig *config, const PosturePart *part, PostureMix *mix, Problem *problem)
{
    Suggestion suggestion = {.wanted = part->part != NULL ? part->part : "WHOLEBODY"};
    unsigned slots = 0;
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        suggestion_offer(&suggestion, PARTS[i].name);
        slots |= name_matches(PARTS[i].name, suggestion.wanted) ? PARTS[i].slots : 0;
    }
    if (slots == 0)
        return problem_unknown(problem, 0, "body part", &suggestion);
    const Attitude *pose = library_find(&config->poses, part->lexeme, "pose", problem);
    if (pose == NULL)
        return false;
    /* A pose that says nothing of the part, as in LEANING_FORWARD for the ARMS, is taken whole. */
    slots = (slots & pose->slots) != 0 ? slots & pose->slots : pose->slots;
    copy_slots(&mix->pose, pose, slots);
    mix->slots |= slots;
    return true;
}

float posture_rising_seconds(const BodyConfig *config, const Key *goal)
{
    Key standing = posture_goal(&(PostureMix){.stance = *config->standing});
    bool is_down = goal->at[POSTURE_DROP] > standing.at[POSTURE_DROP] + 0.06F;
    return is_down ? glm_max(keys_time_between(POSTURE_AGILITY, POSTURE_CHANNELS, goal, &standing), POSE_SECONDS) : 0;
}
