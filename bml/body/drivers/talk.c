#include "bml/body/drivers/talk.h"

#include "bml/math/hot.h"

/* The lanes of each part. The weight is from -1, on the right foot, to 1; the rest are degrees, but for the hips'
 * lengths. */
enum { HIPS_WEIGHT, HIPS_AHEAD, HIPS_TURN, HIPS_DROP };
enum { CHEST_LEAN, CHEST_TURN, CHEST_TILT, CHEST_SHOULDERS };
enum { BALANCE_TURN, BALANCE_ROLL, BALANCE_PITCH };
enum { AMOUNT_SWAY, AMOUNT_HEAD, AMOUNT_NODS, AMOUNT_LIVELY };

/* With all of the weight on one leg: how far the hips are over it, in legs, and how much higher its hip is. */
static const float OVER_THE_FOOT = 0.075F, HIP_ROLL = 5.5F * DEGREES;

/* How far each part ranges from straight as it speaks. */
static const Lanes RANGES[TALK_PARTS] = {{0, 0.022F, 7, 0}, {3.5F, 11, 3.5F, 2}, {8, 16.5F, 9.5F, 0}};

/* The rates of their springs: the heavier a part, the slower. */
static const Lanes ATTITUDE_RATES[TALK_PARTS] = {{2.8F, 3, 3.2F, 3}, {4, 4, 4, 4}, {5.5F, 5.5F, 5, 5}};
static const float ACCENT_RATES[TALK_PARTS] = {9, 11, 17};

/* Seconds before an accent: the head draws back, all start to mark it, and they let go so as to peak on it. */
static const float DRAW_BACK = 0.42F, MARK = 0.25F, LET_GO = 0.05F;

/* A phrase is led into by this many seconds. Times that differ by less than the second are of the same phrase or
 * accent. */
static const float LEAD_IN = 0.2F, SAME_EVENT = 0.12F;

static Lanes any_within(Random *random, Lanes range)
{
    Lanes value;
    for (int lane = 0; lane < LANES; lane++)
        value[lane] = random_range(random, -1, 1);
    return value * range;
}

static void shift_weight(Talk *talk, double now, float least, float most, float seconds)
{
    float side = talk->goals[TALK_HIPS][HIPS_WEIGHT] > 0 ? -1 : 1;
    talk->goals[TALK_HIPS][HIPS_WEIGHT] = side * random_range(&talk->random, least, most);
    talk->next_shift = now + seconds * random_range(&talk->random, 0.6F, 1.5F);
}

void talk_start(Talk *talk, uint64_t seed)
{
    talk->random.state = seed;
    talk->goals[TALK_HIPS][HIPS_WEIGHT] = random_range(&talk->random, -1, 1);
    shift_weight(talk, 0, 0.3F, 0.55F, 6);
    talk->attitudes[TALK_HIPS] = (Springs){talk->goals[TALK_HIPS], talk->goals[TALK_HIPS], {0}};
    talk->accent_at = talk->phrase_at = -INFINITY;
}

/* Each part keeps some of its attitude and takes the rest afresh, by chance of its own. The weight stays. */
static void change_attitudes(Talk *talk, float kept, float fresh)
{
    for (int part = 0; part < TALK_PARTS; part++) {
        Lanes keep = lanes_of(kept);
        keep[HIPS_WEIGHT] = part == TALK_HIPS ? 1 : kept;
        Lanes goal = talk->goals[part] * keep + fresh * any_within(&talk->random, RANGES[part]);
        talk->goals[part] = lanes_select(RANGES[part] > 0, lanes_within(goal, RANGES[part]), goal);
    }
}

/* The weight changes between thoughts. */
static void begin_phrase(Talk *talk, const Inputs *in)
{
    if (in->age >= talk->next_shift || fabsf(talk->goals[TALK_HIPS][HIPS_WEIGHT]) < 0.6F)
        shift_weight(talk, in->age, 0.7F, 1.05F, 3.6F);
    change_attitudes(talk, -0.35F, 0.9F);
}

