#include "bml/body/pipeline/act.h"

BodyAct *act_create(ActKind kind, size_t key_count)
{
    BodyAct *act = memory_zeroed(1, sizeof *act + key_count * sizeof(Key));
    act->kind = kind;
    return act;
}

size_t act_sync_of(const BodyAct *act, int point)
{
    static const size_t OF_FOUR[] = {0, 1, 1, 1, 1, 2, 3};
    if (act->kind == ACT_GESTURE || act->kind == ACT_HEAD || act->kind == ACT_CLIP || act->kind == ACT_REACH)
        return (size_t)point;
    return act->lasting || act->kind == ACT_WALK ? point != AT_START : OF_FOUR[point];
}

void act_spread_times(const BodyAct *act, const double *own, double *seven)
{
    for (int point = 0; point < SYNC_POINTS; point++)
        seven[point] = own[act_sync_of(act, point)];
}

Hands body_act_hands(const BodyAct *act)
{
    return act->kind == ACT_GESTURE ? act->gesture.hands : HANDS_ANY;
}

void body_let_yield(BodyAct *act)
{
    act->yields = true;
}

void body_set_amount(BodyAct *act, float amount)
{
    act->amount = glm_clamp(amount, 0, act->kind == ACT_GESTURE ? 2 : 1);
}

void body_set_owner(BodyAct *act, void *owner)
{
    act->owner = owner;
    if (act->approach != NULL)
        act->approach->owner = owner;
}
