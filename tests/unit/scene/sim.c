#include "tests/unit/scene/sim.h"

enum { SAMPLE_RATE = 4000 };

static char *with_double_quotes(const char *text)
{
    char *copy = memory_copy_string(text);
    for (char *at = copy; (at = strchr(at, '\'')) != NULL;)
        *at = '"';
    return copy;
}

Sim *sim_create(const char *config)
{
    parse_prepare();
    Sim *sim = memory_zeroed(1, sizeof *sim);
    Problem problem = {0};
    char *text = with_double_quotes(config != NULL ? config : "{}");
    cJSON *user = json_parse(text, strlen(text), &problem);
    sim->config = config_create(user, &problem);
    assert_that(sim->config != NULL, "%s", problem.message);
    cJSON_Delete(user);
    free(text);
    sim->scene = scene_create(sim->config, 1, true);
    sim->messages = cJSON_CreateArray();
    return sim;
}

void sim_destroy(Sim *sim)
{
    for (size_t i = 0; i < sim->held.count; i++)
        job_free(sim->held.items[i]);
    free(sim->held.items);
    scene_destroy(sim->scene);
    config_free(sim->config);
    cJSON_Delete(sim->messages);
    text_free(&sim->xml);
    free(sim);
}

static void keep(Sim *sim, const Message *message)
{
    sim->answered += message->type == MESSAGE_ANSWERED;
    sim->finished += message->type == MESSAGE_FINISHED;
    sim->refused += message->type == MESSAGE_ANSWERED && message->refused;
    wire_message_xml(&sim->xml, message, (WireClock){0});
    Text json = {0};
    if (wire_message_json(&json, message, NULL)) {
        Problem problem = {0};
        cJSON *parsed = json_parse(json.bytes, json.length, &problem);
        assert_that(parsed != NULL, "%s in %s", problem.message, json.bytes);
        cJSON_AddNumberToObject(parsed, "sentAt", (double)(scene_next_tick(sim->scene) - 1) * TICK_TIME);
        cJSON_AddItemToArray(sim->messages, parsed);
    }
    text_free(&json);
}

static const Utterance *speak(const VoiceRequest *voice)
{
    size_t length = strlen(voice->text), count = 0, cue = 0;
    Word *words = memory_zeroed(length + 1, sizeof *words);
    Phoneme *phonemes = memory_zeroed(length + 1, sizeof *phonemes);
    float time = 0;
    for (size_t at = 0; at < length; at += strcspn(voice->text + at, " ") + 1, count++) {
        for (; cue < voice->cue_count && voice->cues[cue].offset <= at; cue++)
            time += voice->cues[cue].pause;
        words[count] = (Word){(uint32_t)at, (uint32_t)strcspn(voice->text + at, " "), time, time + (float)WORD};
        phonemes[count] = (Phoneme){"AA", time, time + (float)WORD, true};
        time += (float)WORD;
    }
    size_t sample_count = (size_t)lroundf(fmaxf(time, 0.05F) * SAMPLE_RATE);
    int16_t *samples = memory_zeroed(sample_count, sizeof *samples);
    for (size_t i = 0; i < sample_count; i++)
        samples[i] = (int16_t)(i % 20 < 10 ? 8000 : -8000);
    Problem problem = {0};
    const Utterance *utterance = utterance_create(
        &(Utterance){SAMPLE_RATE, samples, sample_count, words, count, phonemes, count, NULL}, &problem);
    assert_that(utterance != NULL, "%s", problem.message);
    free(words);
    free(phonemes);
    free(samples);
    return utterance;
}

static void do_job(Sim *sim, Job *job)
{
    static const int16_t SILENCE[2 * SAMPLE_RATE] = {0};
    const Utterance audio = {.rate = SAMPLE_RATE, .samples = SILENCE, .sample_count = COUNT_OF(SILENCE)};
    Problem problem = {.message = "there is no such file"};
    sim->solve_jobs += job->voice == NULL;
    if (job->voice == NULL)
        job_run(job);
    else if (sim->voice_failure != NULL)
        job_set_voice_result(job, NULL, sim->voice_failure);
    else if (job_text_taken(job) > 0)
        job_set_voice_result(job, speak(&(VoiceRequest){.text = job->voice->text + job_text_taken(job)}), NULL);
    else if (job->recording == NULL)
        job_set_voice_result(job, speak(job->voice), NULL);
    else if (sim->timing_file == NULL ||
             !job_set_recording(job, &audio, sim->timing_file, strlen(sim->timing_file), &problem))
        job_set_voice_result(job, speak(job->voice), problem.message);
    scene_finish_job(sim->scene, job);
}

