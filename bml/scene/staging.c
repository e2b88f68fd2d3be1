/* Where the characters of a scene are, and what they sit on. */
#include "bml/scene/state.h"

bool scene_read_neighbour(const void *asker, size_t index, Footprint *footprint)
{
    const Scene *scene = ((const Character *)asker)->scene;
    if (index >= scene->characters.count)
        return false;
    const Character *character = scene->characters.items[index];
    *footprint = character != asker ? body_footprint(character->body) : (Footprint){0};
    footprint->target = character->target->position;
    return true;
}

const Prop *scene_find_seat(const Scene *scene, const char *name, Problem *problem)
{
    const Prop *seat = scene_find_prop(scene, name);
    if (seat != NULL)
        return seat;
    Suggestion suggestion = {.wanted = name};
    for (size_t i = 0; i < scene->props.count; i++)
        suggestion_offer(&suggestion, scene->props.items[i]->name);
    if (suggestion.best != NULL)
        problem_unknown(problem, 0, "seat", &suggestion);
    else
        problem_set(problem, 0, "there is no prop \"%.128s\" to sit on; add one with the command \"prop\"", name);
    return NULL;
}
