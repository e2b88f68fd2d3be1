/* GLB and VRMA. In both, node N is joint N, and what shows the face comes after. */
#include "server/export/glb_file.h"

/* The texts are the items of JSON arrays, and members of the document. */
typedef struct {
    GlbWriter glb;
    int times;
    Text nodes, roots, rest;
} Writer;

static bool is_eye(int joint)
{
    return joint == JOINT_EYE || joint == joint_on(SIDE_RIGHT, JOINT_EYE);
}

/* The mean of two joints, which may be the same one. */
static void add_rotations(Writer *writer, int node, int joint, int other)
{
    versors before = GLMS_QUAT_IDENTITY_INIT;
    for (size_t frame = 0; frame < writer->glb.motion->frames.count; frame++) {
        const Pose *pose = &writer->glb.motion->frames.items[frame].pose;
        versors rotation = glms_quat_nlerp(pose_rotation(pose, joint), pose_rotation(pose, other), 0.5F);
        if (glms_quat_dot(rotation, before) < 0)
            glm_vec4_negate(rotation.raw);
        glb_put_floats(&writer->glb, rotation.raw, 4);
        before = rotation;
    }
    glb_end_channel(&writer->glb, writer->times, node, "rotation", 4);
}

/* `on_head` is one more child for the head, or 0. */
static void add_joint_node(Writer *writer, int joint, int on_head)
{
    const float *offset = writer->glb.motion->skeleton.offsets[joint];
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
    const MotionTrack *motion = writer->glb.motion;
    writer->times = glb_add_times(&writer->glb, motion->frames.count, 1);
    for (size_t frame = 0; frame < motion->frames.count; frame++)
        glb_put_floats(&writer->glb, motion->frames.items[frame].pose.root, 3);
    glb_end_channel(&writer->glb, writer->times, JOINT_HIPS, "translation", 3);
    text_put(&writer->roots, "0");
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        add_joint_node(writer, joint, on_head);
        if (with_eyes || !is_eye(joint))
            add_rotations(writer, joint, joint, joint);
    }
}

static void finish(Writer *writer, FILE *file)
{
    text_printf(&writer->rest, ",\"scene\":0,\"scenes\":[{\"nodes\":[%s]}],\"nodes\":[%s]", writer->roots.bytes,
                writer->nodes.bytes);
    glb_write(&writer->glb, writer->rest.bytes, NULL, file);
    glb_writer_free(&writer->glb);
    text_free(&writer->nodes);
    text_free(&writer->roots);
    text_free(&writer->rest);
}

/* It is hidden in the head. */
static void add_face_mesh(Writer *writer, int node)
{
    const MotionTrack *motion = writer->glb.motion;
    GlbPlaceholder triangle = glb_add_placeholder(&writer->glb, false);
    Text targets = {0}, names = {0};
    for (int shape = 0; shape < motion->shape_count; shape++) {
        text_printf(json_next_item(&targets), "{\"POSITION\":%d}", triangle.morph);
        text_json_string(json_next_item(&names), motion->shapes[shape]);
    }
    text_printf(json_next_item(&writer->rest),
                "\"meshes\":[{\"name\":\"face\",\"primitives\":[{\"attributes\":{\"POSITION\":%d},\"targets\":[%s]}],"
                "\"extras\":{\"targetNames\":[%s]}}]",
                triangle.corners, targets.bytes, names.bytes);
    text_put(json_next_item(&writer->nodes), "{\"name\":\"face\",\"mesh\":0}");
    for (size_t frame = 0; frame < motion->frames.count; frame++)
        glb_put_floats(&writer->glb, motion->frames.items[frame].weights, (size_t)motion->shape_count);
    glb_end_channel(&writer->glb, writer->times, node, "weights", 1);
    text_free(&targets);
    text_free(&names);
}

void motion_track_write_glb(const MotionTrack *motion, FILE *file)
{
    Writer writer = {.glb.motion = motion};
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
    const MotionTrack *motion = writer->glb.motion;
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
            glb_put_floats(&writer->glb, (const float[]){motion->frames.items[frame].weights[shape], 0, 0}, 3);
        glb_end_channel(&writer->glb, writer->times, node++, "translation", 3);
    }
    text_printf(&writer->rest, "\"expressions\":{\"preset\":{%s},\"custom\":{%s}}", text_string(&presets),
                text_string(&custom));
    text_free(&presets);
    text_free(&custom);
}

void motion_track_write_vrma(const MotionTrack *motion, FILE *file)
{
    Writer writer = {.glb.motion = motion};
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
