/* Who is in a scene. */
#include "bml/scene/state.h"

#include <stdlib.h>
#include <string.h>

/* Newcomers stand in rows, from the middle outwards, until they are placed. Their variants give the order. */
enum { ROW_LENGTH = 7 };
static const float SPACING = 0.9F;

static size_t first_free_variant(const Scene *scene)
{
    size_t count = scene->characters.count, variant = 0;
    if (count == scene->variants_used)
        return count;
    bool *taken = memory_zeroed(count + 1, sizeof *taken);
    for (size_t i = 0; i < count; i++)
        if (scene->characters.items[i]->view.variant < count)
            taken[scene->characters.items[i]->view.variant] = true;
    while (taken[variant])
        variant++;
    free(taken);
    return variant;
}

Character *scene_add_character(Scene *scene, const char *name, int wanted_variant)
{
    Target *target = scene_find_target(scene, name);
    Character *character = character_create(scene, name, target != NULL ? target : scene_add_target(scene, name));
    if (scene->characters.count > 0)
        timeline_join(character->timeline, scene->characters.items[0]->timeline);
    size_t variant = character->view.variant = wanted_variant >= 0 ? (size_t)wanted_variant : first_free_variant(scene);
    if (variant >= scene->variants_used)
        scene->variants_used = variant + 1;
    int column = (int)(variant % ROW_LENGTH), row = (int)(variant / ROW_LENGTH);
    int steps = column % 2 == 1 ? (column + 1) / 2 : -column / 2;
    character_place(character, (vec3){SPACING * (float)steps, 0, SPACING * (float)-row}, 0);
    character->view.index = scene->characters.count;
    LIST_ADD(scene->characters) = character;
    scene->cast_version++;
    hash_map_add(&scene->characters_by_name, character->name, character);
    outbox_add(&scene->filling, MESSAGE_CHARACTER, name, 0);
    character_catch_up(character);
    return character;
}

Character *scene_need_character(Scene *scene, const char *name, Problem *problem)
{
    Character *character = scene_find_character(scene, name);
    if (character != NULL) {
        character_catch_up(character);
    } else if (scene->characters.count >= (size_t)scene->config->most_characters) {
        problem_set(problem, 0, "past the limit of %d characters in a scene (limits.characters)",
                    scene->config->most_characters);
    } else if (scene_find_prop(scene, name) != NULL) {
        problem_set(problem, 0, "\"%s\" is a prop; give the character another name", name);
    } else {
        character = scene_add_character(scene, name, -1);
        character_start_as_configured(character);
    }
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
    if (!is_in_every_scene(target->name))
        scene_vacate_target(scene, target);
    hash_map_remove(&scene->characters_by_name, character->name);
    character_destroy(character);
    outbox_add(&scene->filling, MESSAGE_REMOVED, target->name, 0);
}
