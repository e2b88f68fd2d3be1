/* Seeded random networks, judged by a plain Bellman-Ford over every point. */
#include "bml/timeline/solver.h"
#include "tests/unit/check.h"

enum { NETWORKS = 3000, MOST_ITEMS = 9, MOST_POINTS = FIRST_ITEM_POINT + 7 * MOST_ITEMS, TENTH = 100000 };

static int below(Random *random, int count)
{
    return (int)(random_next(random) % (uint64_t)count);
}

static Network *random_network(uint64_t seed)
{
    Random random = {seed};
    Network *network = network_create(MOST_POINTS);
    int point = FIRST_ITEM_POINT;
    for (int items = 1 + below(&random, MOST_ITEMS); items > 0; items--) {
        bool rigid = below(&random, 4) == 0;
        Item item = {
            .first_point = point, .point_count = 2 + below(&random, 6), .floor = below(&random, 2), .rank = rigid};
        for (; point < item.first_point + item.point_count; point++)
            network->phases[point] =
                (Phase){below(&random, 8) * (Micros)TENTH, rigid ? FLEX_RIGID : (Flex)below(&random, 3)};
        LIST_ADD(network->items) = item;
    }
    network->point_count = point;
    for (int links = below(&random, 2 * (int)network->items.count + 2); links > 0; links--) {
        int from = below(&random, 4) == 0 ? POINT_ORIGIN : FIRST_ITEM_POINT + below(&random, point - FIRST_ITEM_POINT);
        Micros offset = (below(&random, from == POINT_ORIGIN ? 60 : 20) - 10) * (Micros)TENTH;
        Link link = {.type = below(&random, 3) == 0 ? LINK_AT_LEAST : LINK_EQUAL, .from = from, .offset = offset};
        link.to = link.subject = FIRST_ITEM_POINT + below(&random, point - FIRST_ITEM_POINT);
        link.source = (int)network->links.count;
        LIST_ADD(network->links) = link;
    }
    return network;
}

static bool is_kept(const Network *network, int point)
{
    for (size_t i = 0; i < network->items.count; i++) {
        const Item *item = &network->items.items[i];
        if (point >= item->first_point && point < item->first_point + item->point_count)
            return !item->dropped;
    }
    return true;
}

/* Pushes each time up to what the kept demands ask. Returns whether any moved. */
static bool push(const Network *network, Micros *times)
{
    bool moved = false;
#define AT_LEAST(to, from, gap)                                                                                        \
    if (times[to] < times[from] + (gap)) {                                                                             \
        times[to] = times[from] + (gap);                                                                               \
        moved = true;                                                                                                  \
    }
    AT_LEAST(POINT_ORIGIN, POINT_BLOCK_START, 0)
    for (size_t i = 0; i < network->items.count; i++) {
        const Item *item = &network->items.items[i];
        if (item->dropped)
            continue;
        AT_LEAST(item->first_point, item->floor, 0)
        for (int point = item->first_point; point + 1 < item->first_point + item->point_count; point++) {
            bool rigid = network->phases[point].flex == FLEX_RIGID;
            AT_LEAST(point + 1, point, rigid ? network->phases[point].natural : 0)
            if (rigid)
                AT_LEAST(point, point + 1, -network->phases[point].natural)
        }
    }
    for (size_t i = 0; i < network->links.count; i++) {
        const Link *link = &network->links.items[i];
        if (!is_kept(network, link->from) || !is_kept(network, link->to))
            continue;
        AT_LEAST(link->to, link->from, link->offset)
        if (link->type == LINK_EQUAL)
            AT_LEAST(link->from, link->to, -link->offset)
    }
#undef AT_LEAST
    return moved;
}

/* The least shift of the origin with which the kept items fit; -1 if there is none. */
static Micros oracle(const Network *network)
{
    Micros times[MOST_POINTS] = {0};
    for (int round = 0; round <= network->point_count; round++)
        if (!push(network, times))
            return times[POINT_ORIGIN];
    return -1;
}

static void assert_demands_hold(const Network *network, int seed)
{
    Micros times[MOST_POINTS] = {0};
    memcpy(times, network->times, (size_t)network->point_count * sizeof *times);
    assert_that(!push(network, times), "network %d breaks a demand", seed);
}

