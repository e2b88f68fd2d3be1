#include "bml/scene/kinds/kinds.h"

#include <math.h>
#include <string.h>

static const char *choose_voice(Act *act, const Character *character)
{
    Suggestion name = {.wanted = element_value(act->behavior->element, "voice")};
    const char *voice = name.wanted != NULL ? config_find_voice(character->scene->config, &name) : NULL;
    if (name.wanted != NULL && voice == NULL) {
        Problem problem = {0};
        problem_unknown(&problem, 0, "voice", &name);
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "%s", problem.message);
        act->approximate = true;
    }
    return voice != NULL ? voice : character->profile->voice;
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

static bool prepare(Act *act, Problem *problem)
{
    (void)problem;
    Character *character = act->actor;
    const Element *element = act->behavior->element;
    if (element_value(element, "timings") != NULL && element_value(element, "audio") == NULL)
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "timings are ignored where there is no audio");
    VoiceRequest voice = {.voice = choose_voice(act, character), .rate = character->profile->speech_rate};
    voice.language = choose_language(act, character->profile);
    Line *line = act->state = arena_alloc(act->arena, 1, sizeof *line);
    *line = (Line){.act = act, .announced = NAN, .cut = INFINITY, .volume = 1};
    line->tags = tags_take(act, character->face);
    line->audio = line->ticket = scene_ask_for_voice(character->scene, line, &voice);
    act->lead = character->profile->speech_lead;
    act->waiting = true;
    return true;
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

void speech_deliver(Line *line, const Delivery *delivery, const char *failure)
{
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

static void play(Act *act)
{
    speaker_add(act->actor, act->state);
}

static double next_break(const Act *act, double now)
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
    Message *message = act_message(line->act, outbox, MESSAGE_SPEECH_VOLUME);
    message->time = time + timeline_delay(((const Character *)line->act->actor)->timeline);
    message->volume = line->volume;
    message->seconds = fmax(line->ramp.end - time, 0);
}

void speech_change_volume(Act *act, double time, double volume, double seconds)
{
    Character *character = act->actor;
    Line *line = act->state;
    line->ramp.from = volume_at(line, time);
    line->ramp.start = time;
    line->ramp.end = time + seconds;
    line->volume = volume;
    if (!isnan(line->announced))
        tell_ramp(line, &character->scene->filling, time);
}

void speech_tell_volume(const Line *line, Outbox *outbox, Message *speech)
{
    double time = fmax(line->act->times[0] + speech->from, line->ramp.start);
    speech->volume = volume_at(line, time);
    if (line->ramp.end > time)
        tell_ramp(line, outbox, time);
}

static void release(Act *act)
{
    Character *character = act->actor;
    Line *line = act->state;
    if (line->ticket != 0)
        scene_abandon_job(character->scene, line->ticket);
    ramps_forget(act);
    speaker_remove(character, line);
    if (line->utterance != NULL)
        utterance_release(line->utterance);
}

const Kind KIND_SPEECH = {.name = "speech",
                          .syncs = TWO_SYNCS,
                          .attributes = NAMES("voice", "lang", "audio", "timings"),
                          .prepare = prepare,
                          .play = play,
                          .next_break = next_break,
                          .release = release};
