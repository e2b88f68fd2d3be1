#include "bml/wire/wire.h"

/* Clients take second derivatives of what we send, which magnify rounding. */
enum { TIME_DECIMALS = 6, POSE_DECIMALS = 5, WEIGHT_DECIMALS = 4 };

/* The least weight that does not print as 0, so that a driven shape stays driven. */
static const float LEAST_WEIGHT = 1e-4F;

void wire_hello(Text *out, const char *scene, const char *epoch, int fps, double time)
{
    text_printf(out, "{\"type\":\"hello\",\"protocol\":%d,\"fps\":%d,\"time\":", WIRE_PROTOCOL, fps);
    text_number(out, time, TIME_DECIMALS);
    text_put(out, ",\"epoch\":");
    text_json_string(out, epoch);
    text_put(out, ",\"scene\":");
    text_json_string(out, scene);
    text_put(out, "}");
}

void wire_character(Text *out, const CharacterView *character, FaceSet set)
{
    text_put(out, "{\"type\":\"character\",\"character\":");
    text_json_string(out, character->name);
    text_put(out, ",\"joints\":[");
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        text_put(out, joint > 0 ? ",{\"name\":\"" : "{\"name\":\"");
        text_put(out, joint_name(joint));
        text_put(out, "\",\"parent\":");
        text_number(out, joint_parent(joint), 0);
        text_put(out, ",\"offset\":");
        text_json_numbers(out, character->skeleton->offsets[joint], 3, POSE_DECIMALS);
        text_put(out, "}");
    }
    text_put(out, "],\"shapes\":[");
    for (int shape = 0; shape < face_shape_count(character->face, set); shape++) {
        text_put(out, shape > 0 ? "," : "");
        text_json_string(out, face_shape_name(character->face, set, shape));
    }
    text_put(out, character->avatar != NULL ? "],\"avatar\":" : "]");
    text_put(out, character->avatar != NULL ? character->avatar : "");
    if (character->variant > 0 || character->figure[0] != '\0')
        text_printf(out, ",\"figure\":{\"variant\":%zu%s}", character->variant, character->figure);
    text_put(out, "}");
}

static void put_weights(Text *out, const WireFrame *frame, const Face *face, FaceSet set)
{
    const char *separator = "";
    for (int shape = 0; shape < frame->shape_count; shape++) {
        if (!(frame->weights[shape] > 0))
            continue;
        text_put(out, separator);
        text_json_string(out, face_shape_name(face, set, shape));
        text_put(out, ":");
        text_number(out, fmaxf(frame->weights[shape], LEAST_WEIGHT), WEIGHT_DECIMALS);
        separator = ",";
    }
}

static void put_overlay_joints(Text *out, const Overlay *overlay)
{
    const char *opening = "\"";
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        versors added = overlay->added[joint];
        bool owns = overlay->weights[joint] > 0, adds = added.x != 0 || added.y != 0 || added.z != 0;
        if (!owns && !adds)
            continue;
        text_put(out, opening);
        text_put(out, joint_name(joint));
        text_put(out, "\":{\"weight\":");
        text_number(out, overlay->weights[joint], POSE_DECIMALS);
        if (owns) {
            text_put(out, ",\"rotation\":");
            text_json_numbers(out, overlay->pose.rotations[joint], 4, POSE_DECIMALS);
        }
        if (adds) {
            text_put(out, ",\"additive\":");
            text_json_numbers(out, added.raw, 4, POSE_DECIMALS);
        }
        text_put(out, "}");
        opening = ",\"";
    }
}

static void put_overlay(Text *out, const Overlay *overlay)
{
    text_put(out, ",\"overlay\":{\"root\":");
    text_json_numbers(out, overlay->pose.root, 3, POSE_DECIMALS);
    text_put(out, ",\"joints\":{");
    put_overlay_joints(out, overlay);
    text_put(out, "},\"look\":{\"head\":");
    text_number(out, overlay->head_hold, POSE_DECIMALS);
    text_put(out, ",\"eyes\":");
    text_number(out, overlay->eyes_hold, POSE_DECIMALS);
    text_put(out, ",\"chest\":");
    text_json_numbers(out, overlay->chest.raw, 4, POSE_DECIMALS);
    text_put(out, ",\"focus\":");
    text_json_numbers(out, overlay->focus.raw, 3, POSE_DECIMALS);
    text_put(out, overlay->idle ? ",\"idle\":true}}" : ",\"idle\":false}}");
}

void wire_frame_json(Text *out, const WireFrame *frame, const CharacterView *character, FaceSet set, double time)
{
    text_put(out, "{\"type\":\"frame\",\"character\":");
    text_json_string(out, character->name);
    text_put(out, ",\"time\":");
    text_number(out, time, TIME_DECIMALS);
    text_put(out, ",\"root\":");
    text_json_numbers(out, frame->pose.root, 3, POSE_DECIMALS);
    text_put(out, ",\"rotations\":{");
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        text_put(out, joint > 0 ? ",\"" : "\"");
        text_put(out, joint_name(joint));
        text_put(out, "\":");
        text_json_numbers(out, frame->pose.rotations[joint], 4, POSE_DECIMALS);
    }
    text_put(out, "},\"weights\":{");
    put_weights(out, frame, character->face, set);
    text_put(out, "}");
    if (frame->has_overlay)
        put_overlay(out, &frame->overlay);
    text_put(out, "}");
}
