/* Shapes that the `arkit` set borrows from the other two, for an avatar that has visemes or VRM's presets. So one
 * stream serves a scene whose avatars all differ. */
#ifndef GESTUS_FACE_BORROWED_H
#define GESTUS_FACE_BORROWED_H

#include "bml/face/face.h"

enum { BORROWABLE_SHAPES = 32 };

/* The bit for a viseme or a VRM preset; 0 for any other name. */
uint32_t face_borrowable(const char *name);

/* They follow the face's own shapes, as far as MOST_SHAPES allows. */
void face_borrow(Face *face, uint32_t shapes);

/* How far the lips are parted by the jaw, 0 to 1, with speech. */
float face_mouth_opening(const Face *face);

#endif
