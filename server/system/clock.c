#include "server/system/system.h"

#include <errno.h>
#include <time.h>

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double clock_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double clock_of_thread(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

double clock_unix(void)
{
    return read_clock(CLOCK_REALTIME);
}

void clock_sleep_until(double time)
{
    struct timespec deadline = {.tv_sec = (time_t)time};
    deadline.tv_nsec = (long)((time - (double)deadline.tv_sec) * 1e9);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == EINTR)
        continue;
}

UtcTime clock_utc(void)
{
    struct timespec now;
    struct tm parts;
    clock_gettime(CLOCK_REALTIME, &now);
    UtcTime utc;
    size_t length = strftime(utc.text, sizeof utc.text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &parts));
    snprintf(utc.text + length, sizeof utc.text - length, ".%03dZ", (int)(now.tv_nsec / 1000000));
    return utc;
}
