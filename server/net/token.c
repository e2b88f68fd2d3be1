/* Signed tokens: JSON Web Tokens (RFC 7519) under HS256, whose key is the server's secret. */
#include "server/net/net.h"

#include "bml/base/base64.h"

#include <math.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <stdlib.h>
#include <string.h>

static const char HEADER[] = "{\"alg\":\"HS256\",\"typ\":\"JWT\"}";
static const char *const SCOPES[] = {"drive", "watch", NULL};

/* The minter's clock may be ahead of ours, and some libraries set "nbf" to its present. */
static const double SECONDS_OF_SKEW = 60;

const char *net_token(void)
{
    const char *token = getenv("GESTUS_TOKEN");
    return token != NULL && token[0] != '\0' ? token : NULL;
}

/* NULL unless it is a JSON object. */
static cJSON *decode_part(const char *part, size_t length)
{
    Arena arena = {0};
    const char *digits = arena_substring(&arena, part, length);
    char *bytes = arena_alloc(&arena, base64_most_bytes(digits), 1);
    cJSON *value = base64_decode(digits, bytes, &length) ? json_parse(bytes, length, &(Problem){0}) : NULL;
    arena_free(&arena);
    if (cJSON_IsObject(value))
        return value;
    cJSON_Delete(value);
    return NULL;
}

static bool put_signature(Text *out, const char *secret, const char *signed_part, size_t length)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned digest_length = 0;
    if (HMAC(EVP_sha256(), secret, (int)strlen(secret), (const unsigned char *)signed_part, length, digest,
             &digest_length) == NULL)
        return false;
    base64_encode_for_url(out, digest, digest_length);
    return true;
}

bool token_mint(Text *token, const Grant *grant, const char *secret)
{
    Text claims = {0};
    text_put(&claims, "{\"scene\":");
    text_json_string(&claims, grant->scene);
    text_printf(&claims, ",\"scope\":\"%s\",\"exp\":%.0f}", SCOPES[grant->only_watches], grant->expiry);
    base64_encode_for_url(token, HEADER, strlen(HEADER));
    text_put(token, ".");
    base64_encode_for_url(token, claims.bytes, claims.length);
    text_put(token, ".");
    text_free(&claims);
    return put_signature(token, secret, token->bytes, token->length - 1);
}

static bool equals_in_constant_time(const char *offered, const char *wanted)
{
    return strlen(offered) == strlen(wanted) && CRYPTO_memcmp(offered, wanted, strlen(wanted)) == 0;
}

static bool is_signed(const char *token, const char *signature, const char *secret)
{
    Text wanted = {0};
    bool matches = put_signature(&wanted, secret, token, (size_t)(signature - 1 - token)) &&
                   equals_in_constant_time(signature, wanted.bytes);
    text_free(&wanted);
    return matches;
}

static bool names_hs256(const char *part, size_t length)
{
    cJSON *header = decode_part(part, length);
    const char *algorithm = cJSON_GetStringValue(json_member(header, "alg"));
    bool does = algorithm != NULL && strcmp(algorithm, "HS256") == 0 && !cJSON_HasObjectItem(header, "crit");
    cJSON_Delete(header);
    return does;
}

/* All three claims are required, so that a misspelt one cannot widen a token. */
static bool read_claims(const cJSON *claims, double now, Grant *grant, Problem *problem)
{
    Problem wrong = {0};
    JsonAt root = json_root(claims, &wrong);
    const char *scene = "";
    int scope = 0;
    double not_before = 0;
    if (json_require(&root, "scene") && json_string(&root, "scene", &scene))
        parse_name_is_valid(scene, "scene", &wrong);
    json_require(&root, "scope");
    json_choice(&root, "scope", SCOPES, &scope);
    json_require(&root, "exp");
    /* The bound catches milliseconds, which would mean a token that lasts for ever. */
    json_double(&root, "exp", 0, 1e11, &grant->expiry);
    json_double(&root, "nbf", 0, 1e11, &not_before);
    if (wrong.found)
        return problem_set(problem, 0, "the token's claims are wrong: %s", wrong.message);
    snprintf(grant->scene, sizeof grant->scene, "%s", scene);
    grant->only_watches = scope == 1;
    if (now + SECONDS_OF_SKEW < not_before)
        return problem_set(problem, 0, "the token is not valid yet");
    return now < grant->expiry || problem_set(problem, 0, "the token has expired");
}

bool token_read(const char *token, const char *secret, double now, Grant *grant, Problem *problem)
{
    if (equals_in_constant_time(token, secret)) {
        *grant = FULL_GRANT;
        return true;
    }
    const char *first_dot = strchr(token, '.'), *last_dot = strrchr(token, '.');
    if (first_dot == last_dot || !is_signed(token, last_dot + 1, secret) ||
        !names_hs256(token, (size_t)(first_dot - token)))
        return problem_set(problem, 0, "the token is neither this server's secret nor signed with it under HS256");
    cJSON *claims = decode_part(first_dot + 1, (size_t)(last_dot - first_dot - 1));
    bool valid = claims != NULL ? read_claims(claims, now, grant, problem)
                                : problem_set(problem, 0, "the token's claims are not a JSON object");
    cJSON_Delete(claims);
    return valid;
}
