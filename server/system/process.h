/* Other programs, which get no shell. */
#ifndef GESTUS_PROCESS_H
#define GESTUS_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

enum { PROCESS_MOST_DESCRIPTORS = 8, PROCESS_NOWHERE = -1 /* stands for /dev/null */ };

typedef struct {
    const char *program;          /* looked for on PATH, unless it has a slash */
    const char *const *arguments; /* NULL-terminated, from the program's name on */
    const char *const *variables; /* its whole environment; NULL for ours */
    const char *folder;           /* to run in; NULL for ours */
    int descriptor_count;
    int descriptors[PROCESS_MOST_DESCRIPTORS]; /* these become its 0, 1, 2 and so on */
} ProcessSetup;

/* Call first in main. It undoes what our own parent may have left: a closed stdin, stdout or stderr, whose number the
 * next file would take, and an ignored SIGCHLD, with which no child has an exit status. */
void process_prepare_self(void);

/* Returns 0 or an errno. The child has no other descriptor, and no signal blocked or ignored. It has a process group of
 * its own, so that Ctrl-C reaches us alone, and its children can be ended with it. Any thread. */
int process_start(const ProcessSetup *setup, pid_t *process);

/* It does not wait, and process_end must still follow. */
bool process_has_ended(pid_t process);

/* Kills what is left of it and of its group, and returns its status as waitpid gives it. */
int process_end(pid_t process);

#endif
