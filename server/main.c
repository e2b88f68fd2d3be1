#include "server/commands/commands.h"
#include "server/system/process.h"
#include "server/system/system.h"
#include "server/voice/worker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **words)
{
    process_prepare_self();
    if (count == 2 && strcmp(words[1], VOICE_WORKER_ARGUMENT) == 0)
        return voice_worker_main();
    parse_prepare();
    int status = cli_main(COMMANDS, count, words);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    complain("cannot write to stdout: %s", strerror(errno));
    return EXIT_FAILURE;
}
