/* The face shapes and VRM expressions that a clip animates. */
#include "bml/face/act.h"
#include "bml/face/state.h"

/* Both sides of a pair are named by what their names start with. */
static const struct {
    const char *name, *shape;
    float weight;
} VRM_SHAPES[] = {
    {"aa", "jawOpen", 0.7F},          {"ih", "mouthLowerDown", 0.5F},     {"ou", "mouthPucker", 0.8F},
    {"ee", "mouthStretch", 0.6F},     {"oh", "mouthFunnel", 0.8F},        {"blink", "eyeBlink", 1},
    {"blinkLeft", "eyeBlinkLeft", 1}, {"blinkRight", "eyeBlinkRight", 1}, {"relaxed", "mouthSmile", 0.4F}};

static FaceAct *act_for_shapes(const char *name, float weight)
{
    static const char *const ENDINGS[] = {"", "Left", "Right"};
    Component components[COUNT_OF(ENDINGS)];
    size_t count = 0;
    Text full = {0};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        text_clear(&full);
        text_printf(&full, "%s%s", name, ENDINGS[i]);
        int shape = shape_find_arkit(full.bytes);
        if (shape >= 0)
            components[count++] = (Component){.target = shape, .max = {1}, .on = 0.3F, .hold = 1, .off = 0.3F};
    }
    text_free(&full);
    return count > 0 ? face_act_create(ACT_ROUND_TRIP, 0, (Components){components, count}, weight) : NULL;
}

FaceAct *face_prepare_clip_shape(Face *face, const char *name)
{
    FaceAct *act = shape_find_arkit(name) >= 0 ? act_for_shapes(name, 1) : NULL;
    for (size_t i = 0; i < COUNT_OF(VRM_SHAPES) && act == NULL; i++)
        if (name_matches(VRM_SHAPES[i].name, name))
            act = act_for_shapes(VRM_SHAPES[i].shape, VRM_SHAPES[i].weight);
    if (act != NULL)
        return face_queue_adopt(&face->queue, act);
    ExpressionPart part = {.lexeme = name, .amount = 1};
    return face_prepare_expression(face, &(ExpressionRequest){.parts = &part, .part_count = 1}, &(Problem){0});
}
