#include "server/vmc/parts.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* VRM 0.x has no preset for surprise, but VRoid's avatars have a clip of this name. */
static const char *const VRM0_NAMES[][2] = {{"aa", "A"},
                                            {"ih", "I"},
                                            {"ou", "U"},
                                            {"ee", "E"},
                                            {"oh", "O"},
                                            {"blink", "Blink"},
                                            {"blinkLeft", "Blink_L"},
                                            {"blinkRight", "Blink_R"},
                                            {"happy", "Joy"},
                                            {"angry", "Angry"},
                                            {"sad", "Sorrow"},
                                            {"relaxed", "Fun"},
                                            {"lookUp", "LookUp"},
                                            {"lookDown", "LookDown"},
                                            {"lookLeft", "LookLeft"},
                                            {"lookRight", "LookRight"},
                                            {"surprised", "Surprised"}};

/* A character's own shapes keep their names. */
static const char *their_name(Arena *arena, VmcFace face, const char *ours, size_t index)
{
    for (size_t i = 0; face != VMC_FACE_VRM1 && i < COUNT_OF(VRM0_NAMES); i++)
        if (strcmp(VRM0_NAMES[i][0], ours) == 0)
            return VRM0_NAMES[i][1];
    if (face == VMC_FACE_ARKIT && index < ARKIT_SHAPE_COUNT)
        return arena_printf(arena, "%c%s", toupper((unsigned char)ours[0]), ours + 1);
    return ours;
}

void vmc_shapes_describe(VmcShapes *shapes, Osc *osc, VmcFace face, const cJSON *names)
{
    for (size_t i = 0; i < shapes->list.count; i++)
        osc_add_floats(osc, "/VMC/Ext/Blend/Val", shapes->list.items[i].theirs, &(float){0}, 1);
    shapes->list.count = 0;
    arena_reset(&shapes->names);
    for (const cJSON *name = names->child; name != NULL; name = name->next) {
        const char *ours = arena_string(&shapes->names, name->valuestring);
        const char *theirs = their_name(&shapes->names, face, ours, shapes->list.count);
        LIST_ADD(shapes->list) = (VmcShape){ours, theirs};
    }
}

/* Those at rest are sent too, or one lost datagram could leave an eye shut. */
void vmc_send_shapes(Osc *osc, const VmcShapes *shapes, const cJSON *weights)
{
    for (size_t i = 0; i < shapes->list.count; i++) {
        const cJSON *weight = json_member(weights, shapes->list.items[i].ours);
        float value = weight != NULL ? (float)weight->valuedouble : 0;
        osc_add_floats(osc, "/VMC/Ext/Blend/Val", shapes->list.items[i].theirs, &value, 1);
    }
    osc_add_floats(osc, "/VMC/Ext/Blend/Apply", NULL, NULL, 0);
}

void vmc_shapes_free(VmcShapes *shapes)
{
    arena_free(&shapes->names);
    free(shapes->list.items);
}
