/* gestus-sound decodes one file after another. It stays running, since FFmpeg's libraries are slow to load. */
#include "server/sound/sound.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* Scene threads have deadlines, and decoding has none. */
enum { NICENESS = 5 };

static bool answer_one(FILE *out, uint64_t length)
{
    uint8_t *file = malloc(length + 1);
    DecodedSound *sound = calloc(1, sizeof *sound);
    bool answered = file != NULL && sound != NULL && fread(file, 1, length, stdin) == length;
    if (answered) {
        decode_file(sound, file, length);
        sound_finish(sound);
        size_t count = sound->answer.sample_count;
        answered = fwrite(&sound->answer, sizeof sound->answer, 1, out) == 1 &&
                   (count == 0 || fwrite(sound->samples, sizeof *sound->samples, count, out) == count) &&
                   fflush(out) == 0;
        free(sound->samples);
    }
    free(sound);
    free(file);
    return answered;
}

int main(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* A decoder that hangs would never see its socket close. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    decode_prepare();
    FILE *out = fdopen(STDIN_FILENO, "w");
    for (uint64_t length; out != NULL && fread(&length, sizeof length, 1, stdin) == 1;)
        if (length > MOST_SOUND_BYTES || !answer_one(out, length))
            return EXIT_FAILURE;
    return out != NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}
