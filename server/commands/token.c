#include "server/commands/commands.h"

#include "server/net/net.h"
#include "server/system/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* RFC 7518 asks for a key as long as the hash. */
enum { SAFE_SECRET_BYTES = 32, DEFAULT_SECONDS = 3600, MOST_SECONDS = 10 * 366 * 86400 };

int command_token(const Arguments *arguments)
{
    const char *scene = arguments->flags[FLAG_SCENE] != NULL ? arguments->flags[FLAG_SCENE] : DEFAULT_NAME;
    uint64_t seconds = DEFAULT_SECONDS;
    Problem problem = {0};
    if (!parse_name_is_valid(scene, "scene", &problem))
        usage_error(arguments, "%s", problem.message);
    if (problem.found || !flag_integer(arguments, FLAG_LIFETIME, 1, MOST_SECONDS, &seconds))
        return EXIT_USAGE;
    const char *secret = net_token();
    if (secret == NULL) {
        complain("set GESTUS_TOKEN to the server's secret, which signs the token");
        return EXIT_FAILURE;
    }
    if (strlen(secret) < SAFE_SECRET_BYTES)
        complain("whoever holds a token can guess at the secret offline; make GESTUS_TOKEN %d random bytes or more",
                 SAFE_SECRET_BYTES);

    Grant grant = {.only_watches = arguments->flags[FLAG_WATCH] != NULL,
                   .expiry = ceil(clock_unix()) + (double)seconds};
    snprintf(grant.scene, sizeof grant.scene, "%s", scene);
    Text token = {0};
    bool minted = token_mint(&token, &grant, secret) || complain("OpenSSL has no HMAC with SHA-256");
    if (minted)
        puts(token.bytes);
    text_free(&token);
    return minted ? EXIT_SUCCESS : EXIT_FAILURE;
}
