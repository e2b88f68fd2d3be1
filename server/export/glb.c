/* GLB and VRMA. In both, node N is joint N, and what shows the face comes after. */
#include "server/export/motion_track.h"

#include "server/export/glb_file.h"
#include "server/system/system.h"

#include <stdlib.h>
#include <string.h>

enum { FLOAT = 5126, TIMES = 0 /* the first accessor */ };

/* Metres: the side of the triangle that carries the face's morphs, hidden in the head. */
static const float SPECK = 0.001F;

/* The texts are the items of JSON arrays. */
typedef struct {
    const MotionTrack *motion;
    Text binary, views, accessors, samplers, channels, nodes, roots, rest;
    size_t view_start;
    int accessor_count, channel_count;
} Writer;

/* Makes an accessor of all that was put since the last one. Vertices and times need their `most`; their least is 0. */
static int end_accessor(Writer *writer, size_t width, const float *most)
{
    static const char *const TYPES[] = {[1] = "SCALAR", [3] = "VEC3", [4] = "VEC4"};
    size_t length = writer->binary.length - writer->view_start;
    text_printf(json_next_item(&writer->views), "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu",
                writer->view_start, length);
    text_printf(json_next_item(&writer->accessors),
                "{\"bufferView\":%d,\"componentType\":%d,\"count\":%zu,\"type\":\"%s\"", writer->accessor_count, FLOAT,
                length / sizeof(float) / width, TYPES[width]);
    if (most != NULL && width == 1)
        text_printf(&writer->accessors, ",\"min\":[0],\"max\":[%.17g]", most[0]);
    if (most != NULL && width == 3) {
        text_printf(&writer->accessors, ",\"min\":[0,0,0],\"max\":[%.17g,%.17g,%.17g]", most[0], most[1], most[2]);
        text_printf(&writer->views, ",\"byteStride\":12,\"target\":%d", GLB_VERTEX_BUFFER);
    }
    text_put(&writer->views, "}");
    text_put(&writer->accessors, "}");
    writer->view_start = writer->binary.length;
    return writer->accessor_count++;
}

static void end_channel(Writer *writer, int node, const char *path, size_t width)
{
    int output = end_accessor(writer, width, NULL);
    text_printf(json_next_item(&writer->samplers), "{\"input\":%d,\"output\":%d}", TIMES, output);
    text_printf(json_next_item(&writer->channels), "{\"sampler\":%d,\"target\":{\"node\":%d,\"path\":\"%s\"}}",
                writer->channel_count++, node, path);
}

static bool is_eye(int joint)
{
    return joint == JOINT_EYE || joint == joint_on(SIDE_RIGHT, JOINT_EYE);
}

/* The mean of two joints, which may be the same one. */
static void add_rotations(Writer *writer, int node, int joint, int other)
{
    versors before = GLMS_QUAT_IDENTITY_INIT;
    for (size_t frame = 0; frame < writer->motion->frames.count; frame++) {
        const Pose *pose = &writer->motion->frames.items[frame].pose;
        versors rotation = glms_quat_nlerp(pose_rotation(pose, joint), pose_rotation(pose, other), 0.5F);
        if (glms_quat_dot(rotation, before) < 0)
            glm_vec4_negate(rotation.raw);
        glb_put_floats(&writer->binary, rotation.raw, 4);
        before = rotation;
    }
    end_channel(writer, node, "rotation", 4);
}

/* `on_head` is one more child for the head, or 0. */
static void add_joint_node(Writer *writer, int joint, int on_head)
{
    const float *offset = writer->motion->skeleton.offsets[joint];
    Text children = {0};
    for (int child = joint + 1; child < JOINT_COUNT; child++)
        if (joint_parent(child) == joint)
            text_printf(json_next_item(&children), "%d", child);
    if (joint == JOINT_HEAD && on_head > 0)
        text_printf(json_next_item(&children), "%d", on_head);
    text_printf(json_next_item(&writer->nodes), "{\"name\":\"%s\",\"translation\":[%.7g,%.7g,%.7g]", joint_name(joint),
                offset[0], offset[1], offset[2]);
    if (children.length > 0)
        text_printf(&writer->nodes, ",\"children\":[%s]", children.bytes);
    text_put(&writer->nodes, "}");
    text_free(&children);
}

static void add_body(Writer *writer, bool with_eyes, int on_head)
{
    const MotionTrack *motion = writer->motion;
    float time = 0;
    for (size_t frame = 0; frame < motion->frames.count; frame++) {
        time = (float)((double)frame / motion->fps);
        glb_put_floats(&writer->binary, &time, 1);
    }
    end_accessor(writer, 1, &time);
    for (size_t frame = 0; frame < motion->frames.count; frame++)
        glb_put_floats(&writer->binary, motion->frames.items[frame].pose.root, 3);
    end_channel(writer, JOINT_HIPS, "translation", 3);
    text_put(&writer->roots, "0");
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        add_joint_node(writer, joint, on_head);
        if (with_eyes || !is_eye(joint))
            add_rotations(writer, joint, joint, joint);
    }
}

static void finish(Writer *writer, FILE *file)
{
    Text json = {0};
    text_printf(&json, "{\"asset\":{\"version\":\"2.0\",\"generator\":\"Gestus %s\"},", GESTUS_VERSION);
    text_printf(&json, "\"scene\":0,\"scenes\":[{\"nodes\":[%s]}],\"nodes\":[%s],", writer->roots.bytes,
                writer->nodes.bytes);
    text_put(&json, "\"animations\":[{\"name\":");
    text_json_string(&json, writer->motion->title != NULL ? writer->motion->title : writer->motion->character);
    text_printf(&json, ",\"samplers\":[%s],\"channels\":[%s]}],", writer->samplers.bytes, writer->channels.bytes);
    text_printf(&json, "\"accessors\":[%s],\"bufferViews\":[%s],", writer->accessors.bytes, writer->views.bytes);
    text_printf(&json, "\"buffers\":[{\"byteLength\":%zu}],%s}", writer->binary.length, writer->rest.bytes);
    glb_write(file, json.bytes, &writer->binary);
    Text *texts[] = {
        &json,          &writer->binary, &writer->views, &writer->accessors, &writer->samplers, &writer->channels,
        &writer->nodes, &writer->roots,  &writer->rest};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
}

