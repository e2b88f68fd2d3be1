/* Timelines that can refer to each other's blocks, and which of them has the block of an id.
 *
 * Every block that has yet to end is in a hash table. A table of all the finished ones would outgrow what a character
 * may take, so they have a cache, and only an id that is not in it costs a search of every history. */
#include "bml/timeline/plan.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WAYS = 8, FEWEST_SLOTS = 16, NOBODY = UINT16_MAX };

/* Whose block of an id finished last. The seat may have changed hands since, or its history moved on. */
typedef struct {
    uint64_t key : 48, seat : 16;
} Finisher;

typedef struct {
    Finisher ways[WAYS]; /* newest first */
} FinisherSet;

struct Company {
    LIST(Timeline *) seats; /* NULL where one has left */
    size_t members, playing;
    Plan **buckets; /* each a ring, oldest first */
    FinisherSet *sets;
    size_t bucket_count, set_count; /* powers of two */
};

/* Never 0, which marks a way that is not in use. */
static uint64_t key_of(const char *id)
{
    return random_derive(0, id) >> 16 | 1ULL << 47;
}

/* ---- Blocks that have yet to end ---- */

static Plan **bucket_of(const Company *company, uint64_t key)
{
    return &company->buckets[key & (company->bucket_count - 1)];
}

static void link_plan(Company *company, Plan *plan)
{
    Plan **first = bucket_of(company, plan->listing.key);
    if (*first == NULL)
        *first = plan->listing.previous = plan;
    plan->listing.next = *first;
    plan->listing.previous = (*first)->listing.previous;
    plan->listing.previous->listing.next = plan;
    (*first)->listing.previous = plan;
}

static void unlink_plan(Plan **first, const Plan *plan)
{
    plan->listing.previous->listing.next = plan->listing.next;
    plan->listing.next->listing.previous = plan->listing.previous;
    if (*first == plan)
        *first = plan->listing.next != plan ? plan->listing.next : NULL;
}

static void grow_buckets(Company *company)
{
    Plan **old = company->buckets;
    size_t old_count = company->bucket_count;
    company->bucket_count = old_count > 0 ? 2 * old_count : FEWEST_SLOTS;
    company->buckets = memory_zeroed(company->bucket_count, sizeof *company->buckets);
    for (size_t i = 0; i < old_count; i++) {
        for (Plan *plan; (plan = old[i]) != NULL;) {
            unlink_plan(&old[i], plan);
            link_plan(company, plan);
        }
    }
    free(old);
}

static const Plan *find_playing(const Company *company, uint64_t key, const char *id)
{
    const Plan *first = *bucket_of(company, key), *plan = first;
    while (plan != NULL && (plan->listing.key != key || strcmp(plan->id, id) != 0))
        plan = plan->listing.next != first ? plan->listing.next : NULL;
    return plan;
}

/* ---- Finished blocks ---- */

static Finisher *ways_of(const Company *company, uint64_t key)
{
    return company->sets[key & (company->set_count - 1)].ways;
}

/* The way that has the key; or else the oldest. */
static size_t find_way(const Finisher *ways, uint64_t key)
{
    size_t way = 0;
    while (way + 1 < WAYS && ways[way].key != key)
        way++;
    return way;
}

static void remember(Company *company, Finisher finisher)
{
    Finisher *ways = ways_of(company, finisher.key);
    memmove(ways + 1, ways, find_way(ways, finisher.key) * sizeof *ways);
    ways[0] = finisher;
}

static void grow_sets(Company *company)
{
    FinisherSet *old = company->sets;
    size_t old_count = company->set_count;
    company->set_count = old_count > 0 ? 2 * old_count : FEWEST_SLOTS;
    company->sets = memory_zeroed(company->set_count, sizeof *company->sets);
    for (size_t i = 0; i < old_count; i++)
        for (size_t way = WAYS; way-- > 0;)
            if (old[i].ways[way].key != 0)
                remember(company, old[i].ways[way]);
    free(old);
}

static uint16_t search_histories(const Company *company, const char *id)
{
    uint16_t found = NOBODY;
    double latest = -INFINITY;
    for (size_t seat = 0; seat < company->seats.count; seat++) {
        const Timeline *member = company->seats.items[seat];
        double end = member != NULL ? history_end_of(&member->history, id) : NAN;
        if (end >= latest) {
            latest = end;
            found = (uint16_t)seat;
        }
    }
    return found;
}

static bool still_holds(const Company *company, Finisher finisher, const char *id)
{
    const Timeline *member = finisher.seat != NOBODY ? company->seats.items[finisher.seat] : NULL;
    return finisher.seat == NOBODY || (member != NULL && history_has(&member->history, id));
}

static const Timeline *find_finisher(Company *company, uint64_t key, const char *id)
{
    const Finisher *ways = ways_of(company, key);
    Finisher finisher = ways[find_way(ways, key)];
    if (finisher.key != key || !still_holds(company, finisher, id))
        finisher = (Finisher){key, search_histories(company, id)};
    remember(company, finisher);
    return finisher.seat != NOBODY ? company->seats.items[finisher.seat] : NULL;
}

/* ---- The company ---- */

void company_enter(Timeline *timeline, Company *company)
{
    if (company == NULL) {
        company = memory_zeroed(1, sizeof *company);
        grow_buckets(company);
    }
    size_t seat = company->members++ < company->seats.count ? 0 : company->seats.count;
    while (seat < company->seats.count && company->seats.items[seat] != NULL)
        seat++;
    assert(seat < NOBODY); /* limits.characters allows no more. */
    if (seat == company->seats.count)
        LIST_ADD(company->seats) = NULL;
    company->seats.items[seat] = timeline;
    timeline->company = company;
    timeline->seat = (uint16_t)seat;
    if (company->members > company->set_count)
        grow_sets(company);
}

void company_leave(Timeline *timeline)
{
    Company *company = timeline->company;
    company->seats.items[timeline->seat] = NULL;
    if (--company->members > 0)
        return;
    free(company->seats.items);
    free(company->buckets);
    free(company->sets);
    free(company);
}

void company_note_arrival(Plan *plan)
{
    Company *company = plan->timeline->company;
    if (++company->playing > company->bucket_count)
        grow_buckets(company);
    plan->listing.key = key_of(plan->id);
    link_plan(company, plan);
}

void company_note_end(Plan *plan)
{
    Company *company = plan->timeline->company;
    company->playing--;
    unlink_plan(bucket_of(company, plan->listing.key), plan);
    remember(company, (Finisher){plan->listing.key, plan->timeline->seat});
}

const Timeline *company_find(Company *company, const char *block)
{
    uint64_t key = key_of(block);
    const Plan *plan = find_playing(company, key, block);
    return plan != NULL ? plan->timeline : find_finisher(company, key, block);
}