void sim_answer_part(Sim *sim, const char *text)
{
    for (Job *job; (job = scene_take_job(sim->scene)) != NULL;)
        LIST_ADD(sim->held) = job;
    char *words = memory_copy_string(text);
    words[strlen(words) - (words[strlen(words) - 1] == ' ')] = '\0';
    Job *part = job_split(sim->held.items[0], strlen(text));
    assert_non_null(part);
    job_set_voice_result(part, speak(&(VoiceRequest){.text = words}), NULL);
    scene_finish_job(sim->scene, part);
    free(words);
}

void sim_send(Sim *sim, const char *input)
{
    Problem problem = {0};
    char *text = with_double_quotes(input);
    Input *parsed = input_parse(sim->config, text, strlen(text), NULL, false, &problem);
    free(text);
    if (parsed != NULL) {
        scene_submit(sim->scene, parsed, ++sim->requests);
        return;
    }
    Message refusal = wire_refusal(&problem, NULL);
    keep(sim, &refusal);
    sim->refused++;
}

void sim_step(Sim *sim)
{
    for (Job *job; (job = scene_take_job(sim->scene)) != NULL;)
        LIST_ADD(sim->held) = job;
    for (size_t i = 0; i < sim->held.count && !sim->hold_jobs; i++)
        do_job(sim, sim->held.items[i]);
    sim->held.count = sim->hold_jobs ? sim->held.count : 0;
    scene_step(sim->scene);
    MessageList messages = scene_messages(sim->scene);
    for (size_t i = 0; i < messages.count; i++)
        keep(sim, &messages.items[i]);
}

void sim_run_until(Sim *sim, double time)
{
    while (scene_next_tick(sim->scene) < lround(time * TICKS_PER_SECOND))
        sim_step(sim);
}

void sim_finish(Sim *sim)
{
    int64_t limit = scene_next_tick(sim->scene) + 600L * TICKS_PER_SECOND;
    do
        sim_step(sim);
    while (scene_is_busy(sim->scene) && scene_next_tick(sim->scene) < limit);
    assert_that(!scene_is_busy(sim->scene), "a block is still going after ten minutes");
}

Sim *sim_play(const char *input)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, input);
    sim_finish(sim);
    return sim;
}

const char *string_of(const cJSON *object, const char *key)
{
    const char *string = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return string != NULL ? string : "";
}

double number_of(const cJSON *object, const char *key)
{
    const cJSON *number = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNull(number) ? INFINITY : cJSON_GetNumberValue(number);
}

static bool matches(const cJSON *message, const char *type, const char *id)
{
    return strcmp(string_of(message, "type"), type) == 0 &&
           (id == NULL || strcmp(string_of(message, strcmp(type, "prediction") == 0 ? "block" : "id"), id) == 0);
}

int sim_count(const Sim *sim, const char *type, const char *id)
{
    int count = 0;
    for (const cJSON *message = sim->messages->child; message != NULL; message = message->next)
        count += matches(message, type, id);
    return count;
}

const cJSON *sim_last(const Sim *sim, const char *type, const char *id)
{
    const cJSON *last = NULL;
    for (const cJSON *message = sim->messages->child; message != NULL; message = message->next)
        last = matches(message, type, id) ? message : last;
    assert_that(last != NULL, "no %s for %s among %.3000s", type, id != NULL ? id : "anything",
                cJSON_PrintUnformatted(sim->messages));
    return last;
}

double sim_time(const Sim *sim, const char *progress_id)
{
    return number_of(sim_last(sim, "progress", progress_id), "time");
}

const cJSON *sim_predicted_behavior(const Sim *sim, const char *block, const char *behavior)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(sim_last(sim, "prediction", block), "behaviors")->child;
    while (item != NULL && strcmp(string_of(item, "id"), behavior) != 0)
        item = item->next;
    return item;
}

double sim_predicted(const Sim *sim, const char *block, const char *behavior, const char *sync)
{
    return number_of(cJSON_GetObjectItemCaseSensitive(sim_predicted_behavior(sim, block, behavior), "syncs"), sync);
}

const char *sim_warning(const Sim *sim, const char *id, const char *code)
{
    const cJSON *warning = sim_last(sim, "warning", id);
    assert_int_equal(sim_count(sim, "warning", id), 1);
    assert_string_equal(string_of(warning, "code"), code);
    return string_of(warning, "message");
}
