/* Posts inputs, and reads each answer as a stream of lines. */
#include "server/commands/client.h"

#include "server/export/export.h"
#include "server/net/net.h"
#include "server/system/system.h"

#include <curl/curl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LINE_BYTES = 256 << 20, STATUS_OK = 200 };

/* An answer waits for the voice, and for the lines ahead of it. */
enum { SECONDS_TO_CONNECT = 10, SECONDS_TO_ANSWER = 600 };

typedef struct {
    const RawInput *input;
    const char *url;
    CURL *curl;
    struct curl_slist *headers;
    long status;
    bool has_messages; /* or else the body is an error, in plain text */
    bool closed;
    Problem failure; /* if no proper answer came */
    Text received;
    char error[CURL_ERROR_SIZE];
} Exchange;

/* The path of a server behind a proxy needs no trailing slash. */
static Text base_url(const char *url)
{
    Text base = {0};
    size_t length = strlen(url);
    text_put(&base, strstr(url, "://") == NULL ? "http://" : "");
    text_append(&base, url, length - (length > 0 && url[length - 1] == '/'));
    return base;
}

static bool url_is_valid(const char *url, Problem *problem)
{
    Text base = base_url(url);
    CURLU *parsed = curl_url();
    bool valid = (string_starts_with(base.bytes, "http://") || string_starts_with(base.bytes, "https://")) &&
                 strpbrk(url, "?#@ \r\n") == NULL && strstr(base.bytes, ":///") == NULL &&
                 curl_url_set(parsed, CURLUPART_URL, base.bytes, 0) == CURLUE_OK;
    curl_url_cleanup(parsed);
    text_free(&base);
    return valid || problem_set(problem, 0, "\"%s\" is not a URL such as http://127.0.0.1:7480", url);
}

bool read_destination(const Arguments *arguments, const char *route, const char *content_type, Destination *destination)
{
    const char *const *flags = arguments->flags;
    *destination = (Destination){
        .url = flags[FLAG_URL] != NULL ? flags[FLAG_URL] : "http://127.0.0.1:7480",
        .route = route,
        .content_type = content_type,
        .scene = flags[FLAG_SCENE],
        .character = flags[FLAG_CHARACTER],
        .wait = flags[FLAG_WAIT] != NULL,
    };
    Problem problem = {0};
    url_is_valid(destination->url, &problem);
    if (destination->scene != NULL)
        parse_name_is_valid(destination->scene, "scene", &problem);
    if (destination->character != NULL)
        parse_name_is_valid(destination->character, "character", &problem);
    return !problem.found || usage_error(arguments, "%s", problem.message);
}

static size_t receive_header(char *line, size_t size, size_t length, void *context)
{
    Exchange *exchange = context;
    long status = 0;
    const char *type = NULL;
    curl_easy_getinfo(exchange->curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(exchange->curl, CURLINFO_CONTENT_TYPE, &type);
    if ((line[0] == '\r' || line[0] == '\n') && status >= STATUS_OK) {
        exchange->status = status;
        exchange->has_messages = type != NULL && strstr(type, "ndjson") != NULL;
    }
    return size * length;
}

static size_t receive(char *bytes, size_t size, size_t length, void *context)
{
    Exchange *exchange = context;
    Text *received = &exchange->received;
    text_append(received, bytes, length);
    if (exchange->has_messages && memchr(bytes, '\n', length) != NULL) {
        size_t whole = (size_t)((char *)memrchr(received->bytes, '\n', received->length) + 1 - received->bytes);
        fwrite(received->bytes, 1, whole, stdout);
        fflush(stdout);
        received->length -= whole;
        memmove(received->bytes, received->bytes + whole, received->length + 1);
    }
    return received->length > MOST_LINE_BYTES ? 0 : size * length;
}

static void end_exchange(Exchange *exchange, CURLcode result)
{
    Problem *failure = &exchange->failure;
    const char *text = text_string(&exchange->received);
    exchange->closed = true;
    if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE)
        problem_set(failure, 0, "the certificate of %s is refused: %s; SSL_CERT_FILE can name a file of those to trust",
                    exchange->url, exchange->error);
    else if (exchange->status == 0)
        problem_set(failure, 0, "no answer from %s; is `gestus serve` running there?", exchange->url);
    else if (!exchange->has_messages)
        problem_set(failure, 0, "%s answered %ld: %.*s", exchange->url, exchange->status, (int)strcspn(text, "\r\n"),
                    text);
    else if (result != CURLE_OK)
        problem_set(failure, 0, "%s hung up before the end of its answer", exchange->url);
}

static void put_argument(Text *path, const char *name, const char *value)
{
    if (value == NULL)
        return;
    text_printf(path, "&%s=", name);
    url_put_escaped(path, value);
}

