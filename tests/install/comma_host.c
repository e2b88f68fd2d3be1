/* A host that takes its locale from the environment, as one with a GUI toolkit does. */
#include <gestus.h>
#include <locale.h>
#include <stdio.h>

int main(void)
{
    setlocale(LC_ALL, "");
    GestusConfig *config = gestus_config_create("{\"speech\": {\"rate\": 1.5}}", NULL);
    GestusScene *scene = gestus_scene_create(config, 0, 0);
    gestus_submit(scene, "<bml><wait id='w' duration='1.5'/></bml>", NULL, NULL);
    gestus_submit(scene, "{\"type\": \"ping\", \"t\": 0.25}", NULL, NULL);
    gestus_step(scene);
    for (const GestusMessage *message; (message = gestus_next_message(scene)) != NULL;)
        puts(message->json);
    printf("%g\n", 0.5);
    gestus_scene_free(scene);
    gestus_config_free(config);
}
