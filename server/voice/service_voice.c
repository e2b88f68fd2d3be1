/* An OpenAI-compatible speech service. Neither its URL nor its own messages are passed on: they may hold the key. */
#include "server/voice/sources.h"

#include "server/system/system.h"
#include "server/voice/download.h"

#include <curl/curl.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ATTEMPTS = 3, STATUS_UNAUTHORIZED = 401, STATUS_TOO_MANY_REQUESTS = 429, STATUS_SERVER_ERROR = 500 };

/* Seconds before the second attempt, if the service names none; it doubles. */
static const double FIRST_BACKOFF = 0.25;

typedef struct {
    CURLcode result;
    long status;
    curl_off_t retry_after;
    bool is_text;
    char code[48]; /* of an error, if it is a plain word */
} Outcome;

/* Sleeps, unless the answer stops being wanted. Returns whether it still is. */
static bool wait_to_retry(Download *download, double until)
{
    struct pollfd stop = {.fd = download->tools->cancel, .events = POLLIN};
    while (clock_now() < until)
        if (poll(&stop, 1, MILLISECONDS_BETWEEN_OFFERS) > 0 || download->sink->consumer->has_gone)
            return false;
    return true;
}

static size_t take_bytes(char *bytes, size_t size, size_t count, void *self)
{
    Text *file = self;
    if (file->length + size * count > MOST_SOUND_BYTES)
        return 0;
    text_append(file, bytes, size * count);
    return size * count;
}

static Text request_body(const NamedVoice *voice, const char *text, double speed)
{
    const char *const members[][2] = {{"model", voice->model},
                                      {"voice", voice->voice},
                                      {"input", text},
                                      {"response_format", voice->format},
                                      {"instructions", voice->instructions}};
    Text body = {0};
    for (size_t i = 0; i < COUNT_OF(members) && members[i][1] != NULL; i++) {
        text_printf(&body, "%s\"%s\":", i > 0 ? "," : "{", members[i][0]);
        text_json_string(&body, members[i][1]);
    }
    if (speed != 1) {
        text_put(&body, ",\"speed\":");
        text_number(&body, fmin(fmax(speed, 0.25), 4), 3);
    }
    text_put(&body, "}");
    return body;
}

static struct curl_slist *request_headers(const char *key)
{
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    headers = curl_slist_append(headers, "Expect:");
    if (key == NULL)
        return headers;
    Text authorization = {0};
    text_printf(&authorization, "Authorization: Bearer %s", key);
    headers = curl_slist_append(headers, authorization.bytes);
    text_free(&authorization);
    return headers;
}

/* A proxy that the environment names could not reach a service on this machine. */
static void bypass_proxy_if_local(CURL *curl, const char *url)
{
    const char *host = strstr(url, "://") + 3;
    if (strncmp(host, "localhost", 9) == 0 || strncmp(host, "127.0.0.1", 9) == 0 || strncmp(host, "[::1]", 5) == 0)
        curl_easy_setopt(curl, CURLOPT_NOPROXY, "localhost,127.0.0.1,::1");
}

static void read_error_code(const Text *body, const char *key, Outcome *outcome)
{
    cJSON *answer = json_parse(text_string(body), body->length < 65536 ? body->length : 0, &(Problem){0});
    const cJSON *error = cJSON_GetObjectItemCaseSensitive(answer, "error");
    const char *code = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(error, "code"));
    if (code == NULL)
        code = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(error, "type"));
    if (code != NULL && code[strspn(code, "abcdefghijklmnopqrstuvwxyz_")] == '\0' &&
        (key == NULL || strstr(code, key) == NULL))
        snprintf(outcome->code, sizeof outcome->code, "%s", code);
    cJSON_Delete(answer);
}

static void read_headers(CURL *curl, Outcome *outcome)
{
    const char *type = NULL;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &outcome->status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &outcome->retry_after);
    curl_easy_getinfo(curl, CURLINFO_CONTENT_TYPE, &type);
    outcome->is_text = type != NULL && (strncmp(type, "text/", 5) == 0 || strstr(type, "json") != NULL);
}

