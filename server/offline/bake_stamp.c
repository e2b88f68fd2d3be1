#include "server/offline/bake_stamp.h"

#include "server/export/cues.h"
#include "server/system/system.h"
#include "server/voice/piper_folder.h"

#include <fcntl.h>
#include <inttypes.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void bake_source_visit_files(const BakeSource *source, const Offline *offline, FileVisitor visit, void *self)
{
    InputScript script = {0};
    if (source->path != NULL)
        visit(self, source->path);
    if (source->kind == SOURCE_BLOCKS && script_add_file(&script, source->path, 0, NULL, &(Problem){0}))
        offline_visit_files(offline, &script, visit, self);
    for (const char *const *extension = NAMES(".txt", ".lab", ".json", ".bml"); *extension != NULL; extension++) {
        const char *sibling =
            source->kind == SOURCE_SOUND ? bake_sibling(&script.arena, source->stem, NAMES(*extension)) : NULL;
        if (sibling != NULL)
            visit(self, sibling);
    }
    script_free(&script);
}

static EVP_MD_CTX *hash_begin(void)
{
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    if (hash == NULL || EVP_DigestInit_ex(hash, EVP_sha256(), NULL) != 1)
        abort();
    return hash;
}

static void hash_string(EVP_MD_CTX *hash, const char *string)
{
    const char *bytes = string != NULL ? string : "\xFF";
    EVP_DigestUpdate(hash, bytes, strlen(bytes) + 1);
}

static void hash_json(EVP_MD_CTX *hash, const cJSON *value)
{
    char *printed = value != NULL ? cJSON_PrintUnformatted(value) : NULL;
    hash_string(hash, printed);
    cJSON_free(printed);
}

/* By its bytes, so that a project may be moved or checked out anew. A pipe would never end. */
static void hash_file(void *hash, const char *path)
{
    hash_string(hash, path_file_name(path));
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    char piece[1 << 16];
    if (file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode))
        for (ssize_t length; (length = read(file, piece, sizeof piece)) > 0;)
            EVP_DigestUpdate(hash, piece, (size_t)length);
    if (file >= 0)
        close(file);
}

static Fingerprint hash_end(EVP_MD_CTX *hash)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    EVP_DigestFinal_ex(hash, digest, NULL);
    EVP_MD_CTX_free(hash);
    Fingerprint fingerprint;
    for (size_t i = 0; i < sizeof fingerprint.hex / 2; i++)
        snprintf(fingerprint.hex + 2 * i, 3, "%02x", digest[i]);
    return fingerprint;
}

Fingerprint bake_run_fingerprint(const BakeOptions *options, const Offline *offline)
{
    EVP_MD_CTX *hash = hash_begin();
    Arena arena = {0};
    hash_string(hash, arena_printf(&arena, "%s %s %d %d %" PRIu64 " %d %d %d", GESTUS_VERSION,
                                   options->format->extension, options->fps, options->face, offline->seed,
                                   options->strict, options->humanoid, offline->still));
    for (const cJSON *member = config_document(offline->settings->engine)->child; member != NULL;
         member = member->next) {
        if (strcmp(member->string, "characters") == 0)
            continue;
        hash_string(hash, member->string);
        hash_json(hash, member);
    }
    arena_free(&arena);
    return hash_end(hash);
}

Fingerprint bake_source_fingerprint(const Fingerprint *run, const BakeSource *source, const Offline *offline)
{
    EVP_MD_CTX *hash = hash_begin();
    Arena arena = {0};
    const char *parts[] = {run->hex,          arena_printf(&arena, "%d", source->kind),
                           source->name,      source->text,
                           source->character, source->language};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash_string(hash, parts[i]);
    const cJSON *characters = json_member(config_document(offline->settings->engine), "characters");
    const char *speaker = source->character != NULL ? source->character : DEFAULT_NAME;
    hash_json(hash, source->kind == SOURCE_BLOCKS ? characters : json_member(characters, speaker));
    /* A voice that has been downloaded since may now be the one to speak. */
    if (source->kind == SOURCE_BLOCKS || source->kind == SOURCE_TEXT)
        for (const char **voice = piper_folder_list(&arena); *voice != NULL; voice++)
            hash_string(hash, *voice);
    bake_source_visit_files(source, offline, hash_file, hash);
    arena_free(&arena);
    return hash_end(hash);
}

/* The JSON file is written last, so a file that is newer was edited, or left by a run that was stopped. */
static bool is_as_written(const char *sheet_path, const struct stat *sheet, const cJSON *name)
{
    char *path = cJSON_IsString(name) ? path_beside(sheet_path, name->valuestring) : NULL;
    struct stat file;
    bool exists = path != NULL && stat(path, &file) == 0;
    free(path);
    return exists && (file.st_mtim.tv_sec != sheet->st_mtim.tv_sec ? file.st_mtim.tv_sec < sheet->st_mtim.tv_sec
                                                                   : file.st_mtim.tv_nsec <= sheet->st_mtim.tv_nsec);
}

bool bake_stamp_matches(const char *sheet_path, const Fingerprint *fingerprint)
{
    struct stat status;
    bool exists = stat(sheet_path, &status) == 0 && S_ISREG(status.st_mode);
    cJSON *sheet = exists ? clip_sheet_read(sheet_path, &(Problem){0}) : NULL;
    const char *stamp = cJSON_GetStringValue(json_member(sheet, "fingerprint"));
    const cJSON *audio = json_member(sheet, "audio"), *character;
    bool matches = stamp != NULL && strcmp(stamp, fingerprint->hex) == 0 &&
                   (audio == NULL || is_as_written(sheet_path, &status, audio));
    cJSON_ArrayForEach(character, json_member(sheet, "characters"))
    {
        matches = matches && is_as_written(sheet_path, &status, json_member(character, "motion"));
    }
    cJSON_Delete(sheet);
    return matches;
}