/* Mostly the head dips, but it may as well tip or turn; the trunk presses forward, and the knees give. */
static void plan_accent(Talk *talk, float strength)
{
    Random *random = &talk->random;
    float size = (0.45F + strength) * random_range(random, 0.7F, 1.2F);
    float dip = random_range(random, 0, 1) < 0.85F ? random_range(random, 0.6F, 1) : -0.7F;
    talk->marks[TALK_HEAD] = size * (any_within(random, (Lanes){0, 3.5F, 2.5F, 0}) + (Lanes){5 * dip, 0, 0, 0});
    talk->marks[TALK_CHEST] = size * (any_within(random, (Lanes){0.8F, 2.6F, 1.2F, 1.5F}) + (Lanes){1.6F, 0, 0, 1});
    talk->marks[TALK_HIPS] = size * (any_within(random, (Lanes){0.08F, 0.005F, 2, 0}) + (Lanes){0, 0.004F, 0, 0.003F});
    talk->stepped = false;
}

static void speak(Talk *talk, const Inputs *in, const SpeechOutlook *speech)
{
    double phrase_at = in->age + speech->phrase.start, accent_at = in->age + speech->accent.time;
    if (speech->phrase.start < LEAD_IN && fabs(phrase_at - talk->phrase_at) > SAME_EVENT) {
        talk->phrase_at = phrase_at;
        begin_phrase(talk, in);
    }
    if (speech->accent.time < DRAW_BACK && accent_at > talk->accent_at + SAME_EVENT) {
        talk->accent_at = accent_at;
        plan_accent(talk, speech->accent.strength);
    }
    if (!talk->stepped && in->age > talk->accent_at - MARK) {
        talk->stepped = true;
        change_attitudes(talk, 0.8F, 0.4F);
    }
    talk->next_change = in->age + 0.4;
}

/* A listener leans in, with its head on one side, and keeps that for long. One who waits stands back, and shifts. */
static void attend(Talk *talk, const Inputs *in, Manner manner)
{
    bool listens = manner != MANNER_IDLE;
    Random *random = &talk->random;
    if (in->age >= talk->next_shift)
        shift_weight(talk, in->age, 0.35F, listens ? 0.6F : 0.85F, listens ? 14 : 9);
    if (in->age < talk->next_change && (manner == talk->manner || talk->manner == MANNER_SPEAKING))
        return;
    change_attitudes(talk, 0.2F, listens ? 0.2F : 0.3F);
    talk->goals[TALK_CHEST][CHEST_LEAN] += listens ? 3.5F : -0.5F;
    if (manner == MANNER_LISTENING)
        talk->goals[TALK_HEAD][HEAD_TILT] = copysignf(random_range(random, 3, 8), random_range(random, -1, 1));
    talk->next_change = in->age + random_range(random, 3, 9);
}

/* The hips answer the arms: they turn against a hand that goes out, and tip under one that rises. In degrees. */
static Lanes balance_of_hands(const Inputs *in)
{
    vec3s left = in->placed.hands[SIDE_LEFT].wrist, right = in->placed.hands[SIDE_RIGHT].wrist;
    vec3s apart = glms_vec3_sub(left, right), both = glms_vec3_add(left, right);
    float raised = in->layers.talk_hands[SIDE_LEFT].raised * in->layers.talk_hands[SIDE_RIGHT].raised;
    float length = in->figure->arm_length;
    Lanes balance = {9 * (apart.z + apart.x), 3.5F * apart.y, -3.5F * (both.y + 0.6F * length), 0};
    return lanes_within(balance * (raised / length), lanes_of(6));
}

static void step_amounts(Talk *talk, const Inputs *in, bool speaks)
{
    const AmbientSettings *settings = &in->config->ambient;
    float looks = in->layers.gaze.engaged.value, lively = 0.45F + 0.55F * sqrtf(in->moment.liveliness);
    lively *= (1 + 0.6F * in->affect.felt.value[AFFECT_SIZE]) * (speaks && !in->moment.speech->performed ? 0.7F : 1);
    Lanes wanted = {settings->sway * in->habits.trunk, settings->head * in->habits.head * (1 - looks),
                    settings->head * in->habits.head * glm_lerp(1, in->coexistence.ambient_in_look, looks), lively};
    if (!in->begun)
        talk->amounts = (Springs){wanted, wanted, {0}};
    springs_step(&talk->amounts, wanted, lanes_of(6), lanes_of(5));
}

