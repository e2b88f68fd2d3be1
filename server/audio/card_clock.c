/* A sound card's crystal is never quite ours, and what it says of the time is noisy. So the readings of a quarter of a
 * second are boiled down to their median, and the sound is played a shade faster or slower until that is zero. */
#include "server/audio/audio.h"

#include <stdlib.h>

static const double WINDOW_SECONDS = 0.25, SECONDS_TO_CORRECT = 2;

/* A change of pitch that nobody hears: a fourteenth of a semitone. */
static const double MOST_BEND = 0.004;

/* Further out than this, the card has stalled, and bending would take too long. */
static const double FAR_OUT = 0.012;

/* Fewer readings than this cannot outvote a bad one. */
enum { FEWEST_READINGS = 5 };

static int compare_errors(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void correct(CardClock *clock, int rate)
{
    qsort(clock->errors, clock->error_count, sizeof *clock->errors, compare_errors);
    double error = clock->errors[clock->error_count / 2];
    if (fabs(error) > FAR_OUT)
        clock->next.first += round(error * rate);
    else
        clock->next.speed = 1 + fmin(fmax(error / SECONDS_TO_CORRECT, -MOST_BEND), MOST_BEND);
    card_clock_forget(clock);
}

void card_clock_forget(CardClock *clock)
{
    clock->error_count = 0;
    clock->window = 0;
}

Span card_clock_next(CardClock *clock, double heard_at, int rate, size_t count)
{
    if (clock->next.speed == 0)
        clock->next = (Span){round(heard_at * rate), 1};
    clock->errors[clock->error_count++] = heard_at - clock->next.first / rate;
    clock->window += (double)count / rate;
    if (clock->error_count == COUNT_OF(clock->errors) ||
        (clock->window >= WINDOW_SECONDS && clock->error_count >= FEWEST_READINGS))
        correct(clock, rate);
    Span span = clock->next;
    clock->next.first += (double)count * span.speed;
    return span;
}