TEST(every_kept_demand_holds_and_the_block_shifts_no_more_than_it_must)
{
    int shifted = 0;
    for (int seed = 0; seed < NETWORKS; seed++) {
        Network *network = random_network((uint64_t)seed);
        network_solve(network);
        assert_demands_hold(network, seed);
        assert_that(network->times[POINT_ORIGIN] == oracle(network), "network %d is shifted wrongly", seed);
        shifted += network->times[POINT_ORIGIN] > 0;
        network_free(network);
    }
    assert_in_range(shifted, NETWORKS / 50, NETWORKS);
}

TEST(every_conflict_is_real_and_nothing_dropped_could_be_put_back)
{
    int conflicts = 0;
    for (int seed = 0; seed < NETWORKS; seed++) {
        Network *network = random_network((uint64_t)seed);
        bool feasible = oracle(network) >= 0;
        network_solve(network);
        assert_that(feasible == (network->conflicts.count == 0), "network %d is judged wrongly", seed);
        size_t dropped = 0;
        for (size_t i = 0; i < network->items.count; i++)
            dropped += network->items.items[i].dropped;
        assert_int_equal(dropped, network->conflicts.count);
        for (size_t i = 0; i < network->conflicts.count; i++, conflicts++) {
            Item *victim = &network->items.items[network->conflicts.items[i].victim];
            victim->dropped = false;
            assert_that(oracle(network) < 0, "network %d drops an item for nothing", seed);
            victim->dropped = true;
        }
        network_free(network);
    }
    assert_in_range(conflicts, NETWORKS / 2, 10 * NETWORKS);
}

TEST(the_links_and_items_that_a_conflict_names_clash_by_themselves)
{
    for (int seed = 0; seed < NETWORKS; seed++) {
        Network *solved = random_network((uint64_t)seed);
        network_solve(solved);
        for (size_t i = 0; i < solved->conflicts.count; i++) {
            const Conflict *conflict = &solved->conflicts.items[i];
            Network *named = random_network((uint64_t)seed);
            for (size_t k = 0; k < named->items.count; k++)
                named->items.items[k].dropped = true;
            for (int k = 0; k < conflict->item_count; k++)
                named->items.items[conflict->items[k]].dropped = false;
            named->links.count = 0;
            for (int k = 0; k < conflict->source_count; k++)
                LIST_ADD(named->links) = solved->links.items[conflict->sources[k]];
            assert_that(conflict->missing > 0 && (conflict->abridged || oracle(named) < 0),
                        "network %d blames the wrong links", seed);
            network_free(named);
        }
        network_free(solved);
    }
}

TEST(solving_again_while_playing_keeps_the_past_and_drops_nothing)
{
    for (int seed = 0; seed < NETWORKS; seed++) {
        Network *network = random_network((uint64_t)seed);
        network_solve(network);
        Micros before[MOST_POINTS];
        memcpy(before, network->times, (size_t)network->point_count * sizeof *before);
        network->conflicts.count = 0;
        network->running = true;
        network->now = (seed % 30) * (Micros)TENTH + 1;
        for (size_t i = 0; i < network->items.count; i++) {
            Item *item = &network->items.items[i];
            while (!item->dropped && item->reached < item->point_count &&
                   before[item->first_point + item->reached] < network->now)
                item->reached++;
        }
        network_solve(network);
        assert_that(network->conflicts.count == 0, "network %d drops an item on its second solve", seed);
        assert_demands_hold(network, seed);
        for (int point = FIRST_ITEM_POINT; point < network->point_count; point++)
            if (is_kept(network, point))
                assert_that(before[point] < network->now ? network->times[point] == before[point]
                                                         : network->times[point] >= network->now,
                            "network %d moves point %d into or within the past", seed, point);
        network_free(network);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kept_demand_holds_and_the_block_shifts_no_more_than_it_must),
        cmocka_unit_test(every_conflict_is_real_and_nothing_dropped_could_be_put_back),
        cmocka_unit_test(the_links_and_items_that_a_conflict_names_clash_by_themselves),
        cmocka_unit_test(solving_again_while_playing_keeps_the_past_and_drops_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
