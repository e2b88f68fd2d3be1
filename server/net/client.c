/* Posts inputs, and reads each answer as a stream of lines. */
#include "server/net/net.h"

#include "server/export/export.h"
#include "server/system/system.h"

#include <libwebsockets.h>
#include <openssl/x509.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 16 << 10, MOST_LINE_BYTES = 256 << 20 };

/* An answer waits for the voice, and for the lines ahead of it. */
enum { SECONDS_TO_CONNECT = 10, SECONDS_TO_ANSWER = 600 };

typedef struct {
    bool secure;
    char authority[300], host[300];
    int port;
    const char *path; /* of a server behind a proxy; no trailing slash is needed */
} Url;

typedef struct {
    Post *post;
    const char *url;
    struct lws *connected; /* once it is, until it is closed */
    size_t sent;
    int status;
    bool has_messages; /* or else the body is an error, in plain text */
    bool complete, closed;
    Text received;
} Exchange;

static bool parse_url(const char *text, Url *url)
{
    const char *separator = strstr(text, "://"), *at = separator != NULL ? separator + 3 : text;
    *url = (Url){.secure = strncmp(text, "https://", 8) == 0};
    size_t length = strcspn(at, "/");
    if ((separator != NULL && !url->secure && strncmp(text, "http://", 7) != 0) || length >= sizeof url->authority ||
        strpbrk(at, "?#@ \r\n") != NULL)
        return false;
    memcpy(url->authority, at, length);
    url->path = at + length;

    bool bracketed = at[0] == '[';
    size_t host_length = strcspn(url->authority + bracketed, bracketed ? "]" : ":");
    memcpy(url->host, url->authority + bracketed, host_length);
    char *rest = url->authority + bracketed + host_length;
    if (bracketed && *rest++ != ']')
        return false;
    long port = *rest == ':' ? strtol(rest + 1, &rest, 10) : url->secure ? 443 : 80;
    url->port = (int)port;
    return host_length > 0 && *rest == '\0' && port > 0 && port <= UINT16_MAX;
}

bool net_url_is_valid(const char *url, Problem *problem)
{
    Url parsed;
    return parse_url(url, &parsed) || problem_set(problem, 0, "\"%s\" is not a URL such as http://127.0.0.1:7480", url);
}

static bool add_header(struct lws *wsi, const char *name, const char *value, unsigned char **at, unsigned char *end)
{
    return lws_add_http_header_by_name(wsi, (const unsigned char *)name, (const unsigned char *)value,
                                       (int)strlen(value), at, end) == 0;
}

static int add_headers(struct lws *wsi, const Exchange *exchange, unsigned char **at, size_t room)
{
    unsigned char *end = *at + room;
    Arena arena = {0};
    bool added = add_header(wsi, "Accept:", "application/x-ndjson", at, end) &&
                 add_header(wsi, "Content-Type:", exchange->post->content_type, at, end) &&
                 add_header(wsi, "Content-Length:", arena_printf(&arena, "%zu", exchange->post->length), at, end) &&
                 (net_token() == NULL ||
                  add_header(wsi, "Authorization:", arena_printf(&arena, "Bearer %s", net_token()), at, end));
    arena_free(&arena);
    if (exchange->post->length > 0) {
        lws_client_http_body_pending(wsi, 1);
        lws_callback_on_writable(wsi);
    }
    return added ? 0 : -1;
}

static int send_piece(struct lws *wsi, Exchange *exchange)
{
    size_t left = exchange->post->length - exchange->sent, length = left < PIECE_BYTES ? left : PIECE_BYTES;
    if (lws_partial_buffered(wsi)) {
        lws_callback_on_writable(wsi);
        return 0;
    }
    if (length == 0) {
        lws_client_http_body_pending(wsi, 0);
        return 0;
    }
    unsigned char piece[LWS_PRE + PIECE_BYTES];
    memcpy(piece + LWS_PRE, exchange->post->bytes + exchange->sent, length);
    exchange->sent += length;
    lws_callback_on_writable(wsi);
    return lws_write(wsi, piece + LWS_PRE, length, LWS_WRITE_HTTP) < 0 ? -1 : 0;
}

static void read_status(struct lws *wsi, Exchange *exchange)
{
    char type[128] = "";
    lws_hdr_copy(wsi, type, sizeof type, WSI_TOKEN_HTTP_CONTENT_TYPE);
    exchange->status = (int)lws_http_client_http_response(wsi);
    exchange->has_messages = strstr(type, "ndjson") != NULL;
    exchange->post->refused = exchange->status != HTTP_STATUS_OK;
}

static int receive(Exchange *exchange, const char *bytes, size_t length)
{
    Text *received = &exchange->received;
    text_append(received, bytes, length);
    if (exchange->has_messages && memchr(bytes, '\n', length) != NULL) {
        size_t whole = (size_t)((char *)memrchr(received->bytes, '\n', received->length) + 1 - received->bytes);
        fwrite(received->bytes, 1, whole, stdout);
        fflush(stdout);
        received->length -= whole;
        memmove(received->bytes, received->bytes + whole, received->length + 1);
    }
    return received->length > MOST_LINE_BYTES ? -1 : 0;
}

static int read_more(struct lws *wsi)
{
    char buffer[LWS_PRE + PIECE_BYTES], *at = buffer + LWS_PRE;
    int length = PIECE_BYTES;
    return lws_http_client_read(wsi, &at, &length) < 0 ? -1 : 0;
}

