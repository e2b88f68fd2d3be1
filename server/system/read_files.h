/* The files that this run reads, so that no output overwrites one. file_read and file_read_open add each file that they
 * read. One that is read later, or by a library or another program, must be added before the outputs are checked. */
#ifndef GESTUS_READ_FILES_H
#define GESTUS_READ_FILES_H

#include <stdbool.h>

#define STDOUT_PATH "/dev/stdout"

/* Empties the set. Nothing is added to it while `tracking` is off, as it is at first. */
void read_files_track(bool tracking);

/* `name` is relative to `folder`, unless that is NULL. It need not exist. */
void read_files_add(const char *folder, const char *name);

/* False, once it has said why, if the path leads to a file of the set. */
bool output_is_allowed(const char *path);

/* The same for two outputs, which must also be different files. Either may be NULL. */
bool outputs_are_allowed(const char *first, const char *second);

#endif
