#include "bml/body/drivers/head.h"

#include <string.h>

static const float AGILITY[MOST_CHANNELS] = {45, 55, 40};
static const Key AT_REST;
static const float TOP_ACCELERATION = 75, ORDINARY_AMOUNT = 0.5F;

/* The angles that the words of a held direction stand for. */
static const float WORD_PITCH = 12 * DEGREES, WORD_YAW = 18 * DEGREES, WORD_TILT = 10 * DEGREES;

/* Words joined by `_`, such as Down_Aside_Left. After Aside, a side is that of the tilt. */
static bool read_direction(const char *lexeme, vec3s *turn)
{
    bool aside = false;
    float side = 0;
    *turn = xyz(0, 0, 0);
    do {
        char word[8] = {0};
        size_t length = strcspn(lexeme, "_");
        if (length >= sizeof word)
            return false;
        memcpy(word, lexeme, length);
        if (name_matches(word, "up") || name_matches(word, "down"))
            turn->raw[HEAD_DOWN] = name_matches(word, "up") ? -WORD_PITCH : WORD_PITCH;
        else if (name_matches(word, "left") || name_matches(word, "right"))
            side = name_matches(word, "left") ? 1 : -1;
        else if (name_matches(word, "aside"))
            aside = true;
        else
            return false;
        lexeme += length;
    } while (*lexeme++ != '\0');
    turn->raw[HEAD_TILT] = aside ? (side != 0 ? side : 1) * WORD_TILT : 0;
    turn->raw[HEAD_LEFT] = side * WORD_YAW * (aside ? 0.2F : 1);
    return true;
}

static void arrange(const HeadMove *move, float repetition, uint64_t seed, HeadAct *head, float *phases)
{
    int cycle = move->key_count - STEP_STROKE;
    float repeats = (repetition > 0 ? repetition : 1) * (float)move->repeat;
    *head = (HeadAct){.key_count = move->key_count, .holds = cycle == 1, .seed = seed};
    memcpy(head->keys, move->keys, sizeof head->keys);
    if (cycle == 1 && repeats > 1) {
        head->keys[head->key_count++] = move->keys[STEP_READY];
        cycle++;
    }
    head->swings = (int)glm_max(roundf(repeats * (float)cycle) - 1, 0);
    head->cycle = repetition == 0 && !head->holds ? cycle : 0;
    head->holds |= head->swings == 0;

    Random random = {seed};
    float tempo = random_range(&random, 0.93F, 1.07F);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        phases[phase] = move->phases[phase] * tempo;
    phases[PHASE_FOLLOW] *= (float)(head->swings > 0 ? head->swings : 1);
}

BodyAct *head_prepare(const Inputs *in, const HeadRequest *request, Problem *problem)
{
    HeadMove held = {.phases = {0.1F, 0, 0.4F, 0.1F, 0.5F, 0.55F}, .repeat = 1, .key_count = STEP_FIRST_SWING};
    const HeadMove *move = library_find(&in->config->head_moves, request->lexeme, NULL, NULL);
    if (move == NULL && read_direction(request->lexeme, &held.keys[STEP_STROKE]))
        move = &held;
    if (move == NULL) {
        library_find(&in->config->head_moves, request->lexeme, "head movement", problem);
        return NULL;
    }
    BodyAct *act = act_create(ACT_HEAD, 0);
    arrange(move, glm_clamp(request->repetition, 0, 100), request->seed, &act->head, act->phases);
    body_set_amount(act, request->amount);
    return act;
}

typedef struct {
    const HeadAct *head;
    float amount;
    bool revised;
} KeySource;

