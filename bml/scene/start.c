/* Puts a character in its place and posture at once. */
#include "bml/scene/state.h"

#include <math.h>
#include <string.h>

Bearing start_bearing(const Start *start, const Prop *seat)
{
    Bearing bearing = {.yaw = isnan(start->yaw) ? 0 : start->yaw, .stance = start->stance, .seat = seat};
    if (!isnan(start->position[0]))
        memcpy(bearing.position, start->position, sizeof bearing.position);
    for (; bearing.part_count < start->pose_count; bearing.part_count++)
        bearing.parts[bearing.part_count] =
            (PosturePart){start->poses[bearing.part_count].part, start->poses[bearing.part_count].name};
    return bearing;
}

static bool is_free(const Character *character, const Prop *seat, Problem *problem)
{
    const Scene *scene = character->scene;
    for (size_t i = 0; i < scene->characters.count; i++) {
        const Character *other = scene->characters.items[i];
        if (other != character && body_footprint(other->body).seat == seat)
            return problem_set(problem, 0, "\"%s\" is already sitting on \"%s\"", other->name, seat->name);
    }
    return true;
}

bool character_start(Character *character, const Start *start, Problem *problem)
{
    const Prop *seat = start->seat != NULL ? scene_find_seat(character->scene, start->seat, problem) : NULL;
    if (start->seat != NULL && (seat == NULL || !is_free(character, seat, problem)))
        return false;
    Bearing bearing = start_bearing(start, seat), present = body_bearing(character->body);
    if (isnan(start->position[0]))
        glm_vec3_copy(present.position, bearing.position);
    bearing.yaw = isnan(start->yaw) ? present.yaw : bearing.yaw;
    if (!body_take_bearing(character->body, &bearing, problem))
        return false;
    bearing = body_bearing(character->body);
    character_place(character, bearing.position, bearing.yaw);
    return true;
}

void character_start_as_configured(Character *character)
{
    cJSON *document = profile_document(character->profile, character->scene->config);
    Problem problem = {0};
    JsonAt at = json_root(json_member(document, "start"), &problem);
    Start start;
    if (at.value != NULL && !(parse_start(&at, &start) && character_start(character, &start, &problem)))
        outbox_warn(&character->scene->filling, character->name, 0, NULL, CODE_INVALID_COMMAND,
                    "the config's \"start\" is not used: %s", problem.message);
    cJSON_Delete(document);
}
