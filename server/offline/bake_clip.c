#include "server/offline/bake_clip.h"

#include "server/export/baked_clip.h"
#include "server/export/motion_blend.h"
#include "server/system/system.h"

#include <string.h>

/* Seconds after a line's end. The hands of someone who has talked take about that long to come down. */
static const double LINE_TAIL = 2;

typedef struct {
    BakedClip *clip;
    Offline *offline;
    bool is_line;
} Playing;

static void take_message(void *self, const Scene *scene, const Message *message, const ScriptEntry *source)
{
    (void)scene, (void)source;
    baked_clip_message(((Playing *)self)->clip, message);
}

static bool take_frames(void *self, const Scene *scene)
{
    const Playing *playing = self;
    if (playing->is_line && isnan(playing->offline->seconds) && !scene_is_busy(scene))
        playing->offline->seconds = (double)(scene_next_tick(scene) - 1) / TICKS_PER_SECOND + LINE_TAIL;
    return baked_clip_frames(playing->clip, scene);
}

static bool is_loop(const BakeSource *source)
{
    return source->kind == SOURCE_IDLE || source->kind == SOURCE_LISTENING;
}

static bool play(const BakeSource *source, Offline *offline, BakedClip *clip, FILE *messages)
{
    script_free(&offline->script);
    offline->refused = offline->warned = offline->voice_fell_short = false;
    if (!bake_source_load(source, offline, messages))
        return false;
    offline_ensure_character(offline);
    Playing playing = {clip, offline, source->kind == SOURCE_SOUND || source->kind == SOURCE_TEXT};
    return offline_run(offline, &(Observer){take_message, take_frames, &playing, messages}) && !offline->refused;
}

/* The one frame that a character's lines and idle loop share: it stands as it was made, with no idle motion. */
static bool play_rest(const BakeSource *source, Offline *offline, BakedClip *rest, FILE *messages)
{
    BakeSource standing = *source;
    standing.kind = SOURCE_IDLE;
    bool was_still = offline->still;
    offline->still = true;
    offline->variation = 0;
    offline->seconds = 0;
    bool played = play(&standing, offline, rest, messages);
    offline->still = was_still;
    return played;
}

static const WireFrame *rest_of(const BakedClip *rest, const char *character)
{
    for (size_t i = 0; i < rest->motions.count; i++)
        if (strcmp(rest->motions.items[i].character, character) == 0)
            return rest->motions.items[i].frames.items;
    return NULL;
}

static void shape_ends(const BakeSource *source, BakedClip *clip, const BakedClip *rest)
{
    for (size_t i = 0; i < clip->motions.count; i++) {
        MotionTrack *motion = &clip->motions.items[i];
        const WireFrame *frame = rest_of(rest, motion->character);
        if (is_loop(source))
            motion_make_loop(motion, source->kind == SOURCE_IDLE ? frame : NULL);
        else if (frame != NULL)
            motion_meet_rest(motion, frame);
    }
}

/* Blocks are left as their author wrote them. Each clip is a variation of its own, or every line of a game would start
 * with the same blink. The seed is that of the run, so that a speaker has the same habits in all of them. */
static bool perform(const BakeOptions *options, const BakeSource *source, Offline *offline, BakedClip *clip,
                    FILE *messages)
{
    BakedClip rest = *clip;
    bool played = source->kind == SOURCE_BLOCKS || play_rest(source, offline, &rest, messages);
    offline->variation = random_derive(0, source->name);
    offline->seconds = is_loop(source) ? LOOP_SOURCE_SECONDS : NAN;
    played = played && play(source, offline, clip, messages) && !(options->strict && offline->warned);
    if (played)
        shape_ends(source, clip, &rest);
    baked_clip_free(&rest);
    return played;
}

static double length_of(const BakedClip *clip, const Offline *offline)
{
    return clip->is_loop && clip->motions.count > 0 ? (double)(clip->motions.items[0].frames.count - 1) / clip->fps
                                                    : offline_length(offline);
}

Avatars *bake_avatars(const BakeOptions *options, const Settings *settings)
{
    return options->humanoid || options->format->write != motion_track_write_glb ? NULL : settings->avatars;
}

bool bake_clip(const BakeOptions *options, const BakeSource *source, const char *fingerprint, Offline *offline,
               FILE *messages)
{
    Problem problem = {0};
    BakedClip clip = {options->format, options->fps, options->face, bake_avatars(options, offline->settings),
                      .is_loop = is_loop(source)};
    Text stem = {0};
    text_printf(&stem, "%s/%s", options->out, source->name);
    if (source->duplicate != NULL)
        problem_set(&problem, 0, "its clip would have the same name as that of %s", source->duplicate);
    bool baked = !problem.found && perform(options, source, offline, &clip, messages);
    /* The next run tries a voice that failed again. */
    clip.fingerprint = !offline->voice_fell_short || source->kind == SOURCE_SOUND ? fingerprint : NULL;
    baked = baked && make_folders_above(stem.bytes, &problem) &&
            baked_clip_save(&clip, stem.bytes, length_of(&clip, offline), &problem);
    problem.line = source->line;
    if (problem.found)
        print_problem(messages, bake_source_file(source), &problem);
    text_free(&stem);
    baked_clip_free(&clip);
    return baked;
}
