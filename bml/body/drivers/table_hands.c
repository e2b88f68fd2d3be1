#include "bml/body/drivers/table_hands.h"

/* Seconds: to draw a hand back and up, and to lay it down from there. */
static const float LIFTING = 0.6F, LAYING = 0.65F;

/* Arm lengths from its place on the table, outwards and up; and before the belly. */
static const float DRAWN_OUT = 0.2F, DRAWN_UP = 0.2F, DRAWN_AHEAD = 0.1F;

/* Metres on the reference build that the palm must be from an edge for the fingers to clear it. */
static const float FINGERS = 0.16F;

enum { MOST_TRIES = 2 };

static Key drawn_back(const Figure *figure, PostureMix mix, Side side)
{
    ArmPose *pose = &mix.stance.arms[side];
    float belly = (figure->landmarks[LANDMARK_BELLY].z - figure->landmarks[LANDMARK_LAP].z) / figure->arm_length;
    float clear = pose->offset.z - (mix.tables[side].over_edge + FINGERS * figure->hand_scale) / figure->arm_length;
    float ahead = glm_min(belly + DRAWN_AHEAD, clear), round_ribs = glm_clamp(belly + DRAWN_AHEAD - ahead, 0, 0.25F);
    pose->offset = xyz(pose->offset.x + DRAWN_OUT + round_ribs, pose->offset.y + DRAWN_UP, ahead);
    pose->fingers = xyz(0, 0, 0);
    pose->elbow = 25 * DEGREES;
    mix.stance.torso.x = mix.pose.torso.x = 0;
    Key goal = posture_goal(&mix);
    return posture_arm_rest(figure, &mix, &goal, side);
}

static Key in_lap(const Figure *figure, PostureMix mix, const PostureMix *written, Side side)
{
    Key goal = posture_goal(&mix);
    mix.stance.arms[side] = written->stance.arms[side];
    mix.tables[side].found = false;
    return posture_arm_rest(figure, &mix, &goal, side);
}

static bool is_under(const Inputs *in, const TableHand *hand, Side side)
{
    vec3s wrist = point_on(side, in->placed.hands[side].wrist);
    return placement_point(in->placed.trunk[JOINT_UPPER_CHEST], wrist).y < hand->top;
}

static void lift(TableHand *hand, PostureLayer *layer, Side side, float seconds)
{
    hand->lifting = true;
    hand->wait = layer->rest_seconds[side] = seconds;
    layer->rests[side] = hand->drawn;
}

void table_hands_aim(TableHand *hands, const Inputs *in, PostureLayer *layer, const PostureMix *written,
                     const PostureMix *mix, float seconds)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        TableHand *hand = &hands[side];
        bool arrives = !hand->rests || hand->lifting;
        *hand = (TableHand){.rests = mix->tables[side].found && !mix->pose.has_arm[side],
                            .top = mix->tables[side].top,
                            .wait = seconds,
                            .on = layer->rests[side]};
        if (!hand->rests)
            continue;
        hand->drawn = drawn_back(in->figure, *mix, side);
        hand->lap = in_lap(in->figure, *mix, written, side);
        if (arrives && seconds > 0 && (layer->upright > 0.5F || is_under(in, hand, side)))
            lift(hand, layer, side, glm_max(seconds - LAYING, LIFTING / 2));
    }
}

void table_hands_step(TableHand *hands, const Inputs *in, PostureLayer *layer)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        TableHand *hand = &hands[side];
        const ArmLayer *arm = &in->layers.arms[side];
        hand->wait = glm_max(hand->wait - TICK, 0);
        if (!hand->rests || hand->wait > TICK / 2)
            continue;
        if (hand->lifting) {
            hand->lifting = false;
            hand->wait = layer->rest_seconds[side] = LAYING;
            layer->rests[side] = hand->on;
        } else if (arm->act != NULL || arm->reaches || in->layers.talk_hands[side].raised > 0.1F ||
                   !is_under(in, hand, side)) {
            hand->tries = 0;
        } else if (hand->tries < MOST_TRIES && arm->seconds_left < TICK) {
            hand->tries++;
            lift(hand, layer, side, LIFTING);
        } else if (hand->tries == MOST_TRIES && arm->seconds_left < TICK) {
            hand->tries++;
            layer->rest_seconds[side] = LAYING;
            layer->rests[side] = hand->lap;
        }
    }
}
