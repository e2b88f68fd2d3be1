/* Props to and from JSON. */
#include "bml/props/prop.h"

#include "bml/math/geometry.h"

#include <stdlib.h>
#include <string.h>

const char *const PROP_SHAPES[] = {"box", "cylinder", "sphere", "chair", "table", NULL};

static const float USUAL_SIZES[][3] = {
    {0.2F, 0.2F, 0.2F}, {0.08F, 0.1F, 0.08F}, {0.1F, 0.1F, 0.1F}, {0.44F, 0.45F, 0.44F}, {1.2F, 0.74F, 0.8F}};

static bool is_color(const char *text)
{
    return text[0] == '#' && strlen(text) == 7 && strspn(text + 1, "0123456789abcdefABCDEF") == 6;
}

bool prop_change_read(const JsonAt *at, float farthest, PropChange *change)
{
    *change = (PropChange){.shape = -1, .size = {NAN}, .position = {NAN}, .yaw = NAN};
    json_choice(at, "shape", PROP_SHAPES, &change->shape);
    json_floats(at, "size", 3, SMALLEST_PROP, LARGEST_PROP, change->size);
    json_floats(at, "position", 3, -farthest, farthest, change->position);
    json_float(at, "yaw", -3600, 3600, &change->yaw);
    json_bool(at, "remove", &change->remove);
    JsonAt model = json_child(at, "model"), color = json_child(at, "color");
    if (json_string(&model, NULL, &change->model) && change->model != NULL && strlen(change->model) > LONGEST_MODEL)
        json_fail(&model, "past the limit of %d bytes", LONGEST_MODEL);
    if (json_string(&color, NULL, &change->color) && change->color != NULL && change->color[0] != '\0' &&
        !is_color(change->color))
        json_fail(&color, "expected a color such as \"#c0392b\"");
    return !at->problem->found;
}

void prop_change_complete(PropChange *change)
{
    change->shape = change->shape >= 0 ? change->shape : PROP_BOX;
    if (isnan(change->size[0]))
        memcpy(change->size, USUAL_SIZES[change->shape], sizeof change->size);
    change->yaw = isnan(change->yaw) ? 0 : change->yaw;
    change->model = change->model != NULL ? change->model : "";
    change->color = change->color != NULL ? change->color : "";
}

static void replace(char **text, const char *with)
{
    if (with == NULL)
        return;
    free(*text);
    *text = with[0] != '\0' ? memory_copy_string(with) : NULL;
}

void prop_change_apply(const PropChange *change, Prop *prop)
{
    bool is_new = prop->size.x == 0, reshaped = change->shape >= 0 && change->shape != (int)prop->shape;
    if (reshaped)
        prop->shape = (PropShape)change->shape;
    if (is_new || reshaped)
        memcpy(prop->size.raw, USUAL_SIZES[prop->shape], sizeof prop->size.raw);
    if (!isnan(change->size[0]))
        memcpy(prop->size.raw, change->size, sizeof prop->size.raw);
    if (!isnan(change->position[0]))
        memcpy(prop->at.position.raw, change->position, sizeof change->position);
    if (!isnan(change->yaw))
        prop->yaw = remainderf(change->yaw, 360) * DEGREES;
    if (prop->holder == NULL)
        prop->at.rotation = glms_quat_normalize(rotation_yaw(prop->yaw));
    PropBox bounds = prop_bounds(prop);
    prop->radius = glms_vec3_norm(moved(bounds.centre, bounds.size, 0.5F));
    replace(&prop->model, change->model);
    replace(&prop->color, change->color);
}

void prop_print(const Prop *prop, Text *out)
{
    text_json_member(out, "shape", PROP_SHAPES[prop->shape]);
    text_put(out, ",\"size\":");
    text_json_numbers(out, prop->size.raw, 3, 4);
    text_put(out, ",\"position\":");
    text_json_numbers(out, prop->at.position.raw, 3, 4);
    text_put(out, ",\"yaw\":");
    text_number(out, prop->yaw / DEGREES, 2);
    text_json_member(out, "model", prop->model);
    text_json_member(out, "color", prop->color);
}
