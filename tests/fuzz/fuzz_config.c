/* A config file, the server's part included. Its voices are read, and never run. */
#include "tests/fuzz/trial.h"

#include "server/config/config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    trial_defaults();
    Problem problem = {0};
    cJSON *user = json_parse((const char *)data, size, &problem);
    Settings *settings = user != NULL ? settings_create(user, &problem) : NULL;
    if (settings != NULL && voices_define(settings->voices, config_document(settings->engine), ".", &problem))
        trial_perform(settings->engine, NULL);
    else
        trial_check_refusal(&problem);
    settings_free(settings);
    cJSON_Delete(user);
    return 0;
}
