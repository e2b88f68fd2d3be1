/* How a character starts: in a config, in `create`, or in a scene's document. */
#include "bml/parse/parse.h"

#include <math.h>

bool parse_start(const JsonAt *at, Start *start)
{
    *start = (Start){.position = {NAN}, .yaw = NAN};
    json_object(at, NAMES("position", "yaw", "stance", "seat", "poses"));
    json_floats(at, "position", 3, -FARTHEST_POSITION, FARTHEST_POSITION, start->position);
    json_float(at, "yaw", -3600, 3600, &start->yaw);
    json_string(at, "stance", &start->stance);
    json_string(at, "seat", &start->seat);
    JsonAt poses = json_child(at, "poses");
    json_object(&poses, NULL);
    JSON_EACH (pose, &poses) {
        if (start->pose_count == MOST_START_POSES)
            return json_fail(&poses, "past the limit of %d poses", MOST_START_POSES);
        start->poses[start->pose_count].part = pose.key;
        json_string(&pose, NULL, &start->poses[start->pose_count++].name);
    }
    if (start->seat != NULL && start->stance == NULL)
        start->stance = "SITTING";
    return !at->problem->found;
}
