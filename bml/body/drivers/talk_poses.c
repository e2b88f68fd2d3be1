#include "bml/body/drivers/talk_poses.h"

typedef struct {
    vec3s palm;
    TalkShape shape;
    float aside, back; /* degrees at the wrist: towards the little finger, and the back of the hand */
} HandPose;

static const struct {
    HandPose ready, stroke;
    vec3s way;
    float shrug;
} FORMS[FORM_COUNT] = {
    [FORM_PALM_UP] = {{{{-1, 0.35F, -0.25F}}, TALK_RELAXED, -4, -16},
                      {{{-0.35F, 1, 0}}, TALK_OPEN, 4, 20},
                      {{0.6F, -0.62F, 0.5F}},
                      4},
    [FORM_EDGE] = {{{{-1, 0, -0.15F}}, TALK_RELAXED, -16, -2},
                   {{{-1, 0.4F, 0}}, TALK_OPEN, 14, 12},
                   {{0.2F, -0.92F, 0.33F}},
                   0},
    [FORM_PALM_DOWN] = {{{{-0.9F, -0.7F, 0}}, TALK_RELAXED, -4, 28},
                        {{{-0.35F, -1, 0.1F}}, TALK_SPREAD, 4, 6},
                        {{0.4F, -0.8F, 0.45F}},
                        0},
    [FORM_UNFOLD] = {{{{-0.7F, 0.1F, -0.8F}}, TALK_CUPPED, -6, -24},
                     {{{-0.6F, 0.8F, 0.1F}}, TALK_OPEN, 2, 22},
                     {{0.72F, -0.25F, 0.65F}},
                     2},
    [FORM_SWEEP] = {{{{-1, -0.15F, -0.3F}}, TALK_RELAXED, 0, -14},
                    {{{-0.7F, 0.6F, 0.2F}}, TALK_SPREAD, 0, 24},
                    {{0.98F, 0.1F, 0.15F}},
                    3},
    [FORM_LIFT] = {{{{-0.9F, 0.5F, 0}}, TALK_RELAXED, 8, 4},
                   {{{-0.4F, 1, -0.1F}}, TALK_SPREAD, -6, 12},
                   {{0.5F, 0.84F, 0.2F}},
                   8},
    [FORM_FINGER] = {{{{-1, -0.2F, -0.2F}}, TALK_FINGER, -18, 12},
                     {{{-1, -0.2F, 0.1F}}, TALK_FINGER, 12, 8},
                     {{0.1F, -0.8F, 0.6F}},
                     0},
};

vec3s talk_form_way(HandForm form)
{
    return FORMS[form].way;
}

static vec3s jitter(Random *random, vec3s vector, float most)
{
    for (int axis = 0; axis < 3; axis++)
        vector.raw[axis] += random_range(random, -most, most);
    return vector;
}

/* Seated, the hands are held over the lap. They always keep to their own side, and off the belly. */
static vec3s within_reach(const Inputs *in, vec3s place)
{
    float lowest = glm_lerp(-0.36F, -0.62F, in->layers.posture.upright);
    return xyz(glm_clamp(place.x, 0.19F, 0.95F), soft_clamp(place.y, lowest, 0.3F, 0.12F),
               glm_clamp(place.z, 0.22F, 0.66F));
}

/* `force` is how far the hand goes over from a loose one to that of the form. */
static Key key_of(const Inputs *in, const HandPose *hand, vec3s place, float force, float shrug, Random *random)
{
    const HandShape *const *shapes = in->config->talk_shapes;
    ArmPose pose = {.at = LANDMARK_CHEST, .offset = within_reach(in, place), .palm = jitter(random, hand->palm, 0.18F)};
    /* The elbow leaves the ribs, and more so as the hand rises or comes in. */
    pose.elbow = (random_range(random, 7, 17) + 22 * (pose.offset.y + 0.4F) - 18 * (pose.offset.x - 0.4F)) * DEGREES;
    pose.shrug = shrug * DEGREES;
    pose.swing = 0.12F;
    float share = hand->shape == TALK_FINGER ? 0.8F : 0.5F + 0.5F * force;
    float curl = random_range(random, -4, 8) * DEGREES, fan = random_range(random, -1, 2) * DEGREES;
    for (int i = 0; i < SHAPE_SIZE; i++) {
        pose.shape[i] = glm_lerp(shapes[TALK_LOOSE]->angles[i], shapes[hand->shape]->angles[i], share);
        pose.shape[i] += i >= SHAPE_FINGERS ? curl + fan * (float)(i - SHAPE_FINGERS) : 0;
    }
    Key key = arm_solve(in->figure, &pose);
    key.at[ARM_WRIST_ASIDE] += (0.25F + 0.5F * force) * hand->aside * DEGREES;
    key.at[ARM_WRIST_BACK] += (0.25F + 0.5F * force) * hand->back * DEGREES;
    return key;
}

void talk_beat_keys(const Inputs *in, const Beat *beat, Random *random, Key *ready, Key *stroke)
{
    *ready = key_of(in, &FORMS[beat->form].ready, glms_vec3_sub(beat->place, beat->way), beat->force, 0, random);
    *stroke =
        key_of(in, &FORMS[beat->form].stroke, beat->place, beat->force, beat->force * FORMS[beat->form].shrug, random);
}

vec3s talk_home_place(const Inputs *in, Side side, HandHome home)
{
    bool leads = side == in->habits.hand;
    vec3s place = home == HOME_TOGETHER ? xyz(0.2F, leads ? -0.4F : -0.47F, leads ? 0.33F : 0.27F)
                                        : xyz(leads ? 0.34F : 0.4F, leads ? -0.38F : -0.45F, leads ? 0.36F : 0.32F);
    if (home == HOME_ONE_LOW && !leads)
        place = xyz(0.42F, -0.6F, 0.26F);
    place.y += 0.5F * (in->habits.height + in->affect.felt.value[AFFECT_LIFT]);
    return place;
}

Key talk_home_key(const Inputs *in, Side side, HandHome home, Random *random)
{
    static const HandPose TOGETHER = {{{-0.6F, 0.15F, -0.8F}}, TALK_RELAXED, 4, -6},
                          APART = {{{-1, 0.05F, -0.3F}}, TALK_RELAXED, 6, 4};
    return key_of(in, home == HOME_TOGETHER ? &TOGETHER : &APART,
                  jitter(random, talk_home_place(in, side, home), 0.025F), 1, 0, random);
}
