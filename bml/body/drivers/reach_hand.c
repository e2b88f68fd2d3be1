#include "bml/body/drivers/reach_hand.h"

#include "bml/body/anatomy/grip.h"

#include <string.h>

/* Of a carrying palm, from the shoulder in arm lengths; and how far its fingers head inwards. */
static const vec3s CARRIED = {{-0.02F, -0.56F, 0.62F}};
static const float CARRIED_INWARDS = 18 * DEGREES;

/* Metres on the reference build: a hand comes to its goal from so far back, above, and off the side. */
static const float FROM_BACK = 0.1F, FROM_ABOVE = 0.075F, FROM_ASIDE = 0.06F;

/* Seconds: in which fingers close or open, and by which a giver is there before the other. */
static const float GRIPS = 0.28F, HOLDS_OUT = 0.3F;

void reach_hand_grip(ReachingHand *hand, const Figure *figure, Side side, const Prop *prop, Placement on_prop)
{
    hand->on_prop = on_prop;
    if (prop == NULL) {
        memcpy(hand->standing, GRIP_FLAT, sizeof hand->standing);
        memcpy(hand->free, GRIP_FLAT, sizeof hand->free);
    } else {
        grip_close(figure, prop, side, on_prop, true, hand->standing);
        grip_close(figure, prop, side, on_prop, false, hand->free);
        /* A thumb that lies on top would have to pass through the prop to get round it. */
        memcpy(hand->free, hand->standing, SHAPE_SPREAD * sizeof *hand->free);
    }
    grip_open(hand->standing, hand->open);
}

Placement reach_hand_prop_at(const ReachingHand *hand, Side side, vec3s centre, float yaw)
{
    return (Placement){rotation_yaw(yaw - yaw_of(palm_fingers(side, hand->on_prop))), centre};
}

/* As fade_step, but it may be told another time to arrive at any step, and it slows down with the clock. It is never
 * made to take less than `least` seconds, or what was left of them. */
static void arrive(Fade *fade, float goal, double seconds, float least, float rate)
{
    float step = rate * TICK;
    fade->left = glm_max((float)fmin(seconds, 30) + step, goal != fade->goal ? least : glm_min(fade->left, least));
    fade->goal = goal;
    if (fade->left < 1.5F * TICK) {
        *fade = fade_at(goal);
        return;
    }
    float u = step / fade->left, gap = goal - fade->value, carried = fade->velocity * fade->left;
    fade->value = glm_clamp_zo(fade->value + gap * u * u * (3 - 2 * u) + carried * u * (1 - u) * (1 - u));
    fade->velocity = (6 * gap * u + carried * (1 - 3 * u)) * (1 - u) / fade->left;
    fade->left -= step;
}

static void come_back(ReachingHand *hand)
{
    fade_step(&hand->out, 0, 0.7F * hand->retraction);
    fade_step(&hand->bent, 0, hand->retraction);
    bool clear = hand->out.value < glm_lerp(0.7F, 0.25F, hand->high);
    fade_step(&hand->taken, clear ? 0 : hand->taken.goal, glm_lerp(0.75F, 0.6F, hand->high) * hand->retraction);
}

/* The arm rises, the trunk follows, and then the hand goes out, all overlapping. It waits on the way only if it is told
 * to: with time to spare it sets out late, and not in slow motion. */
static void go_out(ReachingHand *hand, const Inputs *in)
{
    const ReachAct *task = hand->task;
    const double *times = hand->times;
    float natural = task->seconds;
    double now = in->clock, stroke = fmax(times[AT_STROKE], task->arrives) - 2 * TICK;
    stroke -= task->request.action == REACH_GIVE ? HOLDS_OUT : 0;
    double rises = times[AT_START], poised = times[AT_READY];
    double extends = fmin(times[AT_STROKE_START], stroke - 0.4F * natural), bends = extends;
    if (isfinite(stroke) && times[AT_STROKE_START] < times[AT_READY] + 0.1) {
        rises = fmax(rises, stroke - 1.6F * natural);
        bends = rises + 0.1 * (stroke - rises);
        extends = rises + 0.22 * (stroke - rises);
        poised = rises + 0.6 * (stroke - rises);
    }
    /* One that is under way does not go back because its stroke is put off. */
    hand->has_risen |= now >= rises;
    hand->has_extended |= now >= extends;
    if (!hand->has_risen) {
        come_back(hand);
        return;
    }
    bool is_out = hand->has_extended && isfinite(stroke), is_bent = is_out || (now >= bends && isfinite(stroke));
    arrive(&hand->taken, 1, poised - now, 0.36F * natural, in->rate);
    arrive(&hand->out, is_out, is_out ? stroke - now : 0, 0.36F * natural, in->rate);
    arrive(&hand->bent, is_bent, is_bent ? stroke - now : 0, (is_bent ? 0.45F : 1) * natural, in->rate);
}

