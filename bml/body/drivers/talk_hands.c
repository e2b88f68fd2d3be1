#include "bml/body/drivers/talk_hands.h"

#include "bml/math/hot.h"

/* Seconds before its accent: the earliest that a beat is prepared, and the latest. It lands a moment after the peak. */
static const float LONGEST_PREPARATION = 0.72F, SHORTEST_PREPARATION = 0.3F, LANDS_AFTER = 0.055F;

/* Seconds: of a stroke, of the give after it, of the way home, and of the rise and fall of the hands. */
static const float STROKE = 0.24F, RELEASE = 0.4F, HOMEWARD = 0.75F, RISE = 1.05F, FALL = 1.15F;

/* The hands stay up this long after a turn, in case it goes on; and in a pause that is longer than this they sink a
 * share of the way home, and hold. */
static const float STAYS_UP = 0.45F, LONG_PAUSE = 0.55F, SINKS_IN_PAUSE = 0.15F;

/* Arm lengths that a leading hand travels in an average beat; and the most of its speed that a preparation has. */
static const float BEAT_SIZE = 0.23F, PREPARATION_SPEED = 0.7F;

static bool chance(Random *random, float share)
{
    return random_range(random, 0, 1) < share;
}

static float size_of(const Inputs *in)
{
    float liveliness = in->moment.liveliness,
          lively = liveliness < 1 ? 0.3F + 0.7F * sqrtf(liveliness) : 0.55F + 0.45F * liveliness;
    return in->habits.size * lively * (1 + in->affect.felt.value[AFFECT_SIZE]);
}

static float pace_of(const Inputs *in)
{
    return in->habits.pace * (1 + 0.6F * in->affect.felt.value[AFFECT_PACE]);
}

static HandForm choose_form(const Habits *habits, Random *random)
{
    float sum = 0;
    for (HandForm form = 0; form < FORM_COUNT; form++)
        sum += habits->forms[form];
    float pick = random_range(random, 0, sum);
    HandForm form = 0;
    while (form + 1 < FORM_COUNT && (pick -= habits->forms[form]) > 0)
        form++;
    return form;
}

/* One who walks talks with one hand, and the other swings. */
static bool is_free_to_talk(const Inputs *in, Side side)
{
    return !in->layers.walk.travelling || side == in->habits.hand || in->layers.arms[!side].occupied;
}

static void begin_unit(TalkHands *talk, const Inputs *in)
{
    Random *random = &talk->random;
    HandForm form = choose_form(&in->habits, random);
    bool both = form != FORM_FINGER && chance(random, in->habits.two_handed);
    Side leader = chance(random, 0.75F) ? in->habits.hand : (Side)!in->habits.hand;
    leader = in->layers.arms[leader].occupied || !is_free_to_talk(in, leader) ? (Side)!leader : leader;
    float size = glm_min(size_of(in), 1.6F), width = size * (1 + in->affect.felt.value[AFFECT_WIDTH]);
    vec3s reach = xyz(width * random_range(random, 0.05F, 0.42F), size * random_range(random, -0.02F, 0.36F),
                      size * random_range(random, 0.05F, 0.24F));
    /* One who walks keeps the hand close. */
    reach = glms_vec3_scale(reach, in->layers.walk.travelling ? 0.3F : 1);
    reach.y += 0.5F * (in->habits.height + in->affect.felt.value[AFFECT_LIFT]);
    /* Both hands may be carried off to one side. */
    float aside = both ? size * random_range(random, -0.14F, 0.14F) : 0;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        TalkingHand *hand = &talk->hands[side];
        hand->lead = side == leader ? 1 : both ? random_range(random, 0.7F, 0.92F) : random_range(random, 0.45F, 0.68F);
        hand->form = side == leader || both || (form != FORM_FINGER && chance(random, 0.5F)) ? form : FORM_EDGE;
        HandHome home = both || side == leader ? HOME_APART : in->habits.home;
        hand->place = moved(talk_home_place(in, side, home), reach, hand->lead * hand->lead);
        hand->place.x += outwards(side) * aside;
    }
    talk->drift = xyz(random_range(random, -0.07F, 0.09F), random_range(random, -0.07F, 0.05F), 0);
    talk->beats_left = 2 + (int)(random_next(random) % 3);
}

/* Of the upper arm and elbow, which carry the hand. */
static float sweep(const Key *from, const Key *to)
{
    Lanes way = lanes_load(to->at) - lanes_load(from->at);
    return sqrtf(lanes_sum(way * way));
}

/* A preparation as quick as its stroke would read as a beat off the stress. It goes only as far as it can at ease, and
 * the stroke starts from there. */
