#include "bml/body/pipeline/habits.h"

Habits habits_of(uint64_t seed)
{
    static const float USUAL[FORM_COUNT] = {
        [FORM_PALM_UP] = 3,  [FORM_EDGE] = 3,    [FORM_PALM_DOWN] = 1, [FORM_UNFOLD] = 2,
        [FORM_SWEEP] = 1.2F, [FORM_LIFT] = 0.8F, [FORM_FINGER] = 0.6F};
    Random random = {seed};
    Habits habits = {.hand = SIDE_RIGHT, .home = (HandHome)(random_next(&random) % HOME_COUNT)};
    habits.size = random_range(&random, 0.88F, 1.15F);
    habits.pace = random_range(&random, 0.9F, 1.12F);
    habits.height = random_range(&random, -0.04F, 0.1F);
    habits.two_handed = random_range(&random, 0.35F, 0.65F);
    habits.trunk = random_range(&random, 0.9F, 1.2F);
    habits.head = random_range(&random, 0.9F, 1.2F);
    habits.head_tilt = random_range(&random, -3, 3) * DEGREES;
    for (HandForm form = 0; form < FORM_COUNT; form++)
        habits.forms[form] = USUAL[form] * random_range(&random, 0.3F, 1.7F);
    return habits;
}

void affect_set_style(Affect *affect, const GestureStyle *style)
{
    affect->style =
        style != NULL ? (Lanes){style->amount - 1, style->speed - 1, style->width - 1, style->lift} : lanes_of(0);
}
