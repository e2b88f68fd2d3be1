#include "bml/wire/wire.h"

void wire_frame_capture(WireFrame *frame, const CharacterView *character, FaceSet set)
{
    frame->pose = *character->pose;
    frame->has_overlay = false;
    frame->shape_count = face_shape_count(character->face, set);
    face_weights(character->face, set, frame->weights);
}

void wire_frame_capture_overlay(WireFrame *frame, const CharacterView *character)
{
    frame->has_overlay = true;
    scene_overlay(character, &frame->overlay);
}
