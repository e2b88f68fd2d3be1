/* The files that `gestus render`, `bake` and `film` write. */
#ifndef GESTUS_EXPORT_H
#define GESTUS_EXPORT_H

#include "bml/wire/wire.h"

#include <stdio.h>

enum { MOST_FPS = 240 };

/* A scene's messages and frames as JSON lines: what a socket that watched it would get. */
typedef struct JsonLines JsonLines;

/* `served` says that the scene ran in a server, and so had audio URLs. The strings are borrowed. */
JsonLines *json_lines_begin(FILE *file, const char *scene, const char *epoch, bool served, int fps, FaceSet face);
void json_lines_add_overlays(JsonLines *lines);
void json_lines_message(JsonLines *lines, const Scene *scene, const Message *message);

/* Call after each step's messages. It leaves out frames later than `last_time`. */
void json_lines_frames(JsonLines *lines, const Scene *scene, double last_time);
void json_lines_end(JsonLines *lines);

/* Where a server offers the sound of a speech message. */
void speech_url(Text *out, const char *scene, const char *epoch, uint64_t audio);

/* Escapes all but letters, digits and -._~ */
void url_put_escaped(Text *out, const char *string);

#endif