static void show(const Talk *talk, const Inputs *in, TalkLayer *layer)
{
    const PostureLayer *posture = &in->layers.posture;
    Lanes amounts = talk->amounts.value * drive_of(in, DRIVER_AMBIENT);
    float lively = talk->amounts.value[AMOUNT_LIVELY], sway = amounts[AMOUNT_SWAY] * lively;
    /* Spirits that are low let the head and shoulders sink, and high ones lift them. */
    float lift = in->affect.felt.value[AFFECT_LIFT] * drive_of(in, DRIVER_AMBIENT);

    float on_feet = sway * posture->upright * (1 - in->layers.walk.pace);
    Lanes hips = (talk->attitudes[TALK_HIPS].value + talk->accents[TALK_HIPS].value) * on_feet;
    Lanes balance = talk->balance.value * (on_feet * DEGREES);
    float weight = soft_clamp(hips[HIPS_WEIGHT], -1.3F, 1.3F, 0.3F);
    layer->hips_aside = OVER_THE_FOOT * weight;
    layer->hips_roll = HIP_ROLL * weight + balance[BALANCE_ROLL];
    layer->hips_pitch = balance[BALANCE_PITCH];
    layer->hips_turn = (hips[HIPS_TURN] + 1.5F * weight) * DEGREES + balance[BALANCE_TURN];
    layer->hips_ahead = hips[HIPS_AHEAD];
    layer->hips_drop = hips[HIPS_DROP];

    Lanes chest = (talk->attitudes[TALK_CHEST].value + talk->accents[TALK_CHEST].value) *
                  (sway * (1 - glm_min(posture->recline, 1)) * (1 - 0.5F * in->layers.walk.pace) * DEGREES);
    layer->chest = xyz(chest[CHEST_LEAN] - 0.7F * lift, chest[CHEST_TURN], chest[CHEST_TILT]);
    layer->shoulders = chest[CHEST_SHOULDERS] + 0.4F * lift;

    Lanes head =
        talk->attitudes[TALK_HEAD].value * amounts[AMOUNT_HEAD] + talk->accents[TALK_HEAD].value * amounts[AMOUNT_NODS];
    head *= lively * DEGREES;
    /* The neck does not make up for all that the chest does. */
    vec3s own = xyz(head[HEAD_DOWN] - lift * (1 - in->layers.gaze.engaged.value), head[HEAD_LEFT],
                    head[HEAD_TILT] + in->habits.head_tilt * amounts[AMOUNT_HEAD]);
    layer->head = moved(own, xyz(chest[CHEST_LEAN], chest[CHEST_TURN], chest[CHEST_TILT]),
                        0.55F * talk->amounts.value[AMOUNT_HEAD]);
}

HOT void talk_step(Talk *talk, const Inputs *in, TalkLayer *layer)
{
    if (in->still)
        return;
    bool speaks = has_turn(in);
    Manner manner = speaks ? MANNER_SPEAKING : in->moment.manner;
    if (speaks)
        speak(talk, in, in->moment.speech);
    else
        attend(talk, in, manner);
    talk->manner = manner;
    /* A walk ends on both feet, where it was sent. */
    if (in->layers.walk.travelling) {
        talk->goals[TALK_HIPS][HIPS_WEIGHT] = copysignf(0.01F, talk->goals[TALK_HIPS][HIPS_WEIGHT]);
        talk->next_shift = in->age + 1;
    }

    float until = (float)(talk->accent_at - in->age), pace = in->habits.pace * (1 + in->affect.felt.value[AFFECT_PACE]);
    float marking = until > LET_GO && until < MARK ? 1 : 0;
#pragma GCC unroll 3
    for (int part = 0; part < TALK_PARTS; part++) {
        float share = part == TALK_HEAD && until >= MARK ? -0.4F : marking;
        springs_step(&talk->attitudes[part], talk->goals[part], ATTITUDE_RATES[part] * pace, lanes_of(60));
        springs_step(&talk->accents[part], talk->marks[part] * share, lanes_of(ACCENT_RATES[part]), lanes_of(200));
    }
    springs_step(&talk->balance, balance_of_hands(in), lanes_of(30), lanes_of(100));
    step_amounts(talk, in, speaks);
    show(talk, in, layer);
}
