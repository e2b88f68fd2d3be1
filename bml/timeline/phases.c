/* Shares out the time between two anchors among the phases that lie there. */
#include "bml/timeline/solver.h"

typedef bool (*Chooser)(const Phase *phases, int count, int index);

static bool absorbs(Phase phase)
{
    return phase.flex == FLEX_HOLD || phase.flex == FLEX_CYCLE;
}

/* Spare time goes after the stroke rather than before it, so that a long pointing is spent on its target. */
static bool in_last_absorbing_run(const Phase *phases, int count, int index)
{
    int after = index;
    while (after < count && absorbs(phases[after]))
        after++;
    for (int later = after; later < count; later++)
        if (absorbs(phases[later]))
            return false;
    return after > index;
}

static bool is_hold(const Phase *phases, int count, int index)
{
    (void)count;
    return phases[index].flex == FLEX_HOLD;
}

static bool is_motion(const Phase *phases, int count, int index)
{
    (void)count;
    return phases[index].flex == FLEX_MOTION || phases[index].flex == FLEX_CYCLE;
}

/* Adds `change` to the chosen lengths in proportion, none going below zero. Returns what is left over. */
static Micros share_out(const Phase *phases, Micros *lengths, int count, Micros change, Chooser chosen)
{
    Micros total = 0;
    int last = -1;
    for (int i = 0; i < count && change != 0; i++) {
        if (chosen(phases, count, i)) {
            total += lengths[i];
            last = i;
        }
    }
    if (last < 0)
        return change;
    Micros wanted = total + change > 0 ? total + change : 0, before = 0, placed = 0;
    for (int i = 0; i <= last; i++) {
        if (!chosen(phases, count, i))
            continue;
        before += lengths[i];
        Micros until = i == last ? wanted : total > 0 ? (Micros)((double)wanted * ((double)before / (double)total)) : 0;
        lengths[i] = until - placed;
        placed = until;
    }
    return total + change - wanted;
}

static void fill_span(Network *network, int from, int to, Micros length)
{
    const Phase *phases = &network->phases[from];
    Micros *lengths = &network->times[from + 1]; /* In place: they turn into times at the end. */
    int count = to - from;
    Micros change = length;
    for (int i = 0; i < count; i++)
        change -= lengths[i] = phases[i].natural;
    change = share_out(phases, lengths, count, change, change > 0 ? in_last_absorbing_run : is_hold);
    share_out(phases, lengths, count, change, is_motion);
    for (int point = from + 1; point <= to; point++)
        network->times[point] += network->times[point - 1];
}

void network_fill_phases(Network *network, const bool *anchors)
{
    for (size_t i = 0; i < network->items.count; i++) {
        const Item *item = &network->items.items[i];
        int anchor = item->first_point, end = item->first_point + item->point_count;
        if (item->dropped)
            continue;
        for (int point = anchor + 1; point < end; point++) {
            if (anchors[point] && point > anchor + 1)
                fill_span(network, anchor, point, network->times[point] - network->times[anchor]);
            anchor = anchors[point] ? point : anchor;
        }
        for (int point = anchor + 1; point < end; point++)
            network->times[point] = network->times[point - 1] + network->phases[point - 1].natural;
    }
}
