/* Fits keys to any sync times. The stroke's size is kept above all, then its moment, then the preparation. */
#include "bml/body/motion/player.h"

/* A move takes at most this many times its natural time; the rest of a longer phase is a hold. */
static const float SLOWEST_PREPARATION = 3.5F, SLOWEST_STROKE = 1.7F, SLOWEST_SWING = 2.5F;

/* A move at ease takes this many times its hurried time. */
static const float UNHURRIED = 1.25F;

static const float SHORTEST_SWING = 0.11F, LONGEST_STRIKE = 0.8F;
enum { MOST_SWINGS = 2000 };

double player_deadline(const double *times)
{
    if (!isfinite(times[AT_END]))
        return isfinite(times[AT_RELAX]) ? times[AT_RELAX] + 0.5 : INFINITY;
    return fmax(times[AT_RELAX], times[AT_END] - fmin(0.25, (times[AT_END] - times[AT_START]) / 2));
}

double player_least_seconds(float hurried, double given)
{
    return given >= hurried ? 0 : UNHURRIED * hurried;
}

double player_stroke_time(const Player *player, const Track *track, const double *times, double now)
{
    if (player->step > STEP_STROKE)
        return -INFINITY;
    bool striking = player->step == STEP_STROKE && player->under_way;
    return striking ? now + track->duration - track->elapsed : times[AT_STROKE] + player->delay;
}

void player_begin(Player *player)
{
    *player = (Player){.step = STEP_READY, .shown = -1, .stroke_time = NAN, .wind_up = 1};
}

static void set_off(Player *player, Track *track, const Key *goal, double seconds, Ease ease)
{
    track_move(track, goal, (float)seconds, ease);
    player->shown = player->step;
    player->under_way = true;
}

static void read_ready(const Player *player, const KeySequence *sequence, Key *ready)
{
    sequence->read(sequence->source, STEP_READY, ready);
    if (player->wind_up == 1)
        return;
    Key stroke;
    sequence->read(sequence->source, STEP_STROKE, &stroke);
    for (int i = 0; i < MOST_CHANNELS; i++)
        ready->at[i] = glm_lerp(stroke.at[i], ready->at[i], player->wind_up);
}

/* False if there is no time for a preparation. */
static bool prepare(Player *player, Track *track, const KeySequence *sequence, double now)
{
    const double *times = sequence->times;
    Key ready, stroke;
    sequence->read(sequence->source, STEP_READY, &ready);
    sequence->read(sequence->source, STEP_STROKE, &stroke);
    float rising = track_time_to(track, &ready), direct = track_time_to(track, &stroke);
    float striking = glm_max(track_time_between(track, &ready, &stroke), 0.7F * sequence->phases[PHASE_STROKE]);

    double left = times[AT_STROKE] - now, spare = player_deadline(times) - now;
    player->delay = 0;
    player->wind_up = 1;
    if (left < direct && left < rising + striking) {
        double whole = UNHURRIED * rising + striking;
        bool fits = whole + 0.5F * sequence->phases[PHASE_FOLLOW] <= spare;
        player->delay =
            fmax(fits ? whole : fmin(UNHURRIED * direct, sequence->revised ? INFINITY : spare), left) - left;
        left += player->delay;
    }
    if (sequence->cuts_in && player->delay == 0)
        return false;
    while (left < rising + striking) {
        player->wind_up -= 0.2F;
        if (player->wind_up < 0.3F)
            return false;
        read_ready(player, sequence, &ready);
        rising = track_time_to(track, &ready);
        striking = glm_max(track_time_between(track, &ready, &stroke), 0.6F * sequence->phases[PHASE_STROKE]);
    }

    double seconds = fmin(times[AT_READY] - now, SLOWEST_PREPARATION * sequence->phases[PHASE_PREPARE]);
    /* It arrives on a whole tick, which must not leave the stroke short of time. */
    seconds = fmin(fmax(seconds, UNHURRIED * rising), fmax(left - striking - TICK, rising));
    set_off(player, track, &ready, seconds, EASE_SMOOTH);
    if (left - seconds < 1.3F * sequence->phases[PHASE_STROKE] && times[AT_STROKE_START] - now < seconds + TICK)
        track_flow_on(track, &ready, &stroke, 2 * (float)(left - seconds));
    return true;
}

