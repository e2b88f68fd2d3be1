/* Asks for a face's memory ahead of its use. Each stage reads only what the one before it asked for. */
#ifndef GESTUS_FACE_FORESIGHT_H
#define GESTUS_FACE_FORESIGHT_H

#include "bml/face/face.h"

void face_prefetch_head(const Face *face);
void face_prefetch_lists(const Face *face);
void face_prefetch_acts(const Face *face);
void face_prefetch_claims(const Face *face);

#endif
