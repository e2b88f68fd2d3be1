/* A body's config that borrows its libraries from another, as most of a crowd's can. They are nearly all of its size.
 */
#ifndef GESTUS_BODY_VARIANT_H
#define GESTUS_BODY_VARIANT_H

#include "bml/body/body.h"

/* BODY_CONFIG_KEYS, parted into those of the libraries and the rest. NULL-terminated. */
extern const char *const BODY_LIBRARY_KEYS[], *const BODY_VARIANT_KEYS[];

/* As body_config_read, but it reads only BODY_VARIANT_KEYS. `lender` must outlive the result. */
BodyConfig *body_config_read_variant(const BodyConfig *lender, const JsonAt *root);

#endif
