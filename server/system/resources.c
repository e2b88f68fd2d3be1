#include "server/system/system.h"

#include <fcntl.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

void leaky_bucket_add(LeakyBucket *bucket, double now, double seconds)
{
    bucket->empty_at = fmax(bucket->empty_at, now) + seconds;
}

double leaky_bucket_level(const LeakyBucket *bucket, double now)
{
    return fmax(bucket->empty_at - now, 0);
}

size_t memory_resident_bytes(void)
{
    char pages[128] = "", *resident = NULL;
    int descriptor = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    ssize_t length = read(descriptor, pages, sizeof pages - 1);
    close(descriptor);
    if (length <= 0 || strtoull(pages, &resident, 10) == 0)
        return 0;
    return strtoull(resident, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

void memory_give_back(void)
{
    malloc_trim(0);
}

uint64_t random_bits(void)
{
    uint64_t bits;
    if (getentropy(&bits, sizeof bits) != 0)
        abort();
    return bits;
}