static void ease_preparation(TalkingHand *hand, float preparation, float stroke)
{
    const Key *from = &hand->track.value;
    float most = PREPARATION_SPEED * sweep(&hand->goal, &hand->stroke) * preparation / stroke;
    float short_by = glm_max(1 - most / (sweep(from, &hand->goal) + 1e-6F), 0);
    for (int i = 0; i <= ARM_ELBOW; i++) {
        float left = short_by * (from->at[i] - hand->goal.at[i]);
        hand->goal.at[i] += left;
        hand->stroke.at[i] += 0.6F * left;
    }
}

static void prepare_beat(TalkingHand *hand, const Inputs *in, Accent accent, vec3s drift, float size, Random *random)
{
    Beat beat = {
        .form = hand->form, .way = talk_form_way(hand->form), .force = glm_min(size * (0.4F + 0.6F * hand->lead), 1)};
    for (int axis = 0; axis < 3; axis++) {
        hand->place.raw[axis] += hand->lead * (drift.raw[axis] + random_range(random, -0.045F, 0.045F));
        beat.way.raw[axis] += random_range(random, -0.3F, 0.3F);
    }
    /* With little time the beat is smaller, and no quicker. */
    float time = glm_min(accent.time / 0.5F, 1);
    beat.way = glms_vec3_scale(beat.way, BEAT_SIZE * size * hand->lead * time * time);
    beat.place = moved(hand->place, beat.way, 0.25F);
    talk_beat_keys(in, &beat, random, &hand->goal, &hand->stroke);

    float lands = accent.time + LANDS_AFTER + (1 - hand->lead) * random_range(random, 0, 0.07F);
    float stroke = glm_min(STROKE * random_range(random, 0.88F, 1.15F) / pace_of(in), 0.55F * lands);
    ease_preparation(hand, lands - stroke, stroke);
    hand->lands_at = in->age + lands;
    hand->strikes_at = hand->lands_at - stroke;
    hand->phase = HAND_PREPARING;
    track_move(&hand->track, &hand->goal, lands - stroke, EASE_SWING);
    track_flow_on(&hand->track, &hand->goal, &hand->stroke, stroke);
}

/* Weak accents, and more of them in a calm speaker, pass without a beat. */
static void consider_accent(TalkHands *talk, const Inputs *in, Accent accent)
{
    Random *random = &talk->random;
    float liveliness = in->moment.liveliness;
    talk->accent_at = in->age + accent.time;
    if (accent.time < SHORTEST_PREPARATION || !chance(random, (0.7F + 0.8F * accent.strength) * sqrtf(liveliness)))
        return;
    if (talk->beats_left-- <= 0)
        begin_unit(talk, in);
    float size = size_of(in) * (0.55F + 0.8F * accent.strength) * random_range(random, 0.8F, 1.25F);
    for (Side side = 0; side < SIDE_COUNT; side++)
        prepare_beat(&talk->hands[side], in, accent, talk->drift, glm_min(size, 2.4F), random);
}

/* `share` is how much of the way it goes. */
static void go_home(TalkHands *talk, const Inputs *in, Side side, float share)
{
    TalkingHand *hand = &talk->hands[side];
    Key home = talk_home_key(in, side, chance(&talk->random, 0.7F) ? in->habits.home : HOME_APART, &talk->random);
    for (int i = 0; i < ARM_CHANNELS; i++)
        hand->goal.at[i] = glm_lerp(hand->goal.at[i], home.at[i], i <= ARM_ELBOW ? share : 1);
    hand->phase = HAND_AT_HOME;
    talk->beats_left = 0;
    track_move(&hand->track, &hand->goal, HOMEWARD * random_range(&talk->random, 0.85F, 1.3F) / pace_of(in),
               EASE_SMOOTH);
}

/* The arm runs on a little and sinks, while the wrist and fingers let go. */
static void release(TalkingHand *hand, Random *random)
{
    float slack = random_range(random, 0.25F, 0.5F);
    for (int i = 0; i < ARM_CHANNELS; i++) {
        float from = hand->track.from.at[i], at = hand->goal.at[i];
        hand->goal.at[i] = i <= ARM_ELBOW ? at + 0.12F * (at - from) : glm_lerp(at, from, slack);
    }
    hand->goal.at[ARM_ELBOW] += random_range(random, -2, 6) * DEGREES;
    hand->phase = HAND_RELEASING;
    track_move(&hand->track, &hand->goal, RELEASE * random_range(random, 0.8F, 1.4F), EASE_SWING);
}

/* A gesture that ends a phrase is not taken back in the pause: the hand stays near where it was. */
static void linger(TalkingHand *hand, const ArmLayer *gesture)
{
    for (int i = 0; i < ARM_ELBOW; i++)
        hand->goal.at[i] += within(0.7F * (gesture->key.at[i] - hand->goal.at[i]), 0.3F);
    hand->phase = HAND_LINGERING;
    track_move(&hand->track, &hand->goal, RELEASE, EASE_SMOOTH);
}

