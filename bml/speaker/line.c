#include "bml/speaker/line.h"

#include "bml/speaker/delivery.h"
#include "bml/speaker/voice_job.h"

#include <math.h>
#include <string.h>

static const char *choose_voice(Act *act, const Speaker *speaker)
{
    Suggestion name = {.wanted = element_value(act->behavior->element, "voice")};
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

static const char *choose_language(Act *act, const Profile *profile)
{
    const char *language = language_within(act->behavior->element, act->behavior->script->language);
    if (language == NULL || language_is_valid(language))
        return language != NULL ? language : profile->language;
    act_warn(act, CODE_CUSTOM_ATTRIBUTE, "\"%.40s\" is not a language tag, such as \"de\" or \"pt-BR\"", language);
    act->approximate = true;
    return profile->language;
}

static void take_sync_points(Act *act, const Delivery *delivery)
{
    size_t count = delivery->script.mark_count + 2;
    const char **syncs = arena_alloc(act->arena, count, sizeof *syncs);
    syncs[0] = "start";
    syncs[count - 1] = "end";
    for (size_t i = 1; i + 1 < count; i++)
        syncs[i] = arena_string(act->arena, delivery->script.marks[i - 1].id);
    act->syncs = syncs;
    act->sync_count = count;
    act->phases = arena_alloc(act->arena, count, sizeof *act->phases);
    for (size_t i = 0; i + 1 < count; i++)
        act->phases[i] = (Phase){delivery->times[i + 1] - delivery->times[i], FLEX_RIGID};
    act->claim = (Claim){.parts = PART_VOICE, .to = count - 1, .what = "the voice"};
}

static void deliver(void *waiter, const Delivery *delivery, const char *failure)
{
    Line *line = waiter;
    Act *act = line->act;
    line->ticket = 0;
    take_sync_points(act, delivery);
    if (delivery->warning != NULL)
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "%s", delivery->warning);
    if (delivery->utterance == NULL) {
        act_ready(act, arena_printf(act->arena, "the voice failed, so the line is silent: %s", failure));
        return;
    }
    if (failure != NULL)
        act_warn(act, CODE_CUSTOM_ATTRIBUTE,
                 "the recording \"%.128s\" cannot be played, so its text is synthesised: %s",
                 act->behavior->script->recording, failure);
    act->approximate = act->approximate || failure != NULL || delivery->warning != NULL || delivery->padded;
    line->text = arena_string(act->arena, delivery->script.text);
    line->utterance = utterance_retain(delivery->utterance);
    act_ready(act, NULL);
}

void line_prepare(Speaker *speaker, Act *act)
{
    const Element *element = act->behavior->element;
    if (element_value(element, "timings") != NULL && element_value(element, "audio") == NULL)
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "timings are ignored where there is no audio");
    VoiceRequest voice = {.voice = choose_voice(act, speaker), .rate = speaker->profile->speech_rate};
    voice.language = choose_language(act, speaker->profile);
    Line *line = act->state = arena_alloc(act->arena, 1, sizeof *line);
    *line = (Line){.act = act, .speaker = speaker, .announced = NAN, .cut = INFINITY, .volume = 1};
    line->tags = tags_take(act, speaker->face);
    line->audio = line->ticket =
        jobs_add(speaker->jobs, voice_job_create(act->behavior, &voice, deliver), act->actor, line);
    act->lead = speaker->profile->speech_lead;
    act->waiting = true;
}

double line_next_break(const Act *act, double now)
{
    const Utterance *utterance = ((const Line *)act->state)->utterance;
    for (size_t i = 0; i < utterance->word_count && act->times[0] + utterance->words[i].start < now; i++)
        if (act->times[0] + utterance->words[i].end > now)
            return act->times[0] + utterance->words[i].end;
    return now;
}

static double volume_at(const Line *line, double time)
{
    double left = line->ramp.end - time, whole = line->ramp.end - line->ramp.start;
    return left > 0 && whole > 0 ? line->volume + (line->ramp.from - line->volume) * fmin(left / whole, 1)
                                 : line->volume;
}