static void add_header(Exchange *exchange, const char *start, const char *value)
{
    Text header = {0};
    text_printf(&header, "%s%s", start, value);
    exchange->headers = curl_slist_append(exchange->headers, header.bytes);
    text_free(&header);
}

static bool begin_exchange(CURLM *transfers, const Destination *destination, Exchange *exchange)
{
    CURL *curl = exchange->curl = curl_easy_init();
    Text url = base_url(destination->url);
    text_printf(&url, "%s?wait=%d", destination->route, destination->wait);
    put_argument(&url, "scene", destination->scene);
    put_argument(&url, "character", destination->character);
    add_header(exchange, "Accept: ", "application/x-ndjson");
    add_header(exchange, "Content-Type: ", destination->content_type);
    add_header(exchange, "Expect:", "");
    if (net_token() != NULL)
        add_header(exchange, "Authorization: Bearer ", net_token());
    curl_easy_setopt(curl, CURLOPT_URL, url.bytes);
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, exchange->headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, exchange->input->bytes);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)exchange->input->length);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)SECONDS_TO_CONNECT);
    /* The server would take "localhost" as IPv4, and a proxy of the environment is for the world outside. */
    if (strstr(url.bytes, "://[") == NULL)
        curl_easy_setopt(curl, CURLOPT_IPRESOLVE, (long)CURL_IPRESOLVE_V4);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (getenv("SSL_CERT_FILE") != NULL)
        curl_easy_setopt(curl, CURLOPT_CAINFO, getenv("SSL_CERT_FILE"));
    if (getenv("SSL_CERT_DIR") != NULL)
        curl_easy_setopt(curl, CURLOPT_CAPATH, getenv("SSL_CERT_DIR"));
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, receive_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, exchange);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(curl, CURLOPT_PRIVATE, exchange);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, exchange->error);
    text_free(&url);
    return curl_multi_add_handle(transfers, curl) == CURLM_OK;
}

/* Until the whole answer has come, or with `only_its_start` its status. Earlier answers are read meanwhile. */
static void await_answer(CURLM *transfers, Exchange *exchange, bool only_its_start)
{
    double deadline = clock_now() + SECONDS_TO_ANSWER;
    while (!exchange->closed && !(only_its_start && exchange->status != 0)) {
        int count;
        if (curl_multi_poll(transfers, NULL, 0, 1000, NULL) != CURLM_OK ||
            curl_multi_perform(transfers, &count) != CURLM_OK || (exchange->status == 0 && clock_now() > deadline))
            end_exchange(exchange, CURLE_OPERATION_TIMEDOUT);
        for (const CURLMsg *done; (done = curl_multi_info_read(transfers, &count)) != NULL;) {
            Exchange *ended;
            curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, (char **)&ended);
            end_exchange(ended, done->data.result);
            curl_multi_remove_handle(transfers, ended->curl);
            curl_easy_cleanup(ended->curl);
            ended->curl = NULL;
        }
    }
}

/* Returns whether the entry was played, having said why if it was not. */
static bool report(const Exchange *exchange, const ScriptEntry *entry)
{
    if (exchange->failure.found)
        return complain("%s", exchange->failure.message);
    if (exchange->status == STATUS_OK)
        return true;
    return entry->line > 0 ? complain("the server refused line %d of %s", entry->line, entry->file)
                           : complain("the server refused %s", entry->file);
}

int send_entries(const Destination *destination, const InputScript *script)
{
    signal(SIGPIPE, SIG_IGN);
    size_t count = script->entries.count;
    CURLM *transfers = curl_multi_init();
    Exchange *exchanges = memory_zeroed(count, sizeof *exchanges);
    size_t begun = 0;
    while (begun < count && (begun == 0 || exchanges[begun - 1].status != 0)) {
        Exchange *exchange = &exchanges[begun];
        *exchange = (Exchange){.input = &script->entries.items[begun++].input, .url = destination->url};
        if (!begin_exchange(transfers, destination, exchange))
            end_exchange(exchange, CURLE_FAILED_INIT);
        await_answer(transfers, exchange, destination->wait);
    }
    bool played = true;
    for (size_t i = 0; i < begun; i++) {
        await_answer(transfers, &exchanges[i], false);
        played &= report(&exchanges[i], &script->entries.items[i]);
        curl_multi_remove_handle(transfers, exchanges[i].curl);
        curl_easy_cleanup(exchanges[i].curl);
        curl_slist_free_all(exchanges[i].headers);
        text_free(&exchanges[i].received);
    }
    curl_multi_cleanup(transfers);
    free(exchanges);
    return played ? EXIT_SUCCESS : EXIT_FAILURE;
}
