#include "server/film/film.h"

#include "server/system/system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_SCRIPT_BYTES = 64 << 20 };

static bool can_run(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

static char *find_on_path(const char *name)
{
    if (strchr(name, '/') != NULL)
        return can_run(name) ? memory_copy_string(name) : NULL;
    for (const char *folder = getenv("PATH"); folder != NULL && *folder != '\0'; folder += strspn(folder, ":")) {
        int length = (int)strcspn(folder, ":");
        Text path = {0};
        text_printf(&path, "%.*s/%s", length, folder, name);
        if (length > 0 && can_run(path.bytes))
            return path.bytes;
        text_free(&path);
        folder += length;
    }
    return NULL;
}

/* The first of the `names` is also that of its Debian package. */
static char *find_program(const char *title, const char *variable, const char *const *names)
{
    const char *chosen = getenv(variable);
    if (chosen != NULL && chosen[0] != '\0') {
        char *path = find_on_path(chosen);
        if (path == NULL)
            complain("a film needs %s, and %s is set to \"%s\", which is no program", title, variable, chosen);
        return path;
    }
    for (const char *const *name = names; *name != NULL; name++) {
        char *path = find_on_path(*name);
        if (path != NULL)
            return path;
    }
    complain("a film needs %s, which is not on PATH: install it (on Debian, the package %s), or set %s to its path",
             title, names[0], variable);
    return NULL;
}

static bool read_script(Text *script)
{
    char *folder = path_beside_program(VIEWER_FOLDER);
    Text path = {0};
    text_printf(&path, "%s/film.js", folder);
    Problem problem = {0};
    bool read = file_read(path.bytes, MOST_SCRIPT_BYTES, script, &problem) ||
                complain("a film needs the viewer's %s, which `make` builds: %s", path.bytes, problem.message);
    text_free(&path);
    free(folder);
    return read;
}

bool film_tools_find(FilmTools *tools)
{
    *tools = (FilmTools){0};
    tools->chromium =
        find_program("Chromium", "CHROMIUM", (const char *[]){"chromium", "chromium-browser", "google-chrome", NULL});
    tools->ffmpeg = find_program("FFmpeg", "FFMPEG", (const char *[]){"ffmpeg", NULL});
    return read_script(&tools->script) && tools->chromium != NULL && tools->ffmpeg != NULL;
}

void film_tools_free(FilmTools *tools)
{
    free(tools->chromium);
    free(tools->ffmpeg);
    text_free(&tools->script);
}
