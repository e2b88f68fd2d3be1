/* Seeded random BML, through the whole engine. */
#include "tests/unit/scene/sim.h"

#include <stdio.h>

enum { MOST_BEHAVIORS = 8, MOST_RULES = 24 };

static const struct {
    const char *open, *close;
    const char *syncs[8];
    int sync_count;
} FORMS[] = {
    {"gesture lexeme='BEAT'", "/>", {"start", "ready", "strokeStart", "stroke", "strokeEnd", "relax", "end"}, 7},
    {"head lexeme='NOD'", "/>", {"start", "ready", "strokeStart", "stroke", "strokeEnd", "relax", "end"}, 7},
    {"gaze target='1,1,1'", "/>", {"start", "ready", "relax", "end"}, 4},
    {"emote name='smile'", "/>", {"start", "attackPeak", "relax", "end"}, 4},
    {"speech", ">one <sync id='m'/>two</speech>", {"start", "end", "m"}, 3},
    {"wait duration='0.7'", "/>", {"start", "end"}, 2},
};

/* A sync point plus an offset; with behaviour -1, a time. */
typedef struct {
    int behavior;
    const char *sync;
    double offset;
} Term;

/* left = right, or left <= right. */
typedef struct {
    Term left, right;
    bool equal;
} Rule;

typedef struct {
    Random random;
    int forms[MOST_BEHAVIORS], count;
    Text elements[MOST_BEHAVIORS + MOST_RULES];
    int element_count;
    Rule rules[MOST_RULES];
    int rule_count;
} Draft;

static int below(Random *random, int count)
{
    return (int)(random_next(random) % (uint64_t)count);
}

static Term random_term(Draft *draft, bool may_be_time)
{
    if (may_be_time && below(&draft->random, 3) == 0)
        return (Term){-1, NULL, below(&draft->random, 600) / 100.0 - 0.5};
    int behavior = below(&draft->random, draft->count), form = draft->forms[behavior];
    const char *sync = FORMS[form].syncs[below(&draft->random, FORMS[form].sync_count)];
    return (Term){behavior, sync, below(&draft->random, 2) * (below(&draft->random, 300) / 100.0 - 1)};
}

static void put_term(Text *text, const char *attribute, Term term)
{
    if (term.behavior < 0)
        text_printf(text, " %s='%.2f'", attribute, term.offset);
    else
        text_printf(text, " %s='x%d:%s%+.2f'", attribute, term.behavior, term.sync, term.offset);
}

/* `outside` is a reference that some behaviours start at, or NULL. */
static void draft_block(Draft *draft, uint64_t seed, const char *outside)
{
    *draft = (Draft){.random = {seed}};
    draft->count = 1 + below(&draft->random, MOST_BEHAVIORS);
    for (int i = 0; i < draft->count; i++)
        draft->forms[i] = below(&draft->random, COUNT_OF(FORMS));
    for (int i = 0; i < draft->count; i++) {
        Text *element = &draft->elements[draft->element_count++];
        int form = draft->forms[i], choices = FORMS[form].sync_count - (FORMS[form].sync_count == 3),
            first = below(&draft->random, choices);
        text_printf(element, "<%s id='x%d'", FORMS[form].open, i);
        for (int k = 0, ties = below(&draft->random, 3); k < ties; k++) {
            Rule rule = {{i, FORMS[form].syncs[(first + k) % choices], 0}, random_term(draft, true), true};
            draft->rules[draft->rule_count++] = rule;
            if (outside != NULL && below(&draft->random, 4) == 0)
                text_printf(element, " %s='%s'", rule.left.sync, outside);
            else
                put_term(element, rule.left.sync, rule.right);
        }
        text_put(element, FORMS[form].close);
    }
    for (int i = below(&draft->random, 4); i > 0; i--) {
        Rule rule = {random_term(draft, false), random_term(draft, true), below(&draft->random, 3) == 0};
        draft->rules[draft->rule_count++] = rule;
        Text *element = &draft->elements[draft->element_count++];
        text_put(element, rule.equal ? "<constraint><synchronize" : "<constraint><before");
        put_term(element, "ref", rule.right);
        text_put(element, "><sync");
        put_term(element, "ref", rule.left);
        text_put(element, rule.equal ? "/></synchronize></constraint>" : "/></before></constraint>");
    }
}

