/* The props of a scene: adding, changing and removing them, and telling clients. */
#include "bml/scene/state.h"

#include <math.h>
#include <stdlib.h>

Prop *scene_find_prop(const Scene *scene, const char *name)
{
    const Target *target = scene_find_target(scene, name);
    return target != NULL ? target->prop : NULL;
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

const char *scene_holder_name(const Scene *scene, const Prop *prop)
{
    for (size_t i = 0; prop->holder != NULL && i < scene->characters.count; i++)
        if (scene->characters.items[i]->body == prop->holder)
            return scene->characters.items[i]->name;
    return NULL;
}

static char *copy_if_any(Arena *arena, const char *text)
{
    return text != NULL ? arena_string(arena, text) : NULL;
}

void prop_announce(const Scene *scene, const Prop *prop, Outbox *outbox)
{
    Arena *arena = &outbox->arena;
    Prop *copy = arena_copy(arena, prop, 1, sizeof *prop);
    copy->name = arena_string(arena, prop->name);
    copy->model = copy_if_any(arena, prop->model);
    copy->color = copy_if_any(arena, prop->color);
    Message *message = outbox_add(outbox, MESSAGE_PROP, NULL, 0);
    message->id = copy->name;
    message->prop = copy;
    message->text = copy_if_any(arena, scene_holder_name(scene, prop));
    message->time = scene_time(scene);
}

void scene_note_prop(Scene *scene, const Prop *prop)
{
    scene->props.version++;
    glm_vec3_copy(prop_focus(prop).raw, prop->target->position);
    prop_announce(scene, prop, &scene->filling);
    for (size_t i = 0; i < scene->characters.count; i++) {
        Character *character = scene->characters.items[i];
        body_notice_props(character->body);
        if (character->handles)
            timeline_reconsider(character->timeline);
    }
}

void scene_stop_settling(Scene *scene, const Prop *prop)
{
    size_t kept = 0;
    for (size_t i = 0; i < scene->settling.count; i++)
        if (scene->settling.items[i].prop != prop)
            scene->settling.items[kept++] = scene->settling.items[i];
    scene->settling.count = kept;
}

static void free_strings(Prop *prop)
{
    free(prop->name);
    free(prop->model);
    free(prop->color);
}

void scene_remove_prop(Scene *scene, Prop *prop)
{
    Target *target = prop->target;
    Props *props = &scene->props;
    size_t kept = 0;
    for (size_t i = 0; i < props->count; i++)
        if (props->items[i] != prop)
            props->items[kept++] = props->items[i];
    props->count = kept;
    scene_stop_settling(scene, prop);
    prop->serial = 0;
    prop->holder = NULL;
    scene_note_prop(scene, prop);
    free_strings(prop);
    *prop = (Prop){0};
    LIST_ADD(scene->spare_props) = prop;
    target->prop = NULL;
    scene_vacate_target(scene, target);
}

static Prop *add_prop(Scene *scene, const char *name, const PropChange *change, Problem *problem)
{
    Target *target = scene_find_target(scene, name);
    if (target != NULL && target->character != NULL)
        problem_set(problem, 0, "\"%s\" is a character; give the prop another name", name);
    else if (is_in_every_scene(name))
        problem_set(problem, 0, "\"%s\" is a target that every scene has; give the prop another name", name);
    else if (isnan(change->position[0]))
        problem_set(problem, 0, "there is no prop \"%s\" yet, and a new one needs a \"position\"", name);
    else if (scene->props.count >= (size_t)scene->config->most_props)
        problem_set(problem, 0, "past the limit of %d props in a scene (limits.props)", scene->config->most_props);
    if (problem->found)
        return NULL;
    Prop *prop = scene->spare_props.count > 0 ? scene->spare_props.items[--scene->spare_props.count]
                                              : memory_zeroed(1, sizeof *prop);
    prop->name = memory_copy_string(name);
    prop->serial = ++scene->props.version;
    LIST_ADD(scene->props) = prop;
    prop->target = target != NULL ? target : scene_add_target(scene, name);
    prop->target->prop = prop;
    return prop;
}

bool scene_change_prop(Scene *scene, const char *name, const PropChange *change, Problem *problem)
{
    Prop *prop = scene_find_prop(scene, name);
    if (change->remove) {
        if (prop != NULL)
            scene_remove_prop(scene, prop);
        return true;
    }
    if (prop == NULL && (prop = add_prop(scene, name, change, problem)) == NULL)
        return false;
    if (!isnan(change->position[0]) || !isnan(change->yaw) || change->shape >= 0 || !isnan(change->size[0])) {
        scene_stop_settling(scene, prop);
        prop->holder = NULL;
    }
    prop_change_apply(change, prop);
    scene_note_prop(scene, prop);
    return true;
}

void scene_take_config_props(Scene *scene, const Config *old)
{
    Problem checked = {0};
    JsonAt root = json_root(scene->config->document, &checked), props = json_child(&root, "props");
    const cJSON *before = old != NULL ? json_member(old->document, "props") : NULL;
    for (const cJSON *was = before != NULL ? before->child : NULL; was != NULL; was = was->next)
        if (json_member(props.value, was->string) == NULL)
            scene_change_prop(scene, was->string, &(PropChange){.remove = true}, &checked);
    JSON_EACH (entry, &props) {
        PropChange change;
        if (cJSON_Compare(entry.value, json_member(before, entry.key), true) ||
            !prop_change_read(&entry, FARTHEST_POSITION, &change))
            continue;
        prop_change_complete(&change);
        scene_change_prop(scene, entry.key, &change, &(Problem){0});
    }
}

void scene_free_props(Scene *scene)
{
    for (size_t i = 0; i < scene->props.count; i++) {
        free_strings(scene->props.items[i]);
        free(scene->props.items[i]);
    }
    for (size_t i = 0; i < scene->spare_props.count; i++)
        free(scene->spare_props.items[i]);
    free(scene->settling.items);
    free(scene->props.items);
    free(scene->spare_props.items);
}
