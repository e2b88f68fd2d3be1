#include "bml/body/drivers/gesture_keys.h"

#include "bml/body/drivers/gesture_prepare.h"
#include "bml/math/hot.h"

/* What an arm can aim at from its shoulder. Outwards is positive. */
static const float AIM_ACROSS = -48 * DEGREES, AIM_OUT = 105 * DEGREES;

/* The turn about the shoulder that sends the finger's ray through the target. */
static versors aiming_turn(const GestureAct *gesture, const Ray *ray, vec3s target)
{
    vec3s away = glms_vec3_sub(target, ray->shoulder);
    float yaw = glm_clamp(angle_near(yaw_of(away), 0.5F), AIM_ACROSS, AIM_OUT), pitch = pitch_of(away);
    if (gesture->aims == AIMS_ARM) {
        float turn = gesture->hands == HANDS_BOTH ? within(0.4F * yaw, 0.3F) : 0.75F * glm_max(yaw, -0.6F);
        return rotation_toward(turn, 0.4F * pitch);
    }
    float distance = glm_max(glms_vec3_norm(away), 1.15F * glms_vec3_norm(ray->start));
    float behind = glms_vec3_dot(ray->start, ray->direction);
    float length = sqrtf(behind * behind + distance * distance - glms_vec3_norm2(ray->start)) - behind;
    vec3s hit = moved(ray->start, ray->direction, length);
    return glms_quat_mul(rotation_toward(yaw, pitch - pitch_of(hit)), rotation_yaw(-yaw_of(hit)));
}

HOT void gesture_key(const Arm *arm, Side side, int step, Key *key)
{
    const BodyAct *act = arm->act;
    const GestureAct *gesture = &act->gesture;
    const Key *keys = &act->keys[gesture_first_key(gesture, side)], *stroke = &keys[STEP_STROKE];
    int index = step <= STEP_STROKE ? step : STEP_STROKE + (step - STEP_STROKE) % (gesture->key_count - STEP_STROKE);

    /* Amount moves the stroke's pose, and scales the swings about it. Only below a half is the pose itself lost. */
    float amount = amount_in_style(act, act->eased_amount.value), missing = glm_max(1 - 2 * amount, 0);
    float swing = swing_of(amount);
    if (step >= STEP_FIRST_SWING && gesture->cycle > 0)
        swing *= 0.9F + 0.1F * random_noise(act->serial, 0.37 * step);
    bool recoiled_ray = gesture->aims == AIMS_FINGER && gesture->recoils && step > STEP_STROKE;
    if (recoiled_ray || (gesture->contacts >> index & 1) != 0)
        swing = 1; /* It was measured as written. */
    float extent = gesture->aims == AIMS_FINGER ? 1 : 1 - missing * missing;
    Key sized = stroke_at_amount(gesture, keys, amount);
    const float *rest = arm->rest.at, *origin = gesture->options.additive ? gesture->options.standing[side].at : rest;
#pragma GCC unroll 7
    for (int i = 0; i < MOST_CHANNELS; i += LANES) {
        IntLanes channel = (IntLanes){0, 1, 2, 3} + i;
        Lanes peak = lanes_load(&stroke->at[i]), resting = lanes_load(&rest[i]);
        Lanes swung = lanes_select(channel < (int32_t)ARM_SHAPE, lanes_of(swing), lanes_of(1));
        Lanes value = lanes_load(&sized.at[i]) + (lanes_load(&keys[index].at[i]) - peak) * swung;
        Lanes from = lanes_select(channel < (int32_t)ARM_SWING, lanes_load(&origin[i]), resting);
        lanes_store(&key->at[i], resting + (value - from) * extent);
    }
    if (gesture->on_head[side])
        for (int i = 0; i <= ARM_ELBOW; i++)
            key->at[i] += extent * arm->with_head[i];
    else if (gesture->aims != AIMS_NOTHING)
        arm_turn(key, aiming_turn(gesture, &gesture->rays[side][gesture->recoils && step > STEP_STROKE], arm->aim));
}

void gesture_follow_head(Arm *arm, const Inputs *in, Side side)
{
    const GestureAct *gesture = &arm->act->gesture;
    if (!gesture->on_head[side])
        return;
    Placement chest = in->placed.trunk[JOINT_UPPER_CHEST], head = in->placed.trunk[JOINT_HEAD];
    head = (Placement){rotation_on(side, glms_quat_mul(rotation_inverse(chest.rotation), head.rotation)),
                       point_on(side, placement_local(chest, head.position))};
    const Key *stroke = &arm->act->keys[gesture_first_key(gesture, side) + STEP_STROKE];
    Key followed = *stroke;
    arm_follow_head(in->figure, head, &followed);
    for (int i = 0; i <= ARM_ELBOW; i++)
        arm->with_head[i] = followed.at[i] - stroke->at[i];
}

/* A gesture that either arm holds may name the joints of both. */
static const HoldNoise *noise_for(const Arm *arms, Side side)
{
    for (Side other = 0; other < SIDE_COUNT; other++) {
        const Arm *arm = &arms[side ^ other];
        if (arm->act != NULL && arm->player.finished && arm->act->gesture.options.noise.channels[side] != 0)
            return &arm->act->gesture.options.noise;
    }
    return NULL;
}

void hold_noise_step(Arm *arms, const Inputs *in, Side side)
{
    Arm *arm = &arms[side];
    const HoldNoise *noise = noise_for(arms, side);
    if (noise == NULL && !arm->drifting)
        return;
    arm->drifting = false;
    for (unsigned i = 0; i < ARM_SWING; i++) {
        float goal = 0;
        /* Perlin noise is 0 at whole numbers, which must not fall together in all channels. */
        if (noise != NULL && (noise->channels[side] >> i & 1) != 0)
            goal = noise->scale *
                   random_noise(noise->seed + i + (uint64_t)side * ARM_SWING, in->clock * noise->rate + 0.382 * i);
        arm->drifting |= fabsf(spring_step(&arm->drift[i], goal, 30, 1.5F)) > 2e-5F;
    }
}

void hold_noise_add(const Arm *arm, Key *key)
{
    for (int i = 0; arm->drifting && i < ARM_SWING; i++)
        key->at[i] += arm->drift[i].value;
}
