#include "bml/body/motion/track.h"

#include "bml/math/hot.h"

/* The peak acceleration of a smooth move of one unit in one second. */
static const float PEAK_ACCELERATION = 6;
static const float SHORTEST_MOVE = 0.07F, LONGEST_BRAKING = 0.3F;

static float eased(Ease ease, float u)
{
    float smooth = u * u * u * (10 + u * (6 * u - 15)), left = 1 - u;
    switch (ease) {
    case EASE_STRIKE: /* fastest late, and stopping sharply */
        return glm_lerp(smooth, u * u * u * (4 - 3 * u), 0.7F);
    case EASE_SWING: /* no dwelling at either end */
        return u * u * (3 - 2 * u);
    case EASE_LAZY: /* fastest early, with a long tail */
        return 1 - left * left * left * left * (1 + u * (4 + 10 * u));
    default:
        return glm_lerp(smooth, u * u * (3 - 2 * u), 0.35F);
    }
}

/* How far a unit speed carries in `seconds`, while it is braked to nothing in `braking`. */
static float coasted(float seconds, float braking)
{
    float left = glm_max(1 - fabsf(seconds) / braking, 0);
    return copysignf(braking * (1 - left * left * left) / 3, seconds);
}

void track_start(Track *track, int channels, const float *agility, const Key *value)
{
    *track = (Track){.channels = channels, .agility = agility, .value = *value, .from = *value, .share = 1};
    track->elapsed = track->duration = track->braking = 1;
}

/* The length of `to` less `from`, in seconds squared at each channel's agility. */
static float effort(const float *agilities, int channels, const Key *from, const Key *to)
{
    Lanes sum = {0};
    for (int i = 0; i < channels; i += LANES) {
        Lanes agility = lanes_load(&agilities[i]);
        Lanes part =
            (lanes_load(&to->at[i]) - lanes_load(&from->at[i])) / lanes_select(agility > 0, agility, lanes_of(1));
        sum += part * part;
    }
    return sqrtf(lanes_sum(sum));
}

float keys_time_between(const float *agility, int channels, const Key *from, const Key *to)
{
    return glm_max(sqrtf(PEAK_ACCELERATION * effort(agility, channels, from, to)), SHORTEST_MOVE);
}

float track_time_between(const Track *track, const Key *from, const Key *to)
{
    return keys_time_between(track->agility, track->channels, from, to);
}

/* The speed that a new move starts with, which a jump of the goal must not make wild. */
static Key momentum_of(const Track *track)
{
    Key momentum;
    for (int i = 0; i < MOST_CHANNELS; i += LANES)
        lanes_store(&momentum.at[i], lanes_within(lanes_load(&track->velocity.at[i]),
                                                  2 + (track->follows ? 0 : 0.2F) * lanes_load(&track->agility[i])));
    return momentum;
}

static float time_to_brake(const Track *track, const Key *momentum)
{
    return glm_clamp(2 * effort(track->agility, track->channels, &(Key){0}, momentum), SHORTEST_MOVE, LONGEST_BRAKING);
}

static float time_after_braking(const Track *track, const Key *momentum, float braking, const Key *goal)
{
    Key stop;
    for (int i = 0; i < MOST_CHANNELS; i += LANES)
        lanes_store(&stop.at[i], lanes_load(&track->value.at[i]) + lanes_load(&momentum->at[i]) * braking / 3);
    return glm_max(track_time_between(track, &stop, goal), braking);
}

float track_time_to(const Track *track, const Key *goal)
{
    Key momentum = momentum_of(track);
    return time_after_braking(track, &momentum, time_to_brake(track, &momentum), goal);
}

void track_move(Track *track, const Key *goal, float seconds, Ease ease)
{
    track->momentum = momentum_of(track);
    float braking = time_to_brake(track, &track->momentum), duration = glm_max(seconds, braking);
    float pace = duration / time_after_braking(track, &track->momentum, braking, goal);
    track->share = glm_min(pace * pace, 1);
    track->from = track->value;
    track->flow = (Key){0};
    track->flows = track->still = false;
    track->elapsed = 0;
    track->duration = duration;
    track->braking = glm_min(duration, LONGEST_BRAKING);
    track->ease = ease;
}

void track_flow_on(Track *track, const Key *goal, const Key *next, float next_seconds)
{
    track->flows = true;
    for (int i = 0; i < track->channels; i++) {
        float before = (goal->at[i] - track->from.at[i]) / track->duration;
        float after = (next->at[i] - goal->at[i]) / next_seconds;
        if (before * after > 1e-8F)
            track->flow.at[i] = 2.6F * track->share * before * after / (before + after);
    }
}

/* Long after a move, all that is left is to follow the goal. */
static void follow(Track *track, const Key *goal)
{
    IntLanes moves = {0};
#pragma GCC unroll 7
    for (int i = 0; i < MOST_CHANNELS; i += LANES) {
        Lanes value = lanes_load(&goal->at[i]), change = value - lanes_load(&track->value.at[i]);
        lanes_store(&track->velocity.at[i], change * (float)TICKS_PER_SECOND);
        lanes_store(&track->value.at[i], value);
        moves |= change != 0;
    }
    track->still = lanes_where(moves) == 0;
}

HOT void track_step(Track *track, const Key *goal, float seconds)
{
    track->follows = track->elapsed >= track->duration + LONGEST_BRAKING && track->share == 1 && !track->flows;
    if (track->follows) {
        follow(track, goal);
        return;
    }
    track->elapsed = glm_min(track->elapsed + seconds, track->duration + LONGEST_BRAKING);
    float weight = eased(track->ease, glm_min(track->elapsed / track->duration, 1));
    float after_start = coasted(track->elapsed, track->braking), in_all = track->braking / 3;
    float after_end = coasted(track->elapsed - track->duration, track->braking);
    /* The last step of a sharp stop still covers ground, which must not carry the next move past the peak. */
    bool just_arrived = track_arrived(track) && track->elapsed - seconds < track->duration - 1e-4F;
    /* It eases from where it would coast to, towards as much of the way from there to the goal as there is time for. */
    float toward = weight * track->share, flowed = weight * after_end;
    float coasts = (1 - weight) * after_start + (weight - toward) * in_all;
#pragma GCC unroll 7
    for (int i = 0; i < MOST_CHANNELS; i += LANES) {
        Lanes from = lanes_load(&track->from.at[i]);
        Lanes value = from + (lanes_load(&goal->at[i]) - from) * toward + lanes_load(&track->momentum.at[i]) * coasts +
                      lanes_load(&track->flow.at[i]) * flowed;
        lanes_store(&track->velocity.at[i], (value - lanes_load(&track->value.at[i])) * (float)TICKS_PER_SECOND);
        lanes_store(&track->value.at[i], value);
    }
    if (just_arrived)
        track->velocity = track->flow;
}
