/* Fetching files for `gestus voices get`. Digests are in hex, and `algorithm` is OpenSSL's name for theirs. */
#ifndef GESTUS_FETCH_H
#define GESTUS_FETCH_H

#include "bml/base/base.h"

/* Up to 16 MiB. */
bool fetch_text(const char *url, Text *text, Problem *problem);

/* Up to 1 GiB, with progress on stderr. Nothing gets the name `path` unless it is whole and has the digest. */
bool fetch_file(const char *url, const char *path, const char *algorithm, const char *digest, Problem *problem);
bool file_has_digest(const char *path, const char *algorithm, const char *digest);

#endif
