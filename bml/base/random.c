#include "bml/base/base.h"

#include <math.h>

static const uint64_t GOLDEN_STEP = 0x9E3779B97F4A7C15U;

/* The finaliser of SplitMix64. */
static uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static float unit_fraction(uint64_t bits)
{
    return (float)(bits >> 40) / (float)(1 << 24);
}

uint64_t random_derive(uint64_t seed, const char *name)
{
    uint64_t hash = scramble(seed + GOLDEN_STEP);
    for (; *name != '\0'; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001B3U;
    return scramble(hash);
}

uint64_t random_next(Random *random)
{
    random->state += GOLDEN_STEP;
    return scramble(random->state);
}

float random_range(Random *random, float low, float high)
{
    return low + (high - low) * unit_fraction(random_next(random));
}

float random_noise(uint64_t seed, double at)
{
    double cell = floor(at);
    float t = (float)(at - cell);
    uint64_t corner = seed + (uint64_t)(int64_t)cell * GOLDEN_STEP;
    float from_left = (2 * unit_fraction(scramble(corner)) - 1) * t;
    float from_right = (2 * unit_fraction(scramble(corner + GOLDEN_STEP)) - 1) * (t - 1);
    float fade = t * t * t * (t * (6 * t - 15) + 10);
    return 2 * (from_left + (from_right - from_left) * fade);
}