static Outcome attempt(CURL *curl, const char *key, double deadline, Download *download, Text *file)
{
    Outcome outcome = {.result = CURLE_ABORTED_BY_CALLBACK};
    text_clear(file);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)fmax((deadline - clock_now()) * 1000, 1));
    CURLM *multi = curl_multi_init();
    curl_multi_add_handle(multi, curl);
    struct curl_waitfd stop = {.fd = download->tools->cancel, .events = CURL_WAIT_POLLIN};
    for (int running = 0; stop.revents == 0 && curl_multi_perform(multi, &running) == CURLM_OK && running > 0;) {
        read_headers(curl, &outcome);
        if (!download_offer(download, outcome.status / 100 == 2 && !outcome.is_text ? file : &(Text){0}))
            break;
        curl_multi_poll(multi, &stop, stop.fd >= 0, MILLISECONDS_BETWEEN_OFFERS, NULL);
    }
    const CURLMsg *done = curl_multi_info_read(multi, &(int){0});
    outcome.result = done != NULL ? done->data.result : outcome.result;
    read_headers(curl, &outcome);
    curl_multi_remove_handle(multi, curl);
    curl_multi_cleanup(multi);
    if (outcome.status / 100 != 2)
        read_error_code(file, key, &outcome);
    return outcome;
}

static bool is_worth_retrying(const Outcome *outcome)
{
    return outcome->result == CURLE_OK && strcmp(outcome->code, "insufficient_quota") != 0 &&
           (outcome->status == STATUS_TOO_MANY_REQUESTS || outcome->status >= STATUS_SERVER_ERROR);
}

static bool check_outcome(const Outcome *outcome, const NamedVoice *voice, Problem *problem)
{
    if (outcome->result == CURLE_OPERATION_TIMEDOUT)
        return problem_set(problem, 0, "the service took too long");
    if (outcome->result == CURLE_WRITE_ERROR || outcome->result == CURLE_FILESIZE_EXCEEDED)
        return problem_set(problem, 0, "the service's answer is over %d MiB", MOST_SOUND_BYTES >> 20);
    if (outcome->result != CURLE_OK)
        return problem_set(problem, 0, "the service gave no whole answer: %s", curl_easy_strerror(outcome->result));
    if (outcome->status == STATUS_UNAUTHORIZED && voice->key_variable != NULL)
        return problem_set(problem, 0, "the service answered 401: it refuses the key");
    if (outcome->status == STATUS_UNAUTHORIZED)
        return problem_set(problem, 0, "the service answered 401: it wants a key, and the voice has no keyVariable");
    if (outcome->status / 100 != 2)
        return problem_set(problem, 0, "the service answered %ld%s%s", outcome->status,
                           outcome->code[0] != '\0' ? ": " : "", outcome->code);
    return !outcome->is_text || problem_set(problem, 0, "the service answered with text, not sound");
}

/* Redirects are not followed, so the key goes to the configured URL alone. */
static bool ask(Download *download, const VoiceRequest *request, Text *file, Problem *problem)
{
    const NamedVoice *voice = download->voice;
    double deadline = clock_now() + download_timeout(download);
    const char *key = voice->key_variable != NULL ? getenv(voice->key_variable) : NULL;
    if (voice->key_variable != NULL && (key == NULL || key[0] == '\0' || strpbrk(key, "\r\n") != NULL))
        return problem_set(problem, 0, "the variable that its keyVariable names is not set to one line");
    CURL *curl = curl_easy_init();
    if (curl == NULL)
        return problem_set(problem, 0, "libcurl cannot start");
    Text body = request_body(voice, request->text, voice->speed * request->rate);
    struct curl_slist *headers = request_headers(key);
    curl_easy_setopt(curl, CURLOPT_URL, voice->url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "gestus/" GESTUS_VERSION);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.bytes);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXFILESIZE, (long)MOST_SOUND_BYTES);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, file);
    bypass_proxy_if_local(curl, voice->url);

    Outcome outcome = attempt(curl, key, deadline, download, file);
    for (int made = 1; made < MOST_ATTEMPTS && is_worth_retrying(&outcome); made++) {
        double wait = outcome.retry_after > 0 ? (double)outcome.retry_after : FIRST_BACKOFF * made;
        if (clock_now() + wait >= deadline || !wait_to_retry(download, clock_now() + wait))
            break;
        outcome = attempt(curl, key, deadline, download, file);
    }
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    text_free(&body);
    return check_outcome(&outcome, voice, problem);
}

static bool choose(VoiceRequest *request, const JobTools *tools, Arena *arena, Text *warning)
{
    (void)arena, (void)warning;
    const NamedVoice *voice = voices_find(tools->voices, request->voice);
    return voice != NULL && voice->arguments == NULL && request->text[0] != '\0';
}

static const Utterance *speak(const VoiceRequest *request, const JobTools *tools, VoiceSink *sink, Problem *problem)
{
    Download download = {.voice = voices_find(tools->voices, request->voice), .tools = tools, .sink = sink};
    Text file = {0};
    ask(&download, request, &file, problem);
    const Utterance *sound = download_finish(&download, &file, problem);
    text_free(&file);
    return sound;
}

const VoiceKind SERVICE_VOICE = {
    .choose = choose,
    .speak = speak,
};