/* From `time`, on the timeline's clock. */
static void tell_ramp(const Line *line, Outbox *outbox, double time)
{
    Message *message =
        act_message(line->act, line->speaker->name, line->speaker->requests, outbox, MESSAGE_SPEECH_VOLUME);
    message->time = time + timeline_delay(line->speaker->timeline);
    message->volume = line->volume;
    message->seconds = fmax(line->ramp.end - time, 0);
}

void line_change_volume(Act *act, double time, double volume, double seconds)
{
    Line *line = act->state;
    line->ramp.from = volume_at(line, time);
    line->ramp.start = time;
    line->ramp.end = time + seconds;
    line->volume = volume;
    if (!isnan(line->announced))
        tell_ramp(line, line->speaker->outbox, time);
}

/* It may add a message, for what is left of a ramp; so it comes last. */
static void tell_volume(const Line *line, Outbox *outbox, Message *speech)
{
    double time = fmax(line->act->times[0] + speech->from, line->ramp.start);
    speech->volume = volume_at(line, time);
    if (line->ramp.end > time)
        tell_ramp(line, outbox, time);
}

static const double TICK = 1.0 / TICKS_PER_SECOND;

/* A start that moves by less than this is not worth telling again. */
static const double UNHEARD = 0.001;

void line_play(Act *act)
{
    Line *line = act->state, **link = &line->speaker->lines;
    while (*link != NULL && *link != line)
        link = &(*link)->next;
    *link = line;
}

void line_announce(const Line *line, Outbox *outbox, double from)
{
    Message *message = act_message(line->act, line->speaker->name, line->speaker->requests, outbox, MESSAGE_SPEECH);
    message->time = line->announced;
    message->text = arena_string(&outbox->arena, line->text);
    message->utterance = utterance_retain(line->utterance);
    message->audio = line->audio;
    message->from = from;
    message->is_part = line->act->whole != NULL;
    message->part = line->act->part;
    tell_volume(line, outbox, message);
}

/* Only a word that was finished counts as spoken. */
void line_tell_stop(const Line *line, Outbox *outbox)
{
    const Word *words = line->utterance->words;
    size_t count = 0;
    while (count < line->utterance->word_count && line->announced + words[count].end <= line->cut + UNHEARD)
        count++;
    Word last = count > 0 ? words[count - 1] : (Word){0};
    Message *message =
        act_message(line->act, line->speaker->name, line->speaker->requests, outbox, MESSAGE_SPEECH_STOP);
    message->time = line->cut;
    message->text = arena_substring(&outbox->arena, line->text, last.offset + last.length);
    message->last_word = message->text + last.offset;
}

static void cut(Speaker *speaker, Line *line, double at)
{
    if (isnan(line->announced) || at >= line->cut - UNHEARD)
        return;
    line->cut = at;
    line_tell_stop(line, speaker->outbox);
}

void line_release(Act *act)
{
    Line *line = act->state;
    Speaker *speaker = line->speaker;
    if (line->ticket != 0)
        jobs_abandon(speaker->jobs, line->ticket);
    for (Line **link = &speaker->lines; *link != NULL; link = &(*link)->next) {
        if (*link == line) {
            *link = line->next;
            break;
        }
    }
    tags_end(&line->tags, act, speaker->face);
    if (act->stopped && act->whole == NULL)
        cut(speaker, line,
            fmax(act->stop_at, timeline_time(speaker->timeline) - TICK) + timeline_delay(speaker->timeline));
    if (line->utterance != NULL)
        utterance_release(line->utterance);
}

void line_keep_clients_told(Line *line)
{
    Speaker *speaker = line->speaker;
    const Act *act = line->act;
    double now = speaker_time(speaker), delay = timeline_delay(speaker->timeline);
    double start = timeline_is_paused(speaker->timeline) ? INFINITY : act->times[0] + delay;
    if (!isnan(line->announced) && fabs(start - line->announced) > UNHEARD) {
        cut(speaker, line, now);
        line->announced = NAN;
    }
    if (isnan(line->announced) && start - now < act->lead + TICK - UNHEARD && act->times[0] < act->stop_at) {
        line->announced = start;
        line->cut = INFINITY;
        line_announce(line, speaker->outbox, now - start > TICK ? now - start : 0);
    }
    if (act->stop_at < act->times[act->sync_count - 1])
        cut(speaker, line, act->stop_at + delay);
}
