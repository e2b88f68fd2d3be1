/* A face's config that borrows from another, as most of a crowd's can. The libraries are nearly all of its size. */
#ifndef GESTUS_FACE_VARIANT_H
#define GESTUS_FACE_VARIANT_H

#include "bml/face/face.h"

/* As face_config_read, of an overlay on the document that `lender` was read from. It has all the lender's shapes, used
 * or not, and then its own. `lender` must outlive the result. */
FaceConfig *face_config_read_variant(const FaceConfig *lender, const JsonAt *root);

#endif
