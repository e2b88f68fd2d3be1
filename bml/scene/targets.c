/* What can be looked at, pointed at or walked to, by name. */
#include "bml/scene/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Character *scene_find_character(const Scene *scene, const char *name)
{
    return hash_map_find(&scene->characters_by_name, name);
}

const Profile *scene_profile_of(const Scene *scene, const char *name)
{
    const Character *character = scene_find_character(scene, name);
    return character != NULL ? character->profile : config_profile(scene->config, name);
}

Target *scene_find_target(const Scene *scene, const char *name)
{
    return hash_map_find(&scene->targets_by_name, name);
}

/* A character or prop that has left may still be watched, so its target is used again only once there are many such. */
Target *scene_add_target(Scene *scene, const char *name)
{
    Target *target = NULL, *spare = NULL;
    size_t vacated = 0, all_vacated = scene->targets.count - scene->targets_by_name.count;
    for (size_t i = 0; vacated < all_vacated && target == NULL; i++) {
        Target *candidate = scene->targets.items[i];
        if (!candidate->vacated)
            continue;
        spare = vacated++ == 0 ? candidate : spare;
        target = strcmp(candidate->name, name) == 0 ? candidate : NULL;
    }
    if (target == NULL)
        target = vacated >= (size_t)scene->config->most_characters ? spare : NULL;
    if (target == NULL)
        target = LIST_ADD(scene->targets) = memory_zeroed(1, sizeof *target);
    free(target->name);
    *target = (Target){.name = memory_copy_string(name)};
    hash_map_add(&scene->targets_by_name, target->name, target);
    return target;
}

void scene_vacate_target(Scene *scene, Target *target)
{
    target->vacated = true;
    hash_map_remove(&scene->targets_by_name, target->name);
}

bool is_in_every_scene(const char *name)
{
    return name_is_among(name, NAMES("user", "camera"));
}

void target_announce(const Target *target, Outbox *outbox)
{
    Message *message = outbox_add(outbox, MESSAGE_TARGET, NULL, 0);
    message->id = arena_string(&outbox->arena, target->name);
    memcpy(message->position, target->position, sizeof message->position);
    message->removed = target->vacated;
}

bool scene_move_target(Scene *scene, const char *name, const float position[3], Problem *problem)
{
    Target *target = scene_find_target(scene, name);
    if (target != NULL && target->character != NULL)
        return problem_set(problem, 0, "\"%s\" is a character; move it with the command \"place\"", name);
    if (target != NULL && target->prop != NULL)
        return problem_set(problem, 0, "\"%s\" is a prop; move it with the command \"prop\"", name);
    if (target == NULL) {
        int count = 0;
        for (size_t i = 0; i < scene->targets.count; i++)
            count += target_is_point(scene->targets.items[i]);
        if (count >= scene->config->most_targets)
            return problem_set(problem, 0, "past the limit of %d targets in a scene (limits.targets)",
                               scene->config->most_targets);
        target = scene_add_target(scene, name);
    }
    memcpy(target->position, position, sizeof target->position);
    target_announce(target, &scene->filling);
    return true;
}

void scene_move_targets(Scene *scene, const cJSON *positions, const cJSON *before)
{
    JsonAt targets = json_root(positions, &(Problem){0});
    JSON_EACH (target, &targets) {
        vec3 position;
        json_floats(&target, NULL, 3, -FARTHEST_POSITION, FARTHEST_POSITION, position);
        if (!cJSON_Compare(target.value, json_member(before, target.key), true))
            scene_move_target(scene, target.key, position, &(Problem){0});
    }
}

static bool read_coordinates(const char *text, vec3 position)
{
    Arena scratch = {0};
    Names parts = parse_names(&scratch, text);
    bool valid = parts.count == 3;
    for (size_t i = 0; i < 3 && valid; i++) {
        double value = 0;
        valid = parse_number(parts.items[i], &value) && fabs(value) <= FARTHEST_POSITION;
        position[i] = valid ? (float)value : 0;
    }
    arena_free(&scratch);
    return valid;
}

bool scene_aim_at(const Scene *scene, const char *name, Aim *aim, bool *person, Problem *problem)
{
    Target *target = scene_find_target(scene, name);
    *aim = (Aim){.moving = target != NULL ? target->position : NULL, .owner = target};
    if (person != NULL)
        *person = target != NULL && (target->character != NULL || is_in_every_scene(name));
    if (target != NULL || read_coordinates(name, aim->fixed))
        return true;
    Suggestion suggestion = {.wanted = name};
    for (size_t i = 0; i < scene->targets.count; i++)
        if (!scene->targets.items[i]->vacated)
            suggestion_offer(&suggestion, scene->targets.items[i]->name);
    if (suggestion.best != NULL)
        return problem_unknown(problem, 0, "target", &suggestion);
    return problem_set(
        problem, 0, "unknown target \"%.128s\"; add it under \"targets\" in the config, or with the command \"target\"",
        name);
}
