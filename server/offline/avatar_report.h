#ifndef GESTUS_SERVER_OFFLINE_AVATAR_REPORT_H
#define GESTUS_SERVER_OFFLINE_AVATAR_REPORT_H

/* Prints what an avatar or a map gives, and what is unmapped, as `gestus check` does. Returns the exit status. */
int avatar_report(const char *path);

#endif
