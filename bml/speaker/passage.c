/* Text on its way to the voice, and the one place where the voice's answers arrive. */
#include "bml/speaker/delivery.h"
#include "bml/speaker/line.h"
#include "bml/speaker/voice_job.h"

#include <string.h>

/* Seconds past its time that a line may wait for a free voice before its sender is told. */
static const double LONG_WAIT = 1;

static const char *choose_voice(Act *act, const Behavior *speech, const Speaker *speaker)
{
    Suggestion name = {.wanted = element_value(speech->element, "voice")};
    const char *voice = name.wanted != NULL ? config_find_voice(speaker->config, &name) : NULL;
    if (name.wanted != NULL && voice == NULL) {
        Problem problem = {0};
        problem_unknown(&problem, 0, "voice", &name);
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "%s", problem.message);
        act->approximate = true;
    }
    return voice != NULL ? voice : speaker->profile->voice;
}

/* The innermost `lang` or `xml:lang` that is round all of the words. */
static const char *language_within(const Element *element, const char *outer)
{
    const char *own = element_value(element, "lang");
    const char *language = own != NULL ? own : outer;
    const Element *description = element_child(element, "description");
    const Element *ssml = description != NULL ? element_child(description, "speak") : element_child(element, "speak");
    const Element *inner = ssml != NULL ? ssml : element_child(element, "text");
    return inner != NULL ? language_within(inner, language) : language;
}

static const char *choose_language(Act *act, const Behavior *speech, const Profile *profile)
{
    const char *language = language_within(speech->element, speech->script->language);
    if (language == NULL || language_is_valid(language))
        return language != NULL ? language : profile->language;
    act_warn(act, CODE_CUSTOM_ATTRIBUTE, "\"%.40s\" is not a language tag, such as \"de\" or \"pt-BR\"", language);
    act->approximate = true;
    return profile->language;
}

static void take_sync_points(Passage *passage, const Delivery *delivery)
{
    size_t count = passage->sync_count = delivery->script.mark_count + 2;
    passage->syncs = arena_alloc(passage->arena, count, sizeof *passage->syncs);
    passage->syncs[0] = "start";
    passage->syncs[count - 1] = "end";
    for (size_t i = 1; i + 1 < count; i++)
        passage->syncs[i] = arena_string(passage->arena, delivery->script.marks[i - 1].id);
    passage->times = arena_alloc(passage->arena, count, sizeof *passage->times);
    passage->timed = delivery->times != NULL ? count : 1;
    if (delivery->times != NULL)
        memcpy(passage->times, delivery->times, count * sizeof *passage->times);
}

/* What the voice has yet to say becomes a part of its own. */
static void split(Passage *passage, LinePart *part, size_t length)
{
    LinePart *rest = passage->awaited = line_add_part(passage->line, part, 0);
    rest->passage = passage;
    rest->to = part->to;
    rest->from = part->to = part->from + length;
    rest->tags = tags_split(&part->tags, length);
    rest->audio = ++passage->line->speaker->jobs->last_id;
    part->ends_passage = false;
    passage->line->in_parts = true;
}

static void pass_on_warnings(const Passage *passage, const Delivery *delivery)
{
    Act *act = passage->line->act;
    if (delivery->waited >= LONG_WAIT)
        line_warn_late(passage->line, "the line waited for a free one", delivery->waited);
    if (delivery->warning != NULL)
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "%s", delivery->warning);
    if (delivery->utterance == NULL)
        return;
    if (delivery->failure != NULL)
        act_warn(
            act, CODE_CUSTOM_ATTRIBUTE, "the recording \"%.128s\" cannot be played, so its text is synthesised: %s",
            passage->speech->script->recording != NULL ? passage->speech->script->recording : "", delivery->failure);
    act->approximate = act->approximate || delivery->failure != NULL || delivery->warning != NULL || delivery->padded;
}

static void deliver(void *waiter, const Delivery *delivery)
{
    Passage *passage = waiter;
    Line *line = passage->line;
    Act *act = line->act;
    LinePart *part = passage->awaited;
    bool is_whole = delivery->times != NULL;
    if (passage->syncs == NULL)
        take_sync_points(passage, delivery);
    passage->awaited = NULL;
    if (delivery->more)
        split(passage, part, delivery->length);
    else
        line->speaker->voice_jobs--;
    line->speaker->last_answer = timeline_time(line->speaker->timeline);
    part->utterance = utterance_retain(delivery->utterance);
    part->text = arena_string(passage->arena, delivery->script.text);
    pass_on_warnings(passage, delivery);

    if (part->utterance == NULL) {
        const char *failure = arena_printf(passage->arena, "the voice failed, so %s is silent: %s",
                                           is_whole ? "the line" : "the rest of the line", delivery->failure);
        if (is_whole && line->stream == NULL) {
            act_set_points(act, passage->syncs, passage->times, passage->sync_count);
            act_ready(act, failure);
            return;
        }
        act_warn(act, act->failure_code, "%s", failure);
        act->approximate = true;
    }
    if (line->stream == NULL)
        line_place_parts(line);
}