static void strike(Player *player, Track *track, const KeySequence *sequence, double now)
{
    double left = sequence->times[AT_STROKE] + player->delay - now;
    if (!isfinite(left) && player->shown >= 0)
        return;
    Key stroke;
    sequence->read(sequence->source, STEP_STROKE, &stroke);
    float natural = sequence->phases[PHASE_STROKE];
    double written = sequence->times[AT_STROKE] - sequence->times[AT_STROKE_START];
    double seconds = fmax(fmin(written, SLOWEST_STROKE * natural), 0.7F * natural);
    seconds = fmax(seconds, track_time_to(track, &stroke));
    if (player->shown == STEP_READY && left > seconds + TICK)
        return;
    seconds = isfinite(left) && sequence->cuts_in ? left : fmin(left, 2);
    bool strikes = player->shown == STEP_READY || (sequence->cuts_in && seconds < LONGEST_STRIKE);
    set_off(player, track, &stroke, seconds, strikes ? EASE_STRIKE : EASE_SMOOTH);
}

/* Decides how many swings there are, and when they end. */
static void plan_swings(Player *player, const Track *track, const KeySequence *sequence, double now)
{
    float natural = sequence->phases[PHASE_FOLLOW];
    double span = isfinite(sequence->times[AT_STROKE_END]) ? sequence->times[AT_STROKE_END] - now : natural;
    if (player->delay > 0 || sequence->recoils)
        span = fmax(span, natural);
    span = fmin(fmax(span, 0.6F * natural), player_deadline(sequence->times) - now);

    player->swings = sequence->recoils && track->share < 1 ? 0 : sequence->swings;
    if (player->swings == 0)
        return;
    double each = fmaxf(natural / (float)sequence->swings, SHORTEST_SWING);
    if (sequence->cycle > 0) {
        double more = round(fmin(span / each - sequence->swings, MOST_SWINGS) / sequence->cycle);
        player->swings =
            (int)fmax(sequence->swings + more * sequence->cycle, (sequence->swings - 1) % sequence->cycle + 1);
    }
    player->swings = (int)fmax(fmin(player->swings, span / SHORTEST_SWING + 0.3), 0);
    player->swings_end = now + fmin(span, SLOWEST_SWING * each * player->swings);
}

static void swing(Player *player, Track *track, const KeySequence *sequence, double now)
{
    int left = player->swings - (player->step - STEP_FIRST_SWING);
    if (left <= 0) {
        player->finished = true;
        return;
    }
    Key goal, next;
    sequence->read(sequence->source, player->step, &goal);
    float seconds = glm_max((float)(player->swings_end - now) / (float)left, SHORTEST_SWING);
    set_off(player, track, &goal, seconds, EASE_SWING);
    if (left > 1) {
        sequence->read(sequence->source, player->step + 1, &next);
        track_flow_on(track, &goal, &next, seconds);
    }
}

/* A small change stretches the move that is under way; a large one starts again from where the track is. */
static void follow_new_stroke_time(Player *player, Track *track, const KeySequence *sequence, double now)
{
    double left = sequence->times[AT_STROKE] - now, moving = track->duration - track->elapsed;
    bool before_stroke = player->step == (player->under_way ? STEP_READY : STEP_STROKE);
    bool as_foretold = fabs(sequence->times[AT_STROKE] - player->stroke_time - player->delay) < 1e-3;
    bool nearly_there = sequence->aims && player->step == STEP_STROKE && player->under_way && moving < 2 * TICK;
    player->delay = 0;
    if (as_foretold || nearly_there ||
        (before_stroke && left >= (player->under_way ? moving : 0) + 0.7F * sequence->phases[PHASE_STROKE]))
        return;
    if (player->step == STEP_STROKE && player->under_way && fabs(left - moving) < 0.25 * moving + TICK / 2) {
        float stretch = moving > TICK ? (float)(left / moving) : 1;
        track->elapsed *= stretch;
        track->duration *= stretch;
        track->braking *= stretch;
        for (int i = 0; i < track->channels; i++)
            track->momentum.at[i] /= stretch;
    } else if (player->step <= STEP_STROKE) {
        player->step = STEP_READY;
        player->under_way = false;
        player->shown = -1;
    }
}

void player_step(Player *player, Track *track, const KeySequence *sequence, double now, float seconds)
{
    double before = now - seconds;
    if (player->stroke_time != sequence->times[AT_STROKE] && player->shown >= 0)
        follow_new_stroke_time(player, track, sequence, before);
    player->stroke_time = sequence->times[AT_STROKE];

    if (player->under_way && track_arrived(track)) {
        player->under_way = false;
        if (++player->step == STEP_FIRST_SWING)
            plan_swings(player, track, sequence, before);
    }
    if (player->step == STEP_READY && !player->under_way && !prepare(player, track, sequence, before))
        player->step = STEP_STROKE;
    if (player->step == STEP_STROKE && !player->under_way)
        strike(player, track, sequence, before);
    if (player->step >= STEP_FIRST_SWING && !player->under_way && !player->finished)
        swing(player, track, sequence, before);

    Key goal;
    if (player->shown == STEP_READY)
        read_ready(player, sequence, &goal);
    else
        sequence->read(sequence->source, player->shown, &goal);
    track_step(track, &goal, seconds);
}