/* glTF animates weights only on a mesh. */
static void add_face_mesh(Writer *writer, int node)
{
    const MotionTrack *motion = writer->motion;
    glb_put_floats(&writer->binary, (const float[]){0, 0, 0, SPECK, 0, 0, 0, SPECK, 0}, 9);
    int vertices = end_accessor(writer, 3, (const float[]){SPECK, SPECK, 0});
    glb_put_floats(&writer->binary, (const float[]){0, 0, SPECK, 0, 0, 0, 0, 0, 0}, 9);
    int morph = end_accessor(writer, 3, (const float[]){0, 0, SPECK});
    Text targets = {0}, names = {0};
    for (int shape = 0; shape < motion->shape_count; shape++) {
        text_printf(json_next_item(&targets), "{\"POSITION\":%d}", morph);
        text_json_string(json_next_item(&names), motion->shapes[shape]);
    }
    text_printf(json_next_item(&writer->rest),
                "\"meshes\":[{\"name\":\"face\",\"primitives\":[{\"attributes\":{\"POSITION\":%d},\"targets\":[%s]}],"
                "\"extras\":{\"targetNames\":[%s]}}]",
                vertices, targets.bytes, names.bytes);
    text_put(json_next_item(&writer->nodes), "{\"name\":\"face\",\"mesh\":0}");
    for (size_t frame = 0; frame < motion->frames.count; frame++)
        glb_put_floats(&writer->binary, motion->frames.items[frame].weights, (size_t)motion->shape_count);
    end_channel(writer, node, "weights", 1);
    text_free(&targets);
    text_free(&names);
}

void motion_track_write_glb(const MotionTrack *motion, FILE *file)
{
    Writer writer = {.motion = motion};
    add_body(&writer, true, JOINT_COUNT);
    add_face_mesh(&writer, JOINT_COUNT);
    /* A skin is what makes editors take the nodes for bones. */
    text_put(json_next_item(&writer.rest), "\"skins\":[{\"skeleton\":0,\"joints\":[0");
    for (int joint = 1; joint < JOINT_COUNT; joint++)
        text_printf(&writer.rest, ",%d", joint);
    text_put(&writer.rest, "]}]");
    finish(&writer, file);
}

/* A weight is its node's translation along X. Gaze is left to lookAt. */
static void add_expressions(Writer *writer, int node)
{
    static const char *const PRESETS[] = {"happy", "angry", "sad",   "relaxed",   "surprised",  "aa",      "ih", "ou",
                                          "ee",    "oh",    "blink", "blinkLeft", "blinkRight", "neutral", NULL};
    static const char *const LOOKS[] = {"lookUp", "lookDown", "lookLeft", "lookRight", NULL};
    const MotionTrack *motion = writer->motion;
    Text presets = {0}, custom = {0};
    for (int shape = 0; shape < motion->shape_count; shape++) {
        if (name_is_among(motion->shapes[shape], LOOKS))
            continue;
        Text *group = name_is_among(motion->shapes[shape], PRESETS) ? &presets : &custom;
        text_json_string(json_next_item(group), motion->shapes[shape]);
        text_printf(group, ":{\"node\":%d}", node);
        text_printf(json_next_item(&writer->nodes), "{\"name\":\"expression%d\"}", shape);
        text_printf(json_next_item(&writer->roots), "%d", node);
        for (size_t frame = 0; frame < motion->frames.count; frame++)
            glb_put_floats(&writer->binary, (const float[]){motion->frames.items[frame].weights[shape], 0, 0}, 3);
        end_channel(writer, node++, "translation", 3);
    }
    text_printf(&writer->rest, "\"expressions\":{\"preset\":{%s},\"custom\":{%s}}", text_string(&presets),
                text_string(&custom));
    text_free(&presets);
    text_free(&custom);
}

void motion_track_write_vrma(const MotionTrack *motion, FILE *file)
{
    Writer writer = {.motion = motion};
    add_body(&writer, false, 0);
    text_put(json_next_item(&writer.nodes), "{\"name\":\"lookAt\"}");
    text_printf(json_next_item(&writer.roots), "%d", JOINT_COUNT);
    add_rotations(&writer, JOINT_COUNT, JOINT_EYE, joint_on(SIDE_RIGHT, JOINT_EYE));

    text_put(&writer.rest, "\"extensionsUsed\":[\"VRMC_vrm_animation\"],\"extensions\":{\"VRMC_vrm_animation\":{"
                           "\"specVersion\":\"1.0\",\"humanoid\":{\"humanBones\":{");
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (!is_eye(joint))
            text_printf(&writer.rest, "%s\"%s\":{\"node\":%d}", joint > 0 ? "," : "", joint_name(joint), joint);
    const float *eye = motion->skeleton.offsets[JOINT_EYE];
    text_printf(&writer.rest, "}},\"lookAt\":{\"node\":%d,\"offsetFromHeadBone\":[0,%.7g,%.7g]},", JOINT_COUNT, eye[1],
                eye[2]);
    add_expressions(&writer, JOINT_COUNT + 1);
    text_put(&writer.rest, "}}");
    finish(&writer, file);
}
