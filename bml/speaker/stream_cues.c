/* The moves that go with a streamed clause. The line is one act, so they are played here in the timeline's stead. */
#include "bml/speaker/stream.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SYNCS = 7 };

/* Once prepared, its act needs nothing more of the clause's block. */
typedef struct {
    Act act;
    const Stream *stream;       /* NULL once that has ended */
    double offsets[MOST_SYNCS]; /* from the start of the line */
    double line_start;          /* that it was played for; NAN before that */
} Cue;

struct StreamCues {
    LIST(Cue) list;
};

static bool prepare(Act *act)
{
    act_lay_out_phases(act);
    Problem problem = {0};
    if (act->kind->prepare(act, &problem))
        return true;
    act_warn(act, act->failure_code, "%s", problem.message);
    return false;
}

static double seconds_to_mark(const Act *speech, const char *mark)
{
    Micros time = 0;
    for (size_t i = 0; i + 1 < speech->sync_count && strcmp(speech->syncs[i], mark) != 0; i++)
        time += speech->phases[i].natural;
    return (double)time / 1e6;
}

/* The points that are tied to the speech are kept, and the rest lie at their natural distances from those. */
static void time_cue(Cue *cue, const StreamPart *part)
{
    const Act *act = &cue->act;
    double *offsets = cue->offsets;
    size_t first_tied = act->sync_count - 1;
    for (size_t i = 0; i < act->sync_count; i++) {
        offsets[i] = i > first_tied ? offsets[i - 1] + (double)act->phases[i - 1].natural / 1e6 : 0;
        for (const Timing *tie = act->behavior->timings; tie < act->behavior->timings + act->behavior->timing_count;
             tie++) {
            if (strcmp(tie->sync, act->syncs[i]) != 0)
                continue;
            offsets[i] = part->offset + seconds_to_mark(&part->act, tie->ref.sync) + tie->ref.offset;
            first_tied = i < first_tied ? i : first_tied;
        }
    }
    for (size_t i = act->sync_count - 1; i-- > 0;)
        offsets[i] = i < first_tied ? fmax(offsets[i + 1] - (double)act->phases[i].natural / 1e6, 0)
                                    : fmin(offsets[i], offsets[i + 1]);
}

void stream_cue_part(Stream *stream, const StreamPart *part)
{
    Streams *streams = &stream->speaker->streams;
    for (size_t i = 0; part->block != NULL && !part->act.silent && i < part->block->behavior_count; i++) {
        const Behavior *behavior = &part->block->behaviors[i];
        if (behavior->script != NULL)
            continue;
        const Kind *const *kind = stream->speaker->kinds;
        while (strcmp((*kind)->name, behavior->element->name) != 0)
            kind++;
        Cue cue = {act_part_of(stream->act, *kind, behavior, &part->block->arena), stream, .line_start = NAN};
        cue.act.seed = random_derive(cue.act.seed + (uint64_t)micros_from(part->offset), behavior->id);
        if (!prepare(&cue.act))
            continue;
        time_cue(&cue, part);
        if (streams->cues == NULL)
            streams->cues = memory_zeroed(1, sizeof *streams->cues);
        LIST_ADD(streams->cues->list) = cue;
    }
}

static void play(Cue *cue, double line_start)
{
    double times[MOST_SYNCS];
    for (size_t i = 0; i < cue->act.sync_count; i++)
        times[i] = line_start + cue->offsets[i];
    cue->line_start = line_start;
    cue->act.times = times;
    cue->act.kind->play(&cue->act);
    cue->act.times = NULL;
}

/* Releases those that are over by `now`, and all of `stopped`. */
static void release_cues(Streams *streams, double now, const Stream *stopped)
{
    struct StreamCues *cues = streams->cues;
    size_t kept = 0;
    for (Cue *cue = cues->list.items; cue < cues->list.items + cues->list.count; cue++) {
        bool is_going = cue->stream != NULL ? cue->stream != stopped : isfinite(cue->line_start);
        if (is_going && !(cue->line_start + cue->offsets[cue->act.sync_count - 1] <= now))
            cues->list.items[kept++] = *cue;
        else
            cue->act.kind->release(&cue->act);
    }
    cues->list.count = kept;
    if (kept > 0)
        return;
    free(cues->list.items);
    free(cues);
    streams->cues = NULL;
}

void streams_play_cues(Speaker *speaker)
{
    struct StreamCues *cues = speaker->streams.cues;
    if (cues == NULL)
        return;
    double now = timeline_time(speaker->timeline);
    for (Cue *cue = cues->list.items; cue < cues->list.items + cues->list.count; cue++) {
        if (cue->stream == NULL || cue->stream->act->times == NULL)
            continue;
        double start = cue->stream->act->times[0];
        if (isnan(cue->line_start) ? start + cue->offsets[0] <= now + HAND_OVER_AHEAD : start != cue->line_start)
            play(cue, start);
    }
    release_cues(&speaker->streams, now, NULL);
}

void stream_leave_cues(const Stream *stream)
{
    Streams *streams = &stream->speaker->streams;
    if (streams->cues != NULL && stream->act->stopped)
        release_cues(streams, -INFINITY, stream);
    for (size_t i = 0; streams->cues != NULL && i < streams->cues->list.count; i++)
        if (streams->cues->list.items[i].stream == stream)
            streams->cues->list.items[i].stream = NULL;
}

void streams_free_cues(Streams *streams)
{
    if (streams->cues != NULL)
        release_cues(streams, INFINITY, NULL);
}
