/* Who and what is in a scene. */
#include "bml/scene/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Newcomers stand in rows, from the middle outwards, until they are placed. */
enum { ROW_LENGTH = 7 };
static const float SPACING = 0.9F;

Character *scene_find_character(const Scene *scene, const char *name)
{
    return hash_map_find(&scene->characters_by_name, name);
}

Target *scene_find_target(const Scene *scene, const char *name)
{
    return hash_map_find(&scene->targets_by_name, name);
}

/* A character that has left may still be watched, so its target is used again only once there are many such. */
static Target *add_target(Scene *scene, const char *name)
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

static size_t first_free_slot(const Scene *scene)
{
    size_t count = scene->characters.count, slot = 0;
    if (count == scene->slots_used)
        return count;
    bool *taken = memory_zeroed(count + 1, sizeof *taken);
    for (size_t i = 0; i < count; i++)
        if (scene->characters.items[i]->slot < count)
            taken[scene->characters.items[i]->slot] = true;
    while (taken[slot])
        slot++;
    free(taken);
    return slot;
}

Character *scene_need_character(Scene *scene, const char *name, Problem *problem)
{
    Character *character = scene_find_character(scene, name);
    if (character == NULL) {
        if (scene->characters.count >= (size_t)scene->config->most_characters) {
            problem_set(problem, 0, "past the limit of %d characters in a scene (limits.characters)",
                        scene->config->most_characters);
            return NULL;
        }
        Target *target = scene_find_target(scene, name);
        character = character_create(scene, name, target != NULL ? target : add_target(scene, name));
        if (scene->characters.count > 0)
            timeline_join(character->timeline, scene->characters.items[0]->timeline);
        character->slot = first_free_slot(scene);
        scene->slots_used += character->slot == scene->slots_used;
        int column = (int)(character->slot % ROW_LENGTH), row = (int)(character->slot / ROW_LENGTH);
        int steps = column % 2 == 1 ? (column + 1) / 2 : -column / 2;
        character_place(character, (vec3){SPACING * (float)steps, 0, SPACING * (float)-row}, 0);
        character->view.index = scene->characters.count;
        LIST_ADD(scene->characters) = character;
        scene->cast_version++;
        hash_map_add(&scene->characters_by_name, character->name, character);
        outbox_add(&scene->filling, MESSAGE_CHARACTER, name, 0);
    }
    character_catch_up(character);
    return character;
}

void scene_remove_character(Scene *scene, Character *character)
{
    character_catch_up(character);
    scene->cast_version++;
    scene->characters.count--;
    for (size_t i = character->view.index; i < scene->characters.count; i++) {
        scene->characters.items[i] = scene->characters.items[i + 1];
        scene->characters.items[i]->view.index = i;
    }
    Target *target = character->target;
    target->vacated = strcmp(target->name, "user") != 0; /* Everyone else goes on talking to the user. */
    target->is_character = target->vacated;
    if (target->vacated)
        hash_map_remove(&scene->targets_by_name, target->name);
    hash_map_remove(&scene->characters_by_name, character->name);
    character_destroy(character);
    outbox_add(&scene->filling, MESSAGE_REMOVED, target->name, 0);
}

void target_announce(const Target *target, Outbox *outbox)
{
    Message *message = outbox_add(outbox, MESSAGE_TARGET, NULL, 0);
    message->id = arena_string(&outbox->arena, target->name);
    memcpy(message->position, target->position, sizeof message->position);
}

bool scene_move_target(Scene *scene, const char *name, const float position[3], Problem *problem)
{
    Target *target = scene_find_target(scene, name);
    if (target != NULL && target->is_character)
        return problem_set(problem, 0, "\"%s\" is a character; move it with the command \"place\"", name);
    if (target == NULL) {
        int count = 0;
        for (size_t i = 0; i < scene->targets.count; i++)
            count += !scene->targets.items[i]->is_character;
        if (count >= scene->config->most_targets)
            return problem_set(problem, 0, "past the limit of %d targets in a scene (limits.targets)",
                               scene->config->most_targets);
        target = add_target(scene, name);
    }
    memcpy(target->position, position, sizeof target->position);
    target_announce(target, &scene->filling);
    return true;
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
    const Target *target = scene_find_target(scene, name);
    *aim = (Aim){.moving = target != NULL ? target->position : NULL};
    if (person != NULL)
        *person = target != NULL && (target->is_character || strcmp(name, "user") == 0 || strcmp(name, "camera") == 0);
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
