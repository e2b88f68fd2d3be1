/* The threads that do the scenes' jobs. */
#include "server/stage/backstage.h"

void crew_give_job(Stage *stage, Job *job)
{
    Hub *hub = stage->hub;
    Order *order = order_create(ORDER_JOB, stage, NULL);
    order->job = job;
    order->settings = stage->settings;
    stage_note_sounds(stage, job);
    if (job->voice == NULL) {
        queue_push_in_turn(&hub->to_solve, &stage->solving, order);
    } else if (queue_length_of(&hub->to_speak, &stage->speaking) < (size_t)stage->settings->limits.voice_queue) {
        queue_push_in_turn(&hub->to_speak, &stage->speaking, order);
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
    VoiceWorker worker = {0};
    for (;;) {
        Problem told_with_the_next_line = {0};
        voice_worker_start(&worker, &told_with_the_next_line);
        Order *order = next_wanted(&hub->to_speak);
        if (order == NULL)
            break;
        double start = clock_now();
        const Settings *settings = order->settings;
        JobTools tools = {&worker, settings->voice_timeout, hub->stopped, settings->speech_folder, settings->voices};
        Problem full = {0};
        order->result = hub_has_memory(hub, &full) ? job_do(order->job, &tools) : job_fail(order->job, full.message);
        histogram_add(&hub->counters.voice_time, clock_now() - start);
        hub->counters.voice_microseconds += (uint64_t)((clock_now() - start) * 1e6);
        hub->counters.utterances++;
        hub->counters.voice_failures += order->result.utterance == NULL;
        order_send(order);
    }
    voice_worker_stop(&worker);
    return NULL;
}
