/* Private to `gestus film`: the flags that say how the picture looks. */
#ifndef GESTUS_SERVER_OFFLINE_FILM_LOOK_H
#define GESTUS_SERVER_OFFLINE_FILM_LOOK_H

#include "server/cli/cli.h"

/* Zeroed is empty. */
typedef struct {
    Text json;           /* a Look, as clients/web/src/film takes it */
    Text camera_command; /* moves the target "camera" to where the flags put the camera; empty if they do not */
} FilmLook;

/* False once it has reported a usage error. Free it either way. */
bool film_look_read(FilmLook *look, const Arguments *arguments);
void film_look_free(FilmLook *look);

#endif
