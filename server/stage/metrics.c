#include "server/stage/backstage.h"

#include <string.h>

/* As Prometheus has it, a name that ends in _total is a counter. */
static void put_metric(Text *out, const char *name, const char *help, double value)
{
    const char *type = strstr(name, "_total") != NULL ? "counter" : "gauge";
    text_printf(out, "# HELP gestus_%s %s\n# TYPE gestus_%s %s\ngestus_%s ", name, help, name, type, name);
    text_number(out, value, 6);
    text_put(out, "\n");
}

void hub_metrics(Hub *hub, size_t connections, Text *out)
{
    size_t characters = 0;
    for (size_t i = 0; i < hub->stages.count; i++)
        characters += hub->stages.items[i]->character_count;
    put_metric(out, "connections", "Open sockets and requests.", connections);
    put_metric(out, "scenes", "Live scenes.", hub->stages.count);
    put_metric(out, "characters", "Characters in all scenes.", characters);
    put_metric(out, "parse_queue", "Inputs waiting to be parsed.", queue_length(&hub->to_parse));
    put_metric(out, "solve_queue", "Large blocks waiting to be solved.", queue_length(&hub->to_solve));
    put_metric(out, "voice_queue", "Lines waiting for a voice.", queue_length(&hub->to_speak));
    put_metric(out, "speech_bytes", "Sound kept for clients to fetch.", hub->clips.bytes);

    Counters *counters = &hub->counters;
    put_metric(out, "ticks_total", "Ticks of all scene threads.", counters->ticks);
    put_metric(out, "late_ticks_total", "Ticks that ended after the next was due.", counters->late_ticks);
    put_metric(out, "tick_seconds_total", "Time spent in ticks.", counters->tick_microseconds * 1e-6);
    put_metric(out, "inputs_total", "BML documents and commands.", counters->inputs);
    put_metric(out, "refused_inputs_total", "Inputs that were refused.", counters->refused_inputs);
    put_metric(out, "frames_total", "Frame messages queued for clients.", counters->frames);
    put_metric(out, "dropped_frames_total", "Frame messages that gave way to newer.", counters->dropped_frames);
    put_metric(out, "slow_clients_total", "Clients cut off for not reading their feedback.", counters->overflows);
    put_metric(out, "voice_lines_total", "Lines given to a voice.", counters->utterances);
    put_metric(out, "voice_failures_total", "Lines that were lost.", counters->voice_failures);
    put_metric(out, "voice_seconds_total", "Time spent waiting for voices.", counters->voice_microseconds * 1e-6);
}