static float ledge_under(const ReachingHand *hand, const Inputs *in)
{
    const Prop *own = prop_of(hand->spared);
    vec3s goal = hand->wanted.position;
    bool touches_top = own != NULL && palm_normal(hand->wanted).y < -0.9F && !reach_is_graspable(in->figure, own);
    float top = props_support(in->props, moved(goal, xyz(0, 1, 0), 0.02F), 0, -INFINITY, touches_top ? NULL : own);
    return top > goal.y - 0.4F ? top : -INFINITY;
}

static void follow_goal(ReachingHand *hand, const Inputs *in, Side side, Placement ground, Lanes bend)
{
    Placement goal = {glms_quat_mul(rotation_inverse(ground.rotation), hand->wanted.rotation),
                      placement_local(ground, hand->wanted.position)};
    float scale = in->figure->hand_scale;
    bool is_full = prop_of(hand->held) != NULL;
    vec3s way = moved(xyz(0, FROM_ABOVE, 0), direction_toward(yaw_of(palm_fingers(side, goal)), 0), -FROM_BACK);
    way = glms_vec3_scale(moved(way, palm_normal(goal), is_full ? 0 : -FROM_ASIDE), scale);
    Lanes place = {goal.position.x, goal.position.y, goal.position.z, 0}, from = {way.x, way.y, way.z, 0};
    if (hand->taken.value == 0) {
        hand->goal = (Springs){place, place, {0}};
        hand->way = (Springs){from, from, {0}};
        hand->rotation = goal.rotation;
        hand->ledge = ledge_under(hand, in);
    }
    if (hand->bent.value == 0)
        hand->bend = (Springs){bend, bend, {0}};
    springs_step(&hand->goal, place, lanes_of(18), lanes_of(1.1F));
    springs_step(&hand->way, from, lanes_of(18), lanes_of(1));
    springs_step(&hand->bend, bend, lanes_of(9), (Lanes){1.3F, 1.3F, 1, 0.7F});
    vec3s turn = rotation_vector(glms_quat_mul(goal.rotation, rotation_inverse(hand->rotation)));
    turn = glms_vec3_scale(turn, glm_min(14, 4 / (glms_vec3_norm(turn) + 1e-6F)) * TICK);
    hand->rotation = glms_quat_normalize(glms_quat_mul(rotation_by(turn.x, turn.y, turn.z), hand->rotation));
}

void reach_hand_step(ReachingHand *hand, const Inputs *in, Side side, Placement ground, Lanes bend)
{
    const ReachAct *task = hand->task;
    bool is_full = prop_of(hand->held) != NULL, closes = is_full;
    if (task != NULL) {
        follow_goal(hand, in, side, ground, bend);
        go_out(hand, in);
        closes |= !reach_lets_go(task) && hand->out.value > (task->request.action == REACH_TOUCH ? 0.4F : 0.9F);
    } else {
        come_back(hand);
        /* What it was following when it was let go must come to rest. */
        springs_step(&hand->goal, hand->goal.lead, lanes_of(18), lanes_of(1));
        springs_step(&hand->way, hand->way.lead, lanes_of(18), lanes_of(1));
        springs_step(&hand->bend, hand->bend.lead, lanes_of(9), lanes_of(1));
    }
    fade_step(&hand->closed, closes, GRIPS);
    fade_step(&hand->carries, is_full, !in->begun ? 0 : hand->taken.value > 0.9F ? GRIPS : 0.9F);
    if (task == NULL && hand->out.value < 0.4F) {
        hand->spared = hand->held;
        hand->turn = hand->slack = 0;
    }
}

static vec3s point_of(Lanes lanes)
{
    return xyz(lanes[0], lanes[1], lanes[2]);
}

static vec3s before_chest(const Inputs *in, Side side)
{
    const Figure *figure = in->figure;
    vec3s place = moved(figure->landmarks[LANDMARK_SHOULDER], CARRIED, figure->arm_length);
    place.y += 0.12F * figure->arm_length * (1 - in->layers.posture.upright);
    place.z = glm_max(place.z, figure->landmarks[LANDMARK_BELLY].z + 0.13F * figure->hand_scale);
    return placement_point(in->placed.trunk[JOINT_UPPER_CHEST], point_on(side, place));
}

