/* Dynamic time warping with optional pauses. A long problem is first solved at half its resolution, and then only
 * near that answer, which keeps time and memory linear. */
#include "bml/speech/align/features.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_CELLS_IN_FULL = 1 << 19, BAND_RADIUS = 48, LONGEST_STEP = 3 };

/* The cost of moving on by 0 to LONGEST_STEP states in one frame, and of starting a pause. */
static const float STEP_COSTS[] = {0.5F, 0, 0.5F, 1.5F}, PAUSE_COST = 4;

/* How a cell was reached: the step into its state and whether that came out of a pause; and how its pause was. */
enum { STEP_MASK = 3, FROM_PAUSE = 4, PAUSE_GOES_ON = 8 };

/* The states that a frame may be in. Neither bound ever falls. */
typedef struct {
    int32_t first, last;
    size_t cell;
} Span;

typedef struct {
    double sound, pause;
} Score;

float feature_distance(const Feature *a, const Feature *b)
{
    float sums[4] = {0};
    for (int k = 0; k < FEATURE_SIZE; k += 4) {
        for (int lane = 0; lane < 4; lane++) {
            float difference = a->values[k + lane] - b->values[k + lane];
            sums[lane] += difference * difference;
        }
    }
    return sqrtf(sums[0] + sums[1] + sums[2] + sums[3]);
}

static Feature mean_feature(const Feature *a, const Feature *b)
{
    Feature mean;
    for (int k = 0; k < FEATURE_SIZE; k++)
        mean.values[k] = 0.6F * (a->values[k] + b->values[k]); /* Not a half, since averaging shrinks their spread. */
    return mean;
}

/* Coarse state k is the states 2k - 1 and 2k, so that state 0 stays by itself. */
static int32_t *solve_coarsely(const Warp *warp)
{
    Arena arena = {0};
    size_t frame_count = (warp->frame_count + 1) / 2, state_count = warp->state_count / 2 + 1;
    Feature *frames = arena_alloc(&arena, frame_count, sizeof *frames);
    Feature *states = arena_alloc(&arena, state_count, sizeof *states);
    float *pause_costs = arena_alloc(&arena, frame_count, sizeof *pause_costs);
    bool *may_pause = arena_alloc(&arena, state_count, sizeof *may_pause);
    for (size_t i = 0; i < frame_count; i++) {
        size_t next = 2 * i + (2 * i + 1 < warp->frame_count);
        frames[i] = mean_feature(&warp->frames[2 * i], &warp->frames[next]);
        pause_costs[i] = 0.55F * (warp->pause_costs[2 * i] + warp->pause_costs[next]);
    }
    for (size_t i = 0; i < state_count; i++) {
        size_t first = 2 * i - (i > 0), last = 2 * i - (2 * i == warp->state_count);
        states[i] = mean_feature(&warp->states[first], &warp->states[last]);
        may_pause[i] = warp->may_pause[first] || warp->may_pause[last];
    }
    int32_t *path =
        warp_solve(&(Warp){frames, states, pause_costs, may_pause, frame_count, state_count, warp->breaks_off});
    arena_free(&arena);
    return path;
}

static Span *choose_spans(const Warp *warp, size_t *cell_count)
{
    int32_t *coarse = warp->frame_count * warp->state_count > MOST_CELLS_IN_FULL ? solve_coarsely(warp) : NULL;
    Span *spans = memory_zeroed(warp->frame_count, sizeof *spans);
    int32_t last = (int32_t)warp->state_count - 1;
    for (size_t i = 0; i < warp->frame_count; i++) {
        int32_t middle = coarse != NULL ? 2 * warp_state(coarse[i / 2]) : 0;
        int32_t radius = coarse != NULL ? BAND_RADIUS : last;
        spans[i] =
            (Span){middle > radius ? middle - radius : 0, middle + radius < last ? middle + radius : last, *cell_count};
        *cell_count += (size_t)(spans[i].last - spans[i].first + 1);
    }
    free(coarse);
    return spans;
}

/* Scores are updated in place from the last state down, since each depends only on those at or before it. */
static uint8_t advance(const Warp *warp, size_t frame, int32_t state, int32_t lowest, Score *scores)
{
    Score next = {INFINITY, INFINITY};
    uint8_t choice = 0;
    for (int step = 0; step <= LONGEST_STEP && state - step >= lowest; step++) {
        const Score *from = &scores[state - step];
        bool from_pause = step > 0 && from->pause < from->sound;
        double score = (from_pause ? from->pause : from->sound) + STEP_COSTS[step];
        if (score < next.sound) {
            next.sound = score;
            choice = (uint8_t)(step | (from_pause ? FROM_PAUSE : 0));
        }
    }
    if (state == 0)
        next.sound = INFINITY;
    else if (next.sound < INFINITY)
        next.sound += feature_distance(&warp->frames[frame], &warp->states[state]);
    if (warp->may_pause[state]) {
        bool goes_on = scores[state].pause <= scores[state].sound + PAUSE_COST;
        next.pause = (goes_on ? scores[state].pause : scores[state].sound + PAUSE_COST) + warp->pause_costs[frame];
        choice |= goes_on ? PAUSE_GOES_ON : 0;
    }
    scores[state] = next;
    return choice;
}

/* It ends in the last state that can be reached at all; or, if it breaks off, in the likeliest. */
static int32_t *trace_back(const Warp *warp, const Span *spans, const uint8_t *choices, const Score *scores)
{
    int32_t *path = memory_zeroed(warp->frame_count, sizeof *path);
    const Span *end = &spans[warp->frame_count - 1];
    int32_t state = end->last;
    while (state > end->first && isinf(scores[state].sound) && isinf(scores[state].pause))
        state--;
    for (int32_t other = state; warp->breaks_off && other-- > end->first;)
        if (fmin(scores[other].sound, scores[other].pause) < fmin(scores[state].sound, scores[state].pause))
            state = other;
    bool paused = scores[state].pause <= scores[state].sound;
    for (size_t frame = warp->frame_count; frame-- > 0;) {
        const Span *span = &spans[frame];
        state = state < span->first ? span->first : state > span->last ? span->last : state;
        uint8_t choice = choices[span->cell + (size_t)(state - span->first)];
        path[frame] = paused ? -state - 1 : state;
        state -= paused ? 0 : choice & STEP_MASK;
        paused = choice & (paused ? PAUSE_GOES_ON : FROM_PAUSE);
    }
    return path;
}

int32_t *warp_solve(const Warp *warp)
{
    size_t cell_count = 0;
    Span *spans = choose_spans(warp, &cell_count);
    uint8_t *choices = memory_zeroed(cell_count, sizeof *choices);
    Score *scores = memory_zeroed(warp->state_count, sizeof *scores);
    for (size_t state = 0; state < warp->state_count; state++)
        scores[state] = (Score){INFINITY, state == 0 ? 0 : INFINITY};
    for (size_t frame = 0; frame < warp->frame_count; frame++) {
        const Span *span = &spans[frame];
        int32_t lowest = frame > 0 ? span[-1].first : 0;
        for (int32_t state = span->last; state >= span->first; state--)
            choices[span->cell + (size_t)(state - span->first)] = advance(warp, frame, state, lowest, scores);
    }
    int32_t *path = trace_back(warp, spans, choices, scores);
    free(scores);
    free(choices);
    free(spans);
    return path;
}
