#include "bml/scene/kinds/kinds.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const char *choose_voice(Act *act, const Profile *profile)
{
    Problem problem = {0};
    int voice = -1;
    if (!element_choice(act->behavior->element, "voice", VOICE_NAMES, &voice, &problem)) {
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "%s", problem.message);
        act->approximate = true;
    }
    return voice >= 0 ? VOICE_NAMES[voice] : profile->voice;
}

static bool prepare(Act *act, Problem *problem)
{
    (void)problem;
    Character *character = act->actor;
    const char *language = element_value(act->behavior->element, "lang");
    if (language != NULL && strncasecmp(language, "en", 2) != 0) {
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "there is no voice for the language \"%.32s\"; it is read as English",
                 language);
        act->approximate = true;
    }
    VoiceRequest voice = {
        .voice = choose_voice(act, character->profile), .language = "", .rate = character->profile->speech_rate};
    Line *line = act->state = arena_alloc(act->arena, 1, sizeof *line);
    *line = (Line){.act = act, .announced = NAN, .cut = INFINITY, .volume = 1};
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
    if (delivery->utterance == NULL) {
        act_ready(act, arena_printf(act->arena, "the voice failed, so the line is silent: %s", failure));
        return;
    }
    if (failure != NULL)
        act_warn(act, CODE_CUSTOM_ATTRIBUTE,
                 "the recording \"%.128s\" cannot be played, so its text is synthesised: %s",
                 act->behavior->script->recording, failure);
    act->approximate = act->approximate || failure != NULL || delivery->padded;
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

void speech_change_volume(Act *act, double time, double volume, double seconds)
{
    Character *character = act->actor;
    Line *line = act->state;
    line->volume = volume;
    if (isnan(line->announced))
        return;
    Message *message = act_message(act, &character->scene->filling, MESSAGE_SPEECH_VOLUME);
    message->time = time + timeline_delay(character->timeline);
    message->volume = volume;
    message->seconds = seconds;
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
                          .attributes = NAMES("voice", "lang"),
                          .prepare = prepare,
                          .play = play,
                          .next_break = next_break,
                          .release = release};