static void move_hand(TalkHands *talk, const Inputs *in, Side side, bool pauses)
{
    TalkingHand *hand = &talk->hands[side];
    if (hand->phase == HAND_PREPARING && in->age > hand->strikes_at) {
        hand->goal = hand->stroke;
        hand->phase = HAND_STRIKING;
        track_move(&hand->track, &hand->goal, (float)(hand->lands_at - in->age) + TICK, EASE_STRIKE);
    } else if (hand->phase == HAND_STRIKING && track_arrived(&hand->track)) {
        release(hand, &talk->random);
    } else if (hand->phase == HAND_RELEASING && track_arrived(&hand->track)) {
        hand->phase = HAND_HOLDING;
    }
    if (pauses && has_turn(in) && isfinite(in->moment.speech->phrase.start) && in->layers.arms[side].act != NULL &&
        hand->phase != HAND_LINGERING)
        linger(hand, &in->layers.arms[side]);
    if (hand->phase == HAND_LINGERING && !pauses) {
        hand->phase = HAND_HOLDING;
        hand->lands_at = in->age;
    }
    if (hand->phase >= HAND_RELEASING && in->age > hand->lands_at + (pauses ? 0.25 : 1.1))
        go_home(talk, in, side, pauses && has_turn(in) ? SINKS_IN_PAUSE : 1);
    track_step(&hand->track, &hand->goal, TICK);
}

/* While the other hand has a gesture, this one goes a part of the way with it: late, and mostly from the elbow. */
static void echo_gesture(TalkHands *talk, const Inputs *in, Side side, Key *key)
{
    static const Lanes SHARES[ECHO_GROUPS] = {{0.32F, 0.25F, 0.32F, 0.5F}, {0.4F, 0.3F, 0.3F, 0.3F}};
    TalkingHand *hand = &talk->hands[side];
    const ArmLayer *other = &in->layers.arms[!side];
    float echoes = spring_step(&hand->echoes, other->act != NULL && in->layers.arms[side].act == NULL,
                               other->act != NULL ? 30 : 4, 20);
#pragma GCC unroll 2
    for (int group = 0; group < ECHO_GROUPS; group++) {
        if (echoes == 0 && lanes_where(hand->echo[group].value != 0) == 0)
            continue;
        int first = group * LANES;
        Lanes away = lanes_load(&other->key.at[first]) - lanes_load(&talk->hands[!side].track.value.at[first]);
        away = lanes_soft_clamp(away, lanes_of(-0.9F), lanes_of(0.9F), lanes_of(0.4F)) * SHARES[group] * echoes;
        lanes_store(&key->at[first],
                    lanes_load(&key->at[first]) + springs_step(&hand->echo[group], away, lanes_of(36), lanes_of(8)));
    }
}

static void come_into_play(TalkHands *talk, const Inputs *in)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        TalkingHand *hand = &talk->hands[side];
        hand->goal = talk_home_key(in, side, in->habits.home, &talk->random);
        hand->phase = HAND_AT_HOME;
        track_start(&hand->track, ARM_CHANNELS, ARM_AGILITY, &hand->goal);
    }
    talk->in_play = true;
    talk->beats_left = 0;
}

HOT void talk_hands_step(TalkHands *talk, const Inputs *in, TalkHandLayer *layers)
{
    const SpeechOutlook *speech = in->moment.speech;
    bool talks = has_turn(in) && speech->performed && in->moment.liveliness > 0 && !in->still;
    if (!talks && !talk->in_play)
        return;
    if (!talk->in_play)
        come_into_play(talk, in);
    talk->last_turn = talks ? in->age : talk->last_turn;

    bool free = talk->hands[SIDE_LEFT].phase != HAND_PREPARING && in->age >= talk->hands[SIDE_LEFT].lands_at &&
                in->age >= talk->hands[SIDE_RIGHT].lands_at;
    /* Nothing is prepared in the depth of a pause. */
    bool due = talks &&
               speech->accent.time < (speech->phrase.start < 0.15F ? LONGEST_PREPARATION : 1.4F * SHORTEST_PREPARATION);
    if (due && free && in->age + speech->accent.time > talk->accent_at + ACCENT_GAP / 2)
        consider_accent(talk, in, speech->accent);

    talk->in_play = talks;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        TalkingHand *hand = &talk->hands[side];
        move_hand(talk, in, side, !talks || speech->phrase.start > LONG_PAUSE);
        /* An arm that a pose or a clip has is the author's. The hands never rise or fall quite together. */
        bool up = in->age < talk->last_turn + STAYS_UP && !in->layers.posture.holds_arm[side] &&
                  !in->layers.animation.plays_clip && is_free_to_talk(in, side);
        float seconds = (up ? RISE : FALL) * (side == in->habits.hand ? 1 : up ? 1.3F : 0.8F);
        layers[side].raised = fade_step(&hand->raised, up, seconds);
        layers[side].key = hand->track.value;
        echo_gesture(talk, in, side, &layers[side].key);
        talk->in_play |= layers[side].raised > 0;
    }
}
