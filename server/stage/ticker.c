/* A scene thread. It ticks on absolute deadlines, so a late tick is played late and never skipped. */
#include "server/stage/backstage.h"

#include <stdlib.h>

typedef struct {
    Ticker *ticker;
    LIST(Stage *) stages;
    LIST(Order *) orders;
} Shift;

/* Those that come meanwhile wait for the next tick, so no flood can hold this one up. */
static void take_orders(Shift *shift, double tick_time)
{
    for (size_t waiting = queue_length(&shift->ticker->orders); waiting > 0; waiting--)
        LIST_ADD(shift->orders) = queue_poll(&shift->ticker->orders);

    /* Newcomers learn how the last tick left the scene, and then get all of this one. */
    for (size_t i = 0; i < shift->orders.count; i++) {
        Order *order = shift->orders.items[i];
        if (order->kind == ORDER_OPEN) {
            stage_open(order->stage, tick_time);
            LIST_ADD(shift->stages) = order->stage;
        }
        stage_report(order);
    }
    size_t kept = 0;
    for (size_t i = 0; i < shift->orders.count; i++)
        if (!order_take_turn(shift->orders.items[i], tick_time))
            shift->orders.items[kept++] = shift->orders.items[i];
    shift->orders.count = kept;
}

static void play_tick(Shift *shift, double deadline)
{
    Hub *hub = shift->ticker->hub;
    double start = clock_now();
    take_orders(shift, deadline);
    size_t kept = 0;
    for (size_t i = 0; i < shift->stages.count; i++)
        if (stage_step(shift->stages.items[i]))
            shift->stages.items[kept++] = shift->stages.items[i];
    if (kept < shift->stages.count || queue_length(&hub->news) > 0)
        hub->setup.wake(hub->setup.wake_context);
    shift->stages.count = kept;

    double end = clock_now();
    histogram_add(&hub->counters.tick_time, end - start);
    histogram_add(&hub->counters.tick_lateness, start - deadline);
    hub->counters.ticks++;
    hub->counters.late_ticks += end > deadline + 1.0 / TICKS_PER_SECOND;
    hub->counters.tick_microseconds += (uint64_t)((end - start) * 1e6);
}

void *ticker_main(void *argument)
{
    Shift shift = {.ticker = argument};
    for (Order *first; (first = queue_wait(&shift.ticker->orders)) != NULL;) {
        LIST_ADD(shift.orders) = first;
        double origin = clock_now();
        for (int64_t tick = 0; tick == 0 || shift.stages.count > 0; tick++) {
            double deadline = origin + (double)tick / TICKS_PER_SECOND;
            clock_sleep_until(deadline);
            play_tick(&shift, deadline);
        }
    }
    free(shift.stages.items);
    free(shift.orders.items);
    return NULL;
}