static void send_draft(Sim *sim, Draft *draft, const char *attributes, bool shuffled)
{
    for (int i = draft->element_count - 1; i > 0 && shuffled; i--) {
        int other = below(&draft->random, i + 1);
        Text swapped = draft->elements[i];
        draft->elements[i] = draft->elements[other];
        draft->elements[other] = swapped;
    }
    Text block = {0};
    text_printf(&block, "<bml %s>", attributes);
    for (int i = 0; i < draft->element_count; i++) {
        text_put(&block, draft->elements[i].bytes);
        text_free(&draft->elements[i]);
    }
    text_put(&block, "</bml>");
    sim_send(sim, block.bytes);
    text_free(&block);
}

static double time_of(const Sim *sim, Term term)
{
    char id[16];
    snprintf(id, sizeof id, "x%d", term.behavior);
    return term.offset + (term.behavior < 0 ? 0 : sim_predicted(sim, "b", id, term.sync));
}

static void predict(Sim *sim, Draft *draft, int seed, bool shuffled)
{
    cJSON_Delete(sim->messages);
    sim->messages = cJSON_CreateArray();
    draft_block(draft, (uint64_t)seed, NULL);
    send_draft(sim, draft, "id='b' composition='REPLACE'", shuffled);
    sim_step(sim);
}

/* Whether a warning says that the body cannot keep a time that is written so. */
static bool is_said_to_be_missed(const Sim *sim, Term term)
{
    Text written = {0};
    put_term(&written, "", term);
    written.bytes[2] = written.bytes[written.length - 1] = '"';
    bool said = false;
    for (const cJSON *message = sim->messages->child; message != NULL; message = message->next)
        said |= strcmp(string_of(message, "type"), "warning") == 0 &&
                strcmp(string_of(message, "code"), "TIME_NOT_MET") == 0 &&
                strstr(string_of(message, "message"), written.bytes + 2) != NULL;
    text_free(&written);
    return said;
}

TEST(every_accepted_constraint_holds_within_a_millisecond)
{
    Sim *sim = sim_create(NULL);
    int checked = 0;
    for (int seed = 0; seed < 1500; seed++) {
        Draft draft;
        predict(sim, &draft, seed, false);
        /* Times that the author gave all move by the block's one shift, which the bounds on it must allow. */
        double least_shift = 0, most_shift = INFINITY;
        for (int i = 0; i < draft.rule_count; i++) {
            const Rule *rule = &draft.rules[i];
            double gap = time_of(sim, rule->left) - time_of(sim, rule->right);
            if (isnan(gap) || is_said_to_be_missed(sim, rule->left) || is_said_to_be_missed(sim, rule->right))
                continue;
            checked++;
            if (rule->right.behavior >= 0)
                assert_that(gap < 0.001 && (!rule->equal || gap > -0.001), "block %d breaks rule %d by %g s", seed, i,
                            gap);
            least_shift = rule->right.behavior < 0 ? fmax(least_shift, gap) : least_shift;
            most_shift = rule->right.behavior < 0 && rule->equal ? fmin(most_shift, gap) : most_shift;
        }
        assert_that(least_shift < most_shift + 0.001, "block %d misses one of its times", seed);
    }
    assert_in_range(checked, 2000, 100000);
    sim_destroy(sim);
}

TEST(shuffling_the_elements_changes_no_time)
{
    Sim *sim = sim_create(NULL), *shuffled = sim_create(NULL);
    for (int seed = 0; seed < 1500; seed++) {
        Draft draft;
        predict(shuffled, &draft, seed, true);
        predict(sim, &draft, seed, false);
        for (int i = 0; i < draft.count; i++) {
            for (int k = 0; k < FORMS[draft.forms[i]].sync_count; k++) {
                Term term = {i, FORMS[draft.forms[i]].syncs[k], 0};
                double a = time_of(sim, term), b = time_of(shuffled, term);
                assert_that(a == b || (isnan(a) && isnan(b)), "block %d: x%d:%s is %g or %g", seed, i, term.sync, a, b);
            }
        }
    }
    sim_destroy(sim);
    sim_destroy(shuffled);
}

