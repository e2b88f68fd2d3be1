/* The microphone speaks for the default character, as a client with no mailbox. */
#include "server/stage/backstage.h"

/* On the microphone's thread. */
static void submit(void *stage, const char *command)
{
    Order *order = order_create(ORDER_INPUT, stage, NULL);
    order->stage->unplayed_inputs++;
    order_set_command(order, command);
    order_send(order);
}

void hub_start_listening(Hub *hub)
{
    Problem problem = {0};
    Stage *stage = stage_enter(hub, "default", &problem);
    if (stage == NULL || !microphone_start(hub->setup.microphone, submit, stage, &problem))
        complain("%s, so --microphone moves no lips", problem.message);
}
