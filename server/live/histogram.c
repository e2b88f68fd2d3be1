/* Histograms of durations, as Prometheus reads them. */
#include "server/live/internal.h"

#include <inttypes.h>

/* 0.0167 is one tick. */
static const double BOUNDS[HISTOGRAM_BOUNDS] = {0.0001, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.0167,
                                                0.033,  0.1,    0.25,  0.5,   1,     2.5,   10};

void histogram_add(Histogram *histogram, double seconds)
{
    size_t bucket = 0;
    while (bucket < HISTOGRAM_BOUNDS && seconds > BOUNDS[bucket])
        bucket++;
    histogram->buckets[bucket]++;
    histogram->microseconds += seconds > 0 ? (uint64_t)(seconds * 1e6) : 0;
}

void histogram_print(Text *out, const char *name, const char *help, const Histogram *histogram)
{
    text_printf(out, "# HELP gestus_%s %s\n# TYPE gestus_%s histogram\n", name, help, name);
    uint64_t count = 0;
    for (size_t i = 0; i < HISTOGRAM_BOUNDS; i++) {
        count += histogram->buckets[i];
        text_printf(out, "gestus_%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, BOUNDS[i], count);
    }
    count += histogram->buckets[HISTOGRAM_BOUNDS];
    text_printf(out, "gestus_%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, count);
    text_printf(out, "gestus_%s_sum %.6f\n", name, (double)histogram->microseconds * 1e-6);
    text_printf(out, "gestus_%s_count %" PRIu64 "\n", name, count);
}
