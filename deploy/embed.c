/* cc embed.c $(pkg-config --cflags --libs gestus) -o embed */
#include <gestus.h>
#include <stdio.h>

int main(void)
{
    static int16_t buzz[16000]; /* A second of it stands in for your own voice. */
    for (int i = 0; i < 16000; i++)
        buzz[i] = (int16_t)(i % 100 * 100 - 5000);
    const char *bml = "<bml id='b'><speech id='s'><text>Hello <sync id='m'/>there.</text></speech>"
                      "<head id='h' lexeme='NOD' stroke='s:m'/></bml>";
    GestusError error;
    GestusConfig *config = gestus_config_create(NULL, NULL);
    GestusScene *scene = gestus_scene_create(config, 1, 0);
    if (!gestus_submit(scene, bml, NULL, &error))
        fprintf(stderr, "line %d: %s\n", error.line, error.message);

    while (gestus_is_busy(scene)) {
        for (GestusLine *line; (line = gestus_take_line(scene)); gestus_finish_line(scene, line))
            gestus_line_speak(line, (GestusSound){16000, buzz, 16000}, NULL, NULL);
        gestus_step(scene);
        for (const GestusMessage *message; (message = gestus_next_message(scene));)
            printf("%s %s\n", message->type, message->id);
        const GestusFrame *frame = gestus_frame(scene, 0);
        const float *head = frame->rotations[gestus_joint_find("head")];
        printf("%.3f s: head %.3f %.3f %.3f %.3f\n", frame->time, head[0], head[1], head[2], head[3]);
    }
    gestus_scene_free(scene);
    gestus_config_free(config);
}
