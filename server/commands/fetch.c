#include "server/commands/fetch.h"

#include "server/system/system.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_TEXT_BYTES = 16 << 20, MOST_FILE_BYTES = 1 << 30, STALL_SECONDS = 120, CONNECT_SECONDS = 15 };

/* Smaller files come too soon to show progress. */
enum { LARGE_BYTES = 1 << 20 };

typedef struct {
    Text *body;
    size_t most_bytes;
    const char *name;
    int shown; /* per cent, or -1 */
} Transfer;

static size_t take_bytes(char *bytes, size_t size, size_t count, void *context)
{
    Transfer *transfer = context;
    if (transfer->body->length + size * count > transfer->most_bytes)
        return 0;
    text_append(transfer->body, bytes, size * count);
    return size * count;
}

/* A log gets a line for each quarter. */
static int show_progress(void *context, curl_off_t total, curl_off_t got, curl_off_t to_send, curl_off_t sent)
{
    (void)to_send, (void)sent;
    Transfer *transfer = context;
    bool is_terminal = isatty(STDERR_FILENO);
    int step = is_terminal ? 1 : 25, percent = total >= LARGE_BYTES ? (int)(100 * got / total) / step * step : -1;
    if (percent > transfer->shown) {
        fprintf(stderr, "%s: %d%% of %.0f MB%c", transfer->name, percent, (double)total / 1e6,
                is_terminal && percent < 100 ? '\r' : '\n');
        transfer->shown = percent;
    }
    return 0;
}

static bool fetch(const char *url, Text *body, size_t most_bytes, Problem *problem)
{
    CURL *curl = curl_easy_init();
    if (curl == NULL)
        return problem_set(problem, 0, "libcurl cannot start");
    char error[CURL_ERROR_SIZE] = "";
    Transfer transfer = {body, most_bytes, path_file_name(url), -1};
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "gestus/" GESTUS_VERSION);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, show_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
    CURLcode result = curl_easy_perform(curl);
    curl_easy_cleanup(curl);
    if (result == CURLE_WRITE_ERROR)
        return problem_set(problem, 0, "%s is over the limit of %zu MiB", url, most_bytes >> 20);
    return result == CURLE_OK ||
           problem_set(problem, 0, "cannot get %s: %s", url, error[0] != '\0' ? error : curl_easy_strerror(result));
}

bool fetch_text(const char *url, Text *text, Problem *problem)
{
    return fetch(url, text, MOST_TEXT_BYTES, problem);
}

static bool has_digest(const Text *file, const char *algorithm, const char *digest)
{
    unsigned char found[EVP_MAX_MD_SIZE];
    size_t size = 0;
    long wanted_size = 0;
    unsigned char *wanted = OPENSSL_hexstr2buf(digest, &wanted_size);
    bool equal = wanted != NULL && EVP_Q_digest(NULL, algorithm, NULL, file->bytes, file->length, found, &size) &&
                 size == (size_t)wanted_size && memcmp(found, wanted, size) == 0;
    OPENSSL_free(wanted);
    return equal;
}

bool file_has_digest(const char *path, const char *algorithm, const char *digest)
{
    Text file = {0};
    bool equal = file_read(path, MOST_FILE_BYTES, &file, &(Problem){0}) && has_digest(&file, algorithm, digest);
    text_free(&file);
    return equal;
}

/* Readable by all, since a service runs as another user. */
static bool save(const Text *body, const char *path, Problem *problem)
{
    Text partial = {0};
    text_printf(&partial, "%s.XXXXXX", path);
    int descriptor = mkostemp(partial.bytes, O_CLOEXEC);
    FILE *file = descriptor >= 0 && fchmod(descriptor, 0644) == 0 ? fdopen(descriptor, "wb") : NULL;
    if (file != NULL)
        fwrite(body->bytes, 1, body->length, file);
    if (file == NULL || !file_close_written(file) || rename(partial.bytes, path) != 0) {
        problem_set(problem, 0, "cannot write %s: %s", path, strerror(errno));
        unlink(partial.bytes);
    }
    text_free(&partial);
    return !problem->found;
}

bool fetch_file(const char *url, const char *path, const char *algorithm, const char *digest, Problem *problem)
{
    Text body = {0};
    bool saved = fetch(url, &body, MOST_FILE_BYTES, problem) &&
                 (has_digest(&body, algorithm, digest) ||
                  problem_set(problem, 0, "%s has the wrong %s checksum, so it is not kept", url, algorithm)) &&
                 save(&body, path, problem);
    text_free(&body);
    return saved;
}
