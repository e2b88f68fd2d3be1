/* The threads that do the scenes' jobs. */
#include "server/stage/backstage.h"

void crew_give_job(Stage *stage, Job *job)
{
    Hub *hub = stage->hub;
    Order *order = order_create(ORDER_JOB, stage, NULL);
    order->job = job;
    if (job->voice == NULL) {
        queue_push(&hub->to_solve, order);
    } else if (queue_length(&hub->to_speak) < (size_t)hub->setup.settings->limits.voice_queue) {
        queue_push(&hub->to_speak, order);
    } else {
        order->result = job_fail(job, "too many lines are waiting for a voice (server.limits.voiceQueue)");
        hub->counters.voice_failures++;
        order_send(order);
    }
}

/* NULL once the hub stops. */
static Order *next_wanted(Queue *queue)
{
    Order *order;
    while ((order = queue_wait(queue)) != NULL && order->stage->ended)
        order_free(order);
    return order;
}

void *solver_main(void *argument)
{
    Hub *hub = argument;
    for (Order *order; (order = next_wanted(&hub->to_solve)) != NULL; order_send(order))
        order->result = job_do(order->job, &(JobTools){0});
    return NULL;
}

void *voice_main(void *argument)
{
    Hub *hub = argument;
    const Settings *settings = hub->setup.settings;
    VoiceWorker worker = {0};
    JobTools tools = {&worker, settings->voice_timeout, hub->stopped, settings->speech_folder, settings->voices};
    for (;;) {
        Problem told_with_the_next_line = {0};
        voice_worker_start(&worker, &told_with_the_next_line);
        Order *order = next_wanted(&hub->to_speak);
        if (order == NULL)
            break;
        double start = clock_now();
        order->result = job_do(order->job, &tools);
        hub->counters.voice_microseconds += (uint64_t)((clock_now() - start) * 1e6);
        hub->counters.utterances++;
        hub->counters.voice_failures += order->result.utterance == NULL;
        order_send(order);
    }
    voice_worker_stop(&worker);
    return NULL;
}