static void send_anything(Sim *sim, Random *random, int *blocks)
{
    static const char *const COMMANDS[] = {
        "{'type':'interrupt'}",
        "{'type':'interrupt','at':'word'}",
        "{'type':'pause'}",
        "{'type':'resume'}",
        "{'type':'resume'}",
        "{'type':'freeze'}",
        "{'type':'thaw'}",
        "{'type':'remove','character':'ann'}",
        "{'type':'anticipator','name':'a','sync':'x','in':0.8}",
        "{'type':'anticipator','name':'a','sync':'x','time':null}",
        "{'type':'anticipator','name':'a','sync':'x','in':-1}",
    };
    static const char *const RELATIONS[] = {"composition='APPEND' x",
                                            "composition='REPLACE' x",
                                            "bmla:chunkAfter",
                                            "bmla:prependBefore",
                                            "bmla:interrupt",
                                            "bmla:onStart",
                                            "bmla:preplan='true' x",
                                            "characterId='ann' x",
                                            "x",
                                            "x"};
    if (below(random, 3) == 0) {
        sim_send(sim, COMMANDS[below(random, COUNT_OF(COMMANDS))]);
        return;
    }
    char attributes[128], outside[64] = "anticipators:a:x";
    int other = *blocks - 3 + below(random, 5);
    snprintf(attributes, sizeof attributes, "id='b%d' %s='b%d'", (*blocks)++,
             RELATIONS[below(random, COUNT_OF(RELATIONS))], other);
    if (below(random, 2) == 0)
        snprintf(outside, sizeof outside, "b%d:x0:%s", other, below(random, 2) == 0 ? "start" : "end+0.3");
    Draft draft;
    draft_block(&draft, random_next(random), outside);
    if (below(random, 5) == 0)
        text_printf(&draft.elements[draft.element_count++], "<interrupt id='i' target='b%d' start='1' %s/>", other,
                    below(random, 2) == 0 ? "include='x0'" : "");
    send_draft(sim, &draft, attributes, false);
}

static void assert_progress_is_orderly(const Sim *sim, int seed)
{
    cJSON *seen = cJSON_CreateObject();
    double latest[2] = {0, 0};
    for (const cJSON *message = sim->messages->child; message != NULL; message = message->next) {
        if (strcmp(string_of(message, "type"), "progress") != 0)
            continue;
        const char *id = string_of(message, "id");
        char related[64];
        assert_that(!cJSON_HasObjectItem(seen, id), "storm %d reports %s twice", seed, id);
        snprintf(related, sizeof related, "%.*s:end", (int)strcspn(id, ":"), id);
        assert_that(!cJSON_HasObjectItem(seen, related), "storm %d reports %s after its block's end", seed, id);
        cJSON_AddNullToObject(seen, id);
        snprintf(related, sizeof related, "%.*s:end", (int)(strrchr(id, ':') - id), id);
        assert_that(sim_count(sim, "progress", related) == 1, "storm %d: %s has no end", seed, id);
        double time = number_of(message, "time"), *before = &latest[string_of(message, "character")[0] == 'a'];
        assert_that(time > *before - EXACT && time < number_of(message, "sentAt") + EXACT &&
                        time > number_of(message, "sentAt") - 2 * TICK_TIME - EXACT,
                    "storm %d reports %s at %g, after %g, sent at %g", seed, id, time, *before,
                    number_of(message, "sentAt"));
        *before = time;
    }
    cJSON_Delete(seen);
}

TEST(in_a_storm_of_inputs_every_block_ends_once_and_progress_keeps_its_order)
{
    for (int seed = 0; seed < 40; seed++) {
        Sim *sim = sim_create("{'timeline':{'waitTimeout':2,'preplanTimeout':5}}");
        Random random = {(uint64_t)seed};
        int blocks = 0;
        for (int input = 0; input < 25; input++) {
            send_anything(sim, &random, &blocks);
            sim->hold_jobs = below(&random, 5) == 0;
            for (int ticks = below(&random, 3) * below(&random, 30); ticks > 0; ticks--)
                sim_step(sim);
        }
        sim->hold_jobs = false;
        sim_send(sim, "{'type':'resume'}");
        sim_finish(sim);
        for (int i = 0; i < blocks; i++) {
            char id[32];
            snprintf(id, sizeof id, "b%d:end", i);
            assert_that(sim_count(sim, "progress", id) == 1, "storm %d: %s came %d times", seed, id,
                        sim_count(sim, "progress", id));
        }
        assert_int_equal(sim->answered, sim->requests);
        assert_int_equal(sim->finished, sim->requests);
        assert_progress_is_orderly(sim, seed);
        sim_destroy(sim);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_accepted_constraint_holds_within_a_millisecond),
        cmocka_unit_test(shuffling_the_elements_changes_no_time),
        cmocka_unit_test(in_a_storm_of_inputs_every_block_ends_once_and_progress_keeps_its_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