/* Each repeat is a little smaller than the last, and none is quite on its axis. */
static void read_key(const void *source, int step, Key *key)
{
    const KeySource *from = source;
    const HeadAct *head = from->head;
    int after = step > STEP_STROKE ? step - STEP_STROKE : 0, cycle = head->key_count - STEP_STROKE;
    vec3s turn = head->keys[step == STEP_READY ? STEP_READY : STEP_STROKE + after % cycle];
    float size = from->amount / ORDINARY_AMOUNT * (0.55F + 0.45F / (1 + 0.4F * (float)after / (float)cycle));
    size *= 1 + 0.15F * random_noise(head->seed, 0.61 * step + 0.3);
    *key = (Key){0};
    for (int i = 0; i < HEAD_CHANNELS; i++) {
        float stray = 0.15F * random_noise(head->seed + 1 + (uint64_t)i, 0.5) * turn.raw[(i + 1) % HEAD_CHANNELS];
        key->at[i] = size * (turn.raw[i] + stray);
    }
}

void head_start(Head *head, uint64_t seed)
{
    head->random.state = seed;
    head->next_nod = 1.5;
    track_start(&head->listening.track, HEAD_CHANNELS, AGILITY, &(Key){0});
    for (int i = 0; i < HEAD_PLAYBACKS; i++)
        head->playbacks[i] = head->listening;
}

static void come_back(HeadPlayback *playback, float seconds)
{
    track_move(&playback->track, &(Key){0}, glm_max(seconds, 1.6F * track_time_to(&playback->track, &(Key){0})),
               EASE_SMOOTH);
    playback->act = NULL;
    playback->busy = false;
}

static void play(HeadPlayback *playback, const KeySource *source, const double *times, const float *phases, double now,
                 float seconds)
{
    const HeadAct *head = source->head;
    double filled[SYNC_POINTS];
    memcpy(filled, times, sizeof filled);
    if (head->cycle > 0 && isfinite(times[AT_RELAX]))
        filled[AT_STROKE_END] = times[AT_RELAX]; /* It has no pose to hold, so it goes on. */
    KeySequence sequence = {filled,   phases, head->swings, head->cycle, false,
                            read_key, source, false,        false,       source->revised};
    player_step(&playback->player, &playback->track, &sequence, now, seconds);
    bool over =
        playback->player.finished ? !head->holds || now >= times[AT_RELAX] : now >= player_deadline(times) + TICK;
    if (over)
        come_back(playback, (float)fmin(times[AT_END] - now, 2 * phases[PHASE_RETRACT]));
}

/* The quietest free playback, or else the one whose act is oldest. */
static HeadPlayback *playback_for_new_act(Head *head)
{
    HeadPlayback *best = &head->playbacks[0];
    for (HeadPlayback *playback = best + 1; playback < head->playbacks + HEAD_PLAYBACKS; playback++) {
        bool better = playback->act == NULL
                          ? best->act != NULL || (track_arrived(&playback->track) && !track_arrived(&best->track))
                          : best->act != NULL && act_is_later(best->act, playback->act);
        best = better ? playback : best;
    }
    return best;
}

static void start_acts(Head *head, const Inputs *in, HeadLayer *layer)
{
    for (BodyAct *act = in->acts; act != NULL; act = act->next) {
        if (act->kind != ACT_HEAD || act->spent || act->head.taken || in->clock < act->times[AT_START] ||
            !isfinite(act->times[AT_READY]) || in->clock >= player_deadline(act->times))
            continue;
        HeadPlayback *playback = playback_for_new_act(head);
        act->head.taken = playback->busy = true;
        layer->still = false;
        playback->act = act;
        player_begin(&playback->player);
    }
}

static void start_listening_nod(Head *head, const Inputs *in, HeadLayer *layer)
{
    float repetition = random_range(&head->random, 0, 1) < 0.45F ? 2 : 1;
    arrange(in->config->nod, repetition, random_next(&head->random), &head->nod, head->nod_phases);
    head->nod_amount = random_range(&head->random, 0.16F, 0.32F);
    head->nod_times[AT_START] = in->age;
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        head->nod_times[phase + 1] = head->nod_times[phase] + 1.1F * head->nod_phases[phase];
    head->listening.busy = true;
    layer->still = false;
    player_begin(&head->listening.player);
}

