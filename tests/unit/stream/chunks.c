#include "tests/unit/stream/chunks.h"

#include <libwebsockets.h>

void chunk_say(Sim *sim, const char *text, bool more)
{
    Text command = {0};
    text_printf(&command, "{'type':'say','block':'b','more':%s,'text':", more ? "true" : "false");
    text_json_string(&command, text);
    text_put(&command, "}");
    sim_send(sim, command.bytes);
    text_free(&command);
}

void chunk_audio(Sim *sim, const Tone *tones, size_t count, const char *members)
{
    Text pcm = {0}, command = {0};
    for (size_t i = 0; i < count; i++) {
        for (long k = 0; k < lround(tones[i].seconds * TONE_RATE); k++) {
            int16_t sample = (int16_t)lround((k % 6 < 3 ? 32767 : -32767) * tones[i].level);
            text_append(&pcm, &sample, sizeof sample);
        }
    }
    char *digits = memory_zeroed(2 * pcm.length + 8, 1);
    lws_b64_encode_string(text_string(&pcm), (int)pcm.length, digits, 2 * (int)pcm.length + 8);
    text_printf(&command, "{'type':'audio','block':'b','rate':%d,'pcm':'%s'%s}", TONE_RATE, digits, members);
    sim_send(sim, command.bytes);
    free(digits);
    text_free(&pcm);
    text_free(&command);
}

float shown_weight(const Sim *sim, FaceSet set, const char *shape)
{
    const Face *face = scene_character(sim->scene, 0)->face;
    float weights[MOST_SHAPES];
    face_weights(face, set, weights);
    int at = 0;
    while (at < face_shape_count(face, set) && strcmp(face_shape_name(face, set, at), shape) != 0)
        at++;
    assert_that(at < face_shape_count(face, set), "there is no shape %s", shape);
    return weights[at];
}

const cJSON *nth_speech(const Sim *sim, int index)
{
    const cJSON *message = sim->messages->child;
    while (message != NULL && (strcmp(string_of(message, "type"), "speech") != 0 || index-- > 0))
        message = message->next;
    assert_non_null(message);
    return message;
}