/* Upright before the body, and clear of a table that is under it. The arm gives a little with each stride. */
static Placement carrying_palm(ReachingHand *hand, const Inputs *in, Side side)
{
    const Figure *figure = in->figure;
    const Prop *prop = prop_of(hand->held);
    Placement chest = in->placed.trunk[JOINT_UPPER_CHEST];
    float yaw = yaw_of(rotation_apply(chest.rotation, xyz(1, 0, 0))) - GLM_PI_2f;
    Placement at =
        reach_hand_prop_at(hand, side, xyz(0, 0, 0), yaw - (hand->shares ? 0 : outwards(side) * CARRIED_INWARDS));
    Placement palm = reach_hand_palm_on(hand, at);
    vec3s place = before_chest(in, side);
    if (hand->shares) {
        vec3s ahead = direction_toward(yaw, 0);
        place =
            moved(glms_vec3_center(place, before_chest(in, (Side)!side)), ahead, -glms_vec3_dot(palm.position, ahead));
        place = glms_vec3_add(place, xyz(palm.position.x, 0, palm.position.z));
    } else {
        place = moved(place, direction_toward(yaw, 0), -0.04F * outwards(side) * in->layers.walk.stride.value);
    }
    if (prop != NULL) {
        float under = glm_max(prop->size.y / 2 + palm.position.y, 0.07F * figure->hand_scale) + 0.02F;
        float top = props_support(in->props, xyz(place.x, chest.position.y + 0.1F, place.z), -0.15F, -INFINITY, prop);
        spring_step(&hand->lift, glm_max(top + under - place.y, 0), 12, 1);
    }
    place.y += hand->lift.value;
    return (Placement){palm.rotation, place};
}

static void lay_over(const ReachingHand *hand, const Inputs *in, Side side, Placement palm, float share, Spring *swing,
                     Key *key)
{
    Placement chest = in->placed.trunk[JOINT_UPPER_CHEST];
    Placement own = {rotation_on(side, glms_quat_mul(rotation_inverse(chest.rotation), palm.rotation)),
                     point_on(side, placement_local(chest, palm.position))};
    Key solved = *key;
    arm_reach(in->figure, own, palm_offset(in->figure, SIDE_LEFT), swing, &solved);
    solved.at[ARM_SWING] = 0;
    solved.at[ARM_TOUCH] = 0.7F + 0.3F * hand->out.value;
    for (int i = 0; i < SHAPE_SIZE; i++) {
        float closed = glm_lerp(hand->free[i], hand->standing[i], hand->out.value * hand->out.value);
        solved.at[ARM_SHAPE + i] = glm_lerp(hand->open[i], closed, hand->closed.value);
    }
    /* A hanging arm bends before it comes forward, which keeps the hand from sweeping into a table's edge. */
    float folds = 4 * share * (1 - share) * glm_clamp_zo(key->at[ARM_SWING]) *
                  glm_smoothstep(25 * DEGREES, 70 * DEGREES, solved.at[ARM_ELBOW]);
    for (int i = 0; i < ARM_CHANNELS; i++)
        key->at[i] = glm_lerp(key->at[i], solved.at[i], share);
    key->at[ARM_UPPER] += 20 * DEGREES * folds;
    key->at[ARM_ELBOW] += 28 * DEGREES * folds;
}

/* A curve that rises near the body, and comes to the goal from above and behind. */
static Placement reaching_palm(ReachingHand *hand, const Inputs *in, Side side)
{
    Placement ground = {rotation_yaw(in->layers.walk.heading), in->layers.walk.position};
    float arm = in->figure->arm_length;
    vec3s goal = placement_point(ground, point_of(hand->goal.value));
    vec3s by = glms_vec3_add(goal, rotation_apply(ground.rotation, point_of(hand->way.value)));
    vec3s near = moved(before_chest(in, side), xyz(0, 1, 0), hand->lift.value);
    float high = hand->high = glm_smoothstep(-0.2F, 0.22F, glm_max(hand->ledge - near.y, -arm) / arm);
    vec3s from = glms_vec3_lerp(by, near, glm_lerp(hand->shares ? 0.3F : 0.7F, 1, high));
    from = moved(from, rotation_apply(ground.rotation, xyz(0, 0.4F, -0.2F)), high * arm);
    vec3s risen =
        xyz(from.x,
            isfinite(hand->ledge) ? -soft_min(-from.y, -by.y - 0.1F * high * arm, 0.05F) : glm_lerp(from.y, by.y, 0.3F),
            from.z);
    vec3s curve[] = {glms_vec3_lerp(risen, from, high), glms_vec3_lerp(risen, by, 0.5F * (1 - high)),
                     glms_vec3_lerp(by, risen, 0.3F * high), goal};
    for (int count = 3; count > 0; count--)
        for (int i = 0; i < count; i++)
            curve[i] = glms_vec3_lerp(curve[i], curve[i + 1], hand->out.value);
    return (Placement){glms_quat_mul(ground.rotation, hand->rotation), curve[0]};
}

void reach_hand_pose(ReachingHand *hand, const Inputs *in, Side side, Key *key)
{
    if (hand->carries.value > 0) {
        lay_over(hand, in, side, carrying_palm(hand, in, side), hand->carries.value, &hand->carrying_swing, key);
    } else {
        spring_step(&hand->lift, 0, 6, 1);
        hand->carrying_swing = (Spring){0};
    }
    if (hand->taken.value > 0)
        lay_over(hand, in, side, reaching_palm(hand, in, side), hand->taken.value, &hand->reaching_swing, key);
    else
        hand->reaching_swing = (Spring){0};
}