static void nod_along(Head *head, const Inputs *in, HeadLayer *layer, bool listening)
{
    float per_minute = in->config->ambient.listening_nods;
    const SpeechOutlook *heard = in->moment.heard;
    /* Where it can hear the speaker, it nods as a phrase ends: about one in two, at the usual rate. */
    double early = heard != NULL ? 36 / glm_max(per_minute, 1) : 0;
    bool due = in->age >= head->next_nod - early && (heard == NULL || heard->phrase.end < 0.15F);
    if (!listening || per_minute == 0) {
        head->next_nod = in->age + 1.5;
    } else if (due && (layer->still || !head->listening.busy)) {
        start_listening_nod(head, in, layer);
        head->next_nod = in->age + 60 / per_minute * random_range(&head->random, 0.5F, 1.5F);
    }
    if (layer->still)
        return;
    if (head->listening.busy)
        play(&head->listening, &(KeySource){&head->nod, head->nod_amount, false}, head->nod_times, head->nod_phases,
             in->age, TICK);
    else
        track_step(&head->listening.track, &AT_REST, TICK);
}

void head_step(Head *head, const Inputs *in, HeadLayer *layer)
{
    start_acts(head, in, layer);
    Lanes sum = {0};
    bool asked = false, still = true;
    for (HeadPlayback *playback = head->playbacks; playback < head->playbacks + HEAD_PLAYBACKS && !layer->still;
         playback++) {
        const BodyAct *act = playback->act;
        asked |= act != NULL;
        if (act != NULL)
            play(playback, &(KeySource){&act->head, act->eased_amount.value, act->owner != NULL}, act->times,
                 act->phases, in->clock, in->rate * TICK);
        else if (!playback->track.still)
            track_step(&playback->track, &AT_REST, TICK);
        still &= act == NULL && playback->track.still;
        sum += lanes_load(playback->track.value.at);
    }
    nod_along(head, in, layer, in->moment.manner == MANNER_LISTENING && !asked && !in->still);
    if (!layer->still) {
        sum += lanes_load(head->listening.track.value.at);
        sum = lanes_soft_clamp(sum, lanes_of(-0.65F), lanes_of(0.65F), lanes_of(0.2F));
        layer->still = still && !head->listening.busy && head->listening.track.still;
    }
    limiters_step(&layer->turn, sum * in->presence.value, TOP_ACCELERATION);
}

Needs head_plan(const BodyAct *act, const double *times)
{
    Key stroke;
    read_key(&(KeySource){&act->head, act->amount, true}, STEP_STROKE, &stroke);
    double given = times[AT_STROKE] - times[AT_START];
    return (Needs){AT_STROKE, player_least_seconds(keys_time_between(AGILITY, HEAD_CHANNELS, &AT_REST, &stroke), given),
                   INFINITY, 0};
}

Setback head_setback(const Head *head, const Inputs *in, const BodyAct *act)
{
    const double *times = act->times;
    if (clock_passed(in, times[AT_STROKE]))
        return (Setback){0};
    const BodyAct *newest = NULL;
    for (const HeadPlayback *playback = head->playbacks; playback < head->playbacks + HEAD_PLAYBACKS; playback++) {
        if (playback->act == act) {
            double stroke = player_stroke_time(&playback->player, &playback->track, times, in->clock);
            return stroke > times[AT_STROKE] + TICK ? late_until(act, AT_STROKE, stroke) : (Setback){0};
        }
        newest = playback->act != NULL && act_is_later(playback->act, newest) ? playback->act : newest;
    }
    return act->head.taken && !clock_about_to_pass(in, times[AT_STROKE]) ? taken_by(newest, SETBACK_LOST, "the head")
                                                                         : (Setback){0};
}

void head_let_go(Head *head, const BodyAct *act)
{
    for (int i = 0; i < HEAD_PLAYBACKS; i++)
        if (head->playbacks[i].act == act)
            come_back(&head->playbacks[i], 1.3F * act->phases[PHASE_RETRACT]);
}