static void end_exchange(Exchange *exchange)
{
    Problem *failure = &exchange->post->failure;
    const char *text = text_string(&exchange->received);
    exchange->closed = true;
    if (exchange->status == 0)
        problem_set(failure, 0, "no answer from %s; is `gestus serve` running there?", exchange->url);
    else if (!exchange->has_messages)
        problem_set(failure, 0, "%s answered %d: %.*s", exchange->url, exchange->status, (int)strcspn(text, "\r\n"),
                    text);
    else if (!exchange->complete)
        problem_set(failure, 0, "%s hung up before the end of its answer", exchange->url);
}

/* libwebsockets would only say that the connection failed. */
static int judge_certificate(Exchange *exchange, X509_STORE_CTX *check, bool is_trusted)
{
    if (is_trusted)
        return 0;
    problem_set(&exchange->post->failure, 0,
                "the certificate of %s is refused: %s; SSL_CERT_FILE can name a file of those to trust", exchange->url,
                X509_verify_cert_error_string(X509_STORE_CTX_get_error(check)));
    return 1;
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t length)
{
    if (reason == LWS_CALLBACK_OPENSSL_PERFORM_SERVER_CERT_VERIFICATION)
        return judge_certificate(lws_wsi_user(wsi), user, length != 0);
    Exchange *exchange = user;
    if (exchange == NULL)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        exchange->connected = wsi;
        return add_headers(wsi, exchange, in, length);
    case LWS_CALLBACK_CLIENT_HTTP_WRITEABLE:
        return send_piece(wsi, exchange);
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        read_status(wsi, exchange);
        lws_set_timeout(wsi, NO_PENDING_TIMEOUT, 0);
        return 0;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
        return read_more(wsi);
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        return receive(exchange, in, length);
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
        exchange->complete = true;
        end_exchange(exchange);
        return 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
    case LWS_CALLBACK_WSI_DESTROY:
        end_exchange(exchange);
        return 0;
    default:
        return 0;
    }
}

static void put_argument(Text *path, const char *name, const char *value)
{
    if (value == NULL)
        return;
    text_printf(path, "&%s=", name);
    url_put_escaped(path, value);
}

static void begin_exchange(struct lws_context *context, const Destination *destination, const Url *url,
                           Exchange *exchange)
{
    Text path = {0};
    size_t prefix = strlen(url->path);
    text_append(&path, url->path, prefix - (prefix > 0 && url->path[prefix - 1] == '/'));
    text_printf(&path, "%s?wait=%d", destination->route, destination->wait);
    put_argument(&path, "scene", destination->scene);
    put_argument(&path, "character", destination->character);
    struct lws_client_connect_info info = {
        .context = context,
        .address = url->host,
        .port = url->port,
        .ssl_connection = (url->secure ? LCCSCF_USE_SSL : 0) | LCCSCF_HTTP_NO_FOLLOW_REDIRECT,
        .path = path.bytes,
        .host = url->authority,
        .method = "POST",
        .protocol = "client",
        .alpn = "http/1.1",
        .userdata = exchange,
    };
    if (lws_client_connect_via_info(&info) == NULL)
        end_exchange(exchange);
    text_free(&path);
}

static struct lws_context *create_context(const Url *url)
{
    static const struct lws_protocols PROTOCOLS[] = {{.name = "client", .callback = on_event}, {0}};
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = PROTOCOLS,
        .options = url->secure ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
        .timeout_secs = SECONDS_TO_CONNECT,
        .fd_limit_per_thread = 1024,
        .gid = -1,
        .uid = -1,
    };
    /* The server would take "localhost" as IPv4, and a proxy of the environment is for the world outside. */
    if (strchr(url->host, ':') == NULL)
        info.options |= LWS_SERVER_OPTION_DISABLE_IPV6;
    unsetenv("http_proxy");
    lws_set_log_level(0, NULL);
    return lws_create_context(&info);
}

/* Until the whole answer has come, or with `only_its_start` its status. */
static void await_answer(struct lws_context *context, Exchange *exchange, bool only_its_start)
{
    while (!exchange->closed && !(only_its_start && exchange->status != 0)) {
        /* libwebsockets has one timeout for every scene, and sets it again at each. */
        if (exchange->connected != NULL && exchange->status == 0)
            lws_set_timeout(exchange->connected, PENDING_TIMEOUT_AWAITING_SERVER_RESPONSE, SECONDS_TO_ANSWER);
        if (lws_service(context, 0) < 0)
            return;
    }
}

void net_send(const Destination *destination, Post *posts, size_t count)
{
    Url url;
    struct lws_context *context = count > 0 && parse_url(destination->url, &url) ? create_context(&url) : NULL;
    if (context == NULL) {
        if (count > 0)
            problem_set(&posts->failure, 0, "libwebsockets does not start");
        return;
    }
    Exchange *exchanges = memory_zeroed(count, sizeof *exchanges);
    size_t begun = 0;
    while (begun < count && (begun == 0 || exchanges[begun - 1].status != 0)) {
        Exchange *exchange = &exchanges[begun];
        *exchange = (Exchange){.post = &posts[begun++], .url = destination->url};
        begin_exchange(context, destination, &url, exchange);
        await_answer(context, exchange, destination->wait);
    }
    for (size_t i = 0; i < begun; i++)
        await_answer(context, &exchanges[i], false);
    lws_context_destroy(context);
    for (size_t i = 0; i < begun; i++)
        text_free(&exchanges[i].received);
    free(exchanges);
}
