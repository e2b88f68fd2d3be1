#include "server/export/export.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

void url_put_escaped(Text *out, const char *string)
{
    for (; *string != '\0'; string++) {
        if (isalnum((unsigned char)*string) || strchr("-._~", *string) != NULL)
            text_append(out, string, 1);
        else
            text_printf(out, "%%%02X", (unsigned char)*string);
    }
}

/* The epoch finds the sound. The scene is for a load balancer, which hashes on it. */
void speech_url(Text *out, const char *scene, const char *epoch, uint64_t audio)
{
    text_printf(out, "/speech/%s/%" PRIu64 ".wav?scene=", epoch, audio);
    url_put_escaped(out, scene);
}