static bool names_mark_of(const SyncRef *ref, const Behavior *speech)
{
    return ref->behavior != NULL && strcmp(ref->behavior, speech->id) == 0 && standard_sync_index(ref->sync) < 0;
}

/* Whether its block could not be solved with estimates of the speech's times. */
static bool needs_real_times(const Block *block, const Behavior *speech)
{
    for (size_t i = 0; i < speech->timing_count; i++)
        if (strcmp(speech->timings[i].sync, "start") != 0)
            return true;
    for (const Behavior *other = block->behaviors; other < block->behaviors + block->behavior_count; other++) {
        bool on_mark = false, on_clock = false;
        for (const Timing *timing = other->timings; timing < other->timings + other->timing_count; timing++) {
            on_mark = on_mark || names_mark_of(&timing->ref, speech);
            on_clock = on_clock || timing->ref.sync == NULL;
        }
        if (on_mark && on_clock)
            return true;
    }
    return block->constraint_count > 0;
}

/* What an author tied to a mark needs more notice than a part of a sentence gives. The BML of a whole line is
 * sent before its prediction, so that needs all of its sound. */
static Partition choose_partition(const Passage *passage)
{
    const Block *block = passage->block != NULL ? passage->block : act_block(passage->line->act);
    if (passage->block != NULL)
        return PARTITION_ANYWHERE;
    if (block->tells_bml || needs_real_times(block, passage->speech))
        return PARTITION_NONE;
    return passage->speech->script->mark_count > 0 ? PARTITION_SENTENCES : PARTITION_ANYWHERE;
}

void line_add_passage(Line *line, const Behavior *speech, Block *block, size_t samples)
{
    Speaker *speaker = line->speaker;
    Act *act = line->act;
    if (element_value(speech->element, "timings") != NULL && element_value(speech->element, "audio") == NULL)
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "timings are ignored where there is no audio");
    VoiceRequest voice = {.voice = choose_voice(act, speech, speaker), .rate = speaker->profile->speech_rate};
    voice.language = choose_language(act, speech, speaker->profile);

    Arena *arena = block != NULL ? &block->arena : act->arena;
    LinePart *part = line_add_part(line, NULL, samples);
    Passage *passage = part->passage = arena_alloc(arena, 1, sizeof *passage);
    *passage =
        (Passage){.line = line, .speech = speech, .arena = arena, .block = block, .awaited = part, .offset = NAN};
    passage->language = arena_string(arena, voice.language);
    part->tags = tags_take(speech->script, arena, speaker->profile->face);
    part->to = strlen(speech->script->text);
    Work *work = voice_job_create(speech, &voice, choose_partition(passage), deliver);
    part->audio = passage->ticket = jobs_add(speaker->jobs, work, act->actor, passage);
    speaker->voice_jobs++;
    speaker_set_deadlines(speaker);
}

/* A sync point is reported once, so only the first mark of a name stays. */
static void name_marks(Line *line, Script *script)
{
    size_t kept = 0, most = 2 * (size_t)line->speaker->config->parse_limits.behaviors;
    for (const Mark *mark = script->marks; mark < script->marks + script->mark_count; mark++) {
        if (act_has_mark(line->act, mark->id)) {
            act_warn(line->act, CODE_CUSTOM_ATTRIBUTE, "[mark:%s] is left out: the line has that mark already",
                     mark->id);
        } else if (line->stream->marks++ >= most) {
            act_warn(line->act, CODE_CUSTOM_ATTRIBUTE,
                     "[mark:%s] is left out: past the limit of %zu marks (twice limits.behaviors)", mark->id, most);
        } else {
            act_time_mark(line->act, mark->id, INFINITY);
            script->marks[kept++] = *mark;
        }
    }
    script->mark_count = kept;
}

Block *line_accept_clause(Line *line, Block *block)
{
    if (block->refusal.found) {
        act_warn(line->act, CODE_PARSING_FAILURE, "a clause is left out: %s", block->refusal.message);
        block_free(block);
        return NULL;
    }
    for (const Notice *notice = block->notices; notice != NULL; notice = notice->next)
        act_warn(line->act, notice->code, "%s", notice->message);
    name_marks(line, block->behaviors[0].script);
    return block;
}
