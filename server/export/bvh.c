/* BVH, in metres. The hips' OFFSET is zero, since readers differ on whether positions add to it or replace it. */
#include "server/export/motion_track.h"

typedef struct {
    int joints[JOINT_COUNT], count;
} JointOrder;

/* A little further along the last bone; the eyes and jaw point forwards. */
static vec3s end_site(const Skeleton *skeleton, int joint)
{
    if (joint_parent(joint) == JOINT_HEAD)
        return (vec3s){{0, 0, 0.02F}};
    vec3s offset = skeleton_offset(skeleton, joint);
    return (vec3s){{offset.x / 2, 0, offset.z / 2}};
}

static void put_offset(Text *out, int depth, vec3s offset)
{
    text_printf(out, "%*sOFFSET %.6f %.6f %.6f\n", 2 * depth, "", offset.x, offset.y, offset.z);
}

static void put_joint(Text *out, const Skeleton *skeleton, int joint, int depth, JointOrder *order)
{
    bool is_root = joint == JOINT_HIPS;
    int indent = 2 * depth, place = order->count++;
    order->joints[place] = joint;
    text_printf(out, "%*s%s %s\n%*s{\n", indent, "", is_root ? "ROOT" : "JOINT", joint_name(joint), indent, "");
    put_offset(out, depth + 1, is_root ? glms_vec3_zero() : skeleton_offset(skeleton, joint));
    text_printf(out, "%*s  CHANNELS %s Zrotation Xrotation Yrotation\n", indent, "",
                is_root ? "6 Xposition Yposition Zposition" : "3");
    for (int child = joint + 1; child < JOINT_COUNT; child++)
        if (joint_parent(child) == joint)
            put_joint(out, skeleton, child, depth + 1, order);
    if (order->count == place + 1) {
        text_printf(out, "%*s  End Site\n%*s  {\n", indent, "", indent, "");
        put_offset(out, depth + 2, end_site(skeleton, joint));
        text_printf(out, "%*s  }\n", indent, "");
    }
    text_printf(out, "%*s}\n", indent, "");
}

/* Replaces the last frame's degrees about Z, X and Y with the nearest that make this rotation, for editors interpolate
 * them. Going by the sum and difference of the outer two keeps it exact in gimbal lock. */
static void follow_angles(versors q, double angles[3])
{
    double sum = atan2((double)q.z + q.y, (double)q.w + q.x), difference = atan2((double)q.z - q.y, (double)q.w - q.x);
    double x =
        2 * atan2(hypot((double)q.w + q.x, (double)q.z + q.y), hypot((double)q.w - q.x, (double)q.z - q.y)) - M_PI_2;
    double ways[2][3] = {{sum + difference, x, sum - difference},
                         {sum + difference + M_PI, M_PI - x, sum - difference + M_PI}};
    double distances[2] = {0};
    for (int way = 0; way < 2; way++) {
        for (int axis = 0; axis < 3; axis++) {
            ways[way][axis] = remainder(ways[way][axis] * 180 / M_PI - angles[axis], 360);
            distances[way] += fabs(ways[way][axis]);
        }
    }
    for (int axis = 0; axis < 3; axis++)
        angles[axis] += ways[distances[1] < distances[0]][axis];
}

void motion_track_write_bvh(const MotionTrack *motion, FILE *file)
{
    Text out = {0};
    JointOrder order = {0};
    double angles[JOINT_COUNT][3] = {0};
    text_put(&out, "HIERARCHY\n");
    put_joint(&out, &motion->skeleton, JOINT_HIPS, 0, &order);
    text_printf(&out, "MOTION\nFrames: %zu\nFrame Time: %.9f\n", motion->frames.count, 1.0 / motion->fps);
    for (size_t frame = 0; frame < motion->frames.count; frame++) {
        const Pose *pose = &motion->frames.items[frame].pose;
        text_printf(&out, "%.5f %.5f %.5f", pose->root[0], pose->root[1], pose->root[2]);
        for (int i = 0; i < order.count; i++) {
            follow_angles(pose_rotation(pose, order.joints[i]), angles[i]);
            for (int axis = 0; axis < 3; axis++) {
                text_put(&out, " ");
                text_number(&out, angles[i][axis], 4);
            }
        }
        text_put(&out, "\n");
        fwrite(out.bytes, 1, out.length, file);
        text_clear(&out);
    }
    text_free(&out);
}
