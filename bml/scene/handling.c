/* Props in hands: they are taken, carried, handed on, and settle where they are let go. */
#include "bml/body/reach.h"
#include "bml/scene/state.h"

#include "bml/math/geometry.h"

/* Metres and radians that a prop may be off its resting place and be put there at once. */
static const float UNNOTICED = 0.003F, UNNOTICED_TURN = 1.5F * DEGREES;

/* Metres a second squared; and the least seconds in which a prop settles. */
static const float GRAVITY = 9.8F, QUICKEST_SETTLING = 0.15F;

static Prop *own(const Prop *prop)
{
    return prop->target->prop;
}

void scene_hand_prop(Scene *scene, Prop *prop, Character *character, Side side, Placement grip)
{
    scene_stop_settling(scene, prop);
    prop->holder = character->body;
    prop->hand = side;
    prop->grip = grip;
    character->handles = true;
    body_hold(character->body, prop);
    scene_note_prop(scene, prop);
}

static void let_go(Scene *scene, Prop *prop, Placement rest)
{
    vec3s turn = rotation_vector(glms_quat_mul(rest.rotation, rotation_inverse(prop->at.rotation)));
    float distance = glms_vec3_distance(prop->at.position, rest.position);
    rest.rotation = glms_quat_normalize(rest.rotation);
    prop->holder = NULL;
    prop->yaw = yaw_of(rotation_apply(rest.rotation, xyz(0, 0, 1)));
    if (distance < UNNOTICED && glms_vec3_norm(turn) < UNNOTICED_TURN) {
        prop->at = rest;
    } else {
        float seconds = glm_max(sqrtf(2 * distance / GRAVITY), QUICKEST_SETTLING + 0.3F * glms_vec3_norm(turn));
        LIST_ADD(scene->settling) = (Settling){prop, prop->at, rest, 0, (int)(seconds * TICKS_PER_SECOND) + 1};
    }
    scene_note_prop(scene, prop);
}

void scene_settle_props(Scene *scene)
{
    for (size_t i = scene->settling.count; i-- > 0;) {
        Settling *settling = &scene->settling.items[i];
        Prop *prop = settling->prop;
        float share = (float)++settling->elapsed / (float)settling->ticks;
        prop->at = (Placement){rotation_mix(settling->from.rotation, settling->to.rotation, share * share),
                               glms_vec3_lerp(settling->from.position, settling->to.position, share * share)};
        if (settling->elapsed < settling->ticks) {
            prop_announce(scene, prop, &scene->filling);
            continue;
        }
        *settling = scene->settling.items[--scene->settling.count];
        scene_note_prop(scene, prop);
    }
}

void character_drop_props(Character *character)
{
    Scene *scene = character->scene;
    for (size_t i = 0; character->handles && i < scene->props.count; i++) {
        Prop *prop = scene->props.items[i];
        if (prop->holder != character->body)
            continue;
        vec3s centre = prop->at.position;
        centre.y =
            props_support(&scene->props, centre, 0, body_bearing(character->body).position[1], prop) + prop->size.y / 2;
        let_go(scene, prop, (Placement){rotation_yaw(heading_of(prop->at.rotation, 0)), centre});
    }
}

static void offer(Character *giver, const Handling *offered)
{
    Character *other = ((const Target *)offered->recipient)->character;
    Handling taken;
    if (other == NULL || other == giver || other->view.frozen)
        return;
    other->handles = true;
    if (!body_offer(other->body, offered, &taken) || offered->seconds > 0)
        return;
    body_hand_over(giver->body, offered);
    scene_hand_prop(giver->scene, own(offered->prop), other, taken.side, taken.place);
}

void character_handle_props(Character *character)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Placement joint;
        const Prop *held = body_held(character->body, side, &joint);
        if (held == NULL || held->hand != side)
            continue;
        own(held)->at = placement_child(joint, held->grip.position, held->grip.rotation);
        glm_vec3_copy(own(held)->at.position.raw, held->target->position);
    }
    const Handling *handlings;
    for (size_t i = 0, count = body_handlings(character->body, &handlings); i < count; i++) {
        const Handling *handling = &handlings[i];
        if (handling->kind == HANDLING_TAKES)
            scene_hand_prop(character->scene, own(handling->prop), character, handling->side, handling->place);
        else if (handling->kind == HANDLING_RELEASES)
            let_go(character->scene, own(handling->prop), handling->place);
        else
            offer(character, handling);
    }
}
