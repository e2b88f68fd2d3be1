#include "server/live/internal.h"

#include <string.h>

/* As Prometheus has it, a name that ends in _total is a counter. */
static void put_metric(Text *out, const char *name, const char *help, double value)
{
    const char *type = strstr(name, "_total") != NULL ? "counter" : "gauge";
    text_printf(out, "# HELP gestus_%s %s\n# TYPE gestus_%s %s\ngestus_%s ", name, help, name, type, name);
    text_number(out, value, 6);
    text_put(out, "\n");
}

/* No metric has a label, so no user's text gets in. */
void runtime_metrics(Runtime *runtime, const NetworkCounts *network, Text *out)
{
    size_t characters = 0, inputs = 0, input_bytes = network->arriving_bytes;
    for (size_t i = 0; i < runtime->scenes.count; i++) {
        characters += runtime->scenes.items[i]->character_count;
        inputs += (size_t)runtime->scenes.items[i]->unplayed_inputs;
        input_bytes += runtime->scenes.items[i]->input_bytes;
    }
    put_metric(out, "connections", "Open sockets and requests.", network->connections);
    put_metric(out, "scenes", "Live scenes.", runtime->scenes.count);
    put_metric(out, "characters", "Characters in all scenes.", characters);
    put_metric(out, "resident_bytes", "Memory in use, without the voices' processes.", memory_resident_bytes());
    put_metric(out, "input_bytes", "Input that is arriving, or waiting for its scene.", input_bytes);
    put_metric(out, "input_queue", "Inputs that their scenes have yet to take.", inputs);
    put_metric(out, "parse_queue", "Inputs waiting to be parsed.", queue_length(&runtime->to_parse));
    put_metric(out, "solve_queue", "Large blocks waiting to be solved.", queue_length(&runtime->to_solve));
    put_metric(out, "voice_queue", "Lines waiting for a voice.", voice_pool_length(&runtime->voices));
    put_metric(out, "speech_bytes", "Sound kept for clients to fetch.", runtime->speech.bytes);

    Counters *counters = &runtime->counters;
    put_metric(out, "ticks_total", "Ticks of all scene threads.", counters->ticks);
    put_metric(out, "late_ticks_total", "Ticks that ended after the next was due.", counters->late_ticks);
    put_metric(out, "tick_seconds_total", "Time spent in ticks.", counters->tick_time.microseconds * 1e-6);
    put_metric(out, "inputs_total", "BML documents and commands.", counters->inputs);
    put_metric(out, "refused_inputs_total", "Inputs that were refused.", counters->refused_inputs);
    put_metric(out, "frames_total", "Frame messages queued for clients.", counters->frames);
    put_metric(out, "dropped_frames_total", "Frame messages that gave way to newer.", counters->dropped_frames);
    put_metric(out, "slow_clients_total", "Clients cut off for not reading their feedback.", counters->overflows);
    put_metric(out, "voice_lines_total", "Lines given to a voice.", counters->utterances);
    put_metric(out, "voice_failures_total", "Lines that were lost.", counters->voice_failures);
    put_metric(out, "voice_late_lines_total", "Lines that the voices could not keep up with.", counters->late_lines);
    put_metric(out, "voice_cancelled_lines_total", "Lines that ended before their voice had said them.",
               counters->voice_cancellations);
    put_metric(out, "voice_seconds_total", "Time spent waiting for voices.", counters->voice_time.microseconds * 1e-6);
    put_metric(out, "rate_limited_total", "Requests refused, and sockets slowed, for their rate.",
               network->rate_refusals);
    put_metric(out, "token_refusals_total", "Requests and inputs that their token did not allow.",
               network->token_refusals);
    put_metric(out, "reloads_total", "Times that the config was reloaded.", network->reloads);
    put_metric(out, "failed_reloads_total", "Reloads that left the old config in place.", network->failed_reloads);
    histogram_print(out, "tick_duration_seconds", "How long ticks took.", &counters->tick_time);
    histogram_print(out, "tick_lateness_seconds", "How long after they were due ticks began.",
                    &counters->tick_lateness);
    histogram_print(out, "synthesis_duration_seconds",
                    "How long lines, or the sentences of long ones, took to synthesise.", &counters->voice_time);
    histogram_print(out, "voice_wait_seconds", "How long past their time those waited for a free voice.",
                    &counters->voice_wait);
}
