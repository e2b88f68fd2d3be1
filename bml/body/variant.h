/* A body's config that borrows from another, as most of a crowd's can. The libraries are nearly all of its size. */
#ifndef GESTUS_BODY_VARIANT_H
#define GESTUS_BODY_VARIANT_H

#include "bml/body/body.h"

/* As body_config_read, of an overlay on the document that `lender` was read from. `lender` must outlive the result. */
BodyConfig *body_config_read_variant(const BodyConfig *lender, const JsonAt *root);

#endif
