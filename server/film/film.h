/* Makes an MP4 of frames and sound: a headless Chromium draws each picture, and FFmpeg encodes them. */
#ifndef GESTUS_FILM_H
#define GESTUS_FILM_H

#include "server/config/config.h"

#include <stdio.h>
#include <sys/types.h>

/* ---- The programs and the script that it needs (tools.c) ---- */

typedef struct {
    char *chromium, *ffmpeg;
    Text script; /* the viewer's film.js */
} FilmTools;

/* False once it has named all that is missing. Free them either way. */
bool film_tools_find(FilmTools *tools);
void film_tools_free(FilmTools *tools);

/* ---- Running those programs (child.c) ---- */

typedef struct {
    const char *name;
    pid_t process; /* 0 if it is not running */
    int log;       /* its stdout and stderr */
} Child;

/* From here on, Ctrl-C, SIGTERM and SIGHUP only make the waits below fail, so that there is time to clear up. */
void child_catch_signals(void);

/* False, with the problem set, once one of them has come. */
bool child_may_go_on(Problem *problem);

/* `pipes` become its descriptors 3 and up, and are closed here. */
bool child_start(Child *child, const char *const *arguments, const int *pipes, int pipe_count, Problem *problem);

/* These take our ends of its pipes, which must not block. They fail if it has gone, or is silent for minutes. */
bool child_write(const Child *child, int pipe, const char *bytes, size_t length, Problem *problem);
bool child_read(const Child *child, int pipe, Text *out, Problem *problem);

/* Waits that long for it to exit with status 0, and then ends it and its own children. */
bool child_end(Child *child, double seconds, Problem *problem);

/* ---- A blank page, driven by the DevTools protocol over a pipe (browser.c) ---- */

/* Zeroed is closed. */
typedef struct {
    Child child;
    int to, from;
    int last_call;
    char *session;
    Text unread;
} Browser;

/* `profile` is a new folder for it to use. Close it either way. */
bool browser_open(Browser *browser, const char *program, const char *profile, Problem *problem);

/* Runs JavaScript and awaits it. If it gives a string, that is appended to `result`, which may be NULL. */
bool browser_evaluate(Browser *browser, const char *script, Text *result, Problem *problem);
void browser_close(Browser *browser);

/* ---- Encoding (encode.c) ---- */

typedef struct {
    const FilmTools *tools;
    const Settings *settings;
    AvatarFile *avatar; /* one that the settings lack, or NULL */
    const char *folder; /* for scratch files */
    FILE *messages;     /* JSON lines at `fps` */
    const char *sound;  /* a WAV file from the scene's start to the film's end */
    const char *out;
    const char *look; /* JSON for the script's FilmRenderer */
    int fps;
    int64_t first_frame, frame_count; /* the first is counted on the scene's clock */
} FilmJob;

/* Follows each tick's lines with the time of the next frame, since an arrival or a leaving has no time of its own. */
void film_mark_tick(FILE *messages, int64_t tick, int fps);

bool film_encode(const FilmJob *job, Problem *problem);

#endif
