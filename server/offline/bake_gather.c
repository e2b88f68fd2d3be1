#include "server/offline/bake_clip.h"

bool bake_gather(const BakeOptions *options, const Settings *settings, const BakeSource *sources, size_t count)
{
    (void)options, (void)settings, (void)sources, (void)count;
    return true;
}
