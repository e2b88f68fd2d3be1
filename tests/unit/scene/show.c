#include "tests/unit/scene/show.h"

enum { SAMPLE_RATE = 4000 };

static char *with_double_quotes(const char *text)
{
    char *copy = memory_copy_string(text);
    for (char *at = copy; (at = strchr(at, '\'')) != NULL;)
        *at = '"';
    return copy;
}

Show *show_create(const char *config)
{
    input_prepare_parser();
    Show *show = memory_zeroed(1, sizeof *show);
    Problem problem = {0};
    char *text = with_double_quotes(config != NULL ? config : "{}");
    cJSON *user = json_parse(text, strlen(text), &problem);
    show->config = config_create(user, &problem);
    assert_that(show->config != NULL, "%s", problem.message);
    cJSON_Delete(user);
    free(text);
    show->scene = scene_create(show->config, 1, true);
    show->messages = cJSON_CreateArray();
    return show;
}

void show_destroy(Show *show)
{
    for (size_t i = 0; i < show->held.count; i++)
        job_free(show->held.items[i]);
    free(show->held.items);
    scene_destroy(show->scene);
    config_free(show->config);
    cJSON_Delete(show->messages);
    text_free(&show->xml);
    free(show);
}

static void keep(Show *show, const Message *message)
{
    show->answered += message->type == MESSAGE_ANSWERED;
    show->finished += message->type == MESSAGE_FINISHED;
    show->refused += message->type == MESSAGE_ANSWERED && message->refused;
    wire_message_xml(&show->xml, message, (WireClock){0});
    Text json = {0};
    if (wire_message_json(&json, message, NULL)) {
        Problem problem = {0};
        cJSON *parsed = json_parse(json.bytes, json.length, &problem);
        assert_that(parsed != NULL, "%s in %s", problem.message, json.bytes);
        cJSON_AddNumberToObject(parsed, "sentAt", (double)(scene_next_tick(show->scene) - 1) * TICK_TIME);
        cJSON_AddItemToArray(show->messages, parsed);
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
    const Utterance *utterance =
        utterance_create(&(Utterance){SAMPLE_RATE, samples, sample_count, words, count, phonemes, count}, &problem);
    assert_that(utterance != NULL, "%s", problem.message);
    free(words);
    free(phonemes);
    free(samples);
    return utterance;
}

static void do_job(Show *show, Job *job)
{
    static const int16_t SILENCE[2 * SAMPLE_RATE] = {0};
    const Utterance audio = {.rate = SAMPLE_RATE, .samples = SILENCE, .sample_count = COUNT_OF(SILENCE)};
    Problem problem = {.message = "there is no such file"};
    show->solve_jobs += job->voice == NULL;
    if (job->voice == NULL)
        job_run(job);
    else if (show->voice_failure != NULL)
        job_set_voice_result(job, NULL, show->voice_failure);
    else if (job->recording == NULL)
        job_set_voice_result(job, speak(job->voice), NULL);
    else if (show->timing_file == NULL ||
             !job_set_recording(job, &audio, show->timing_file, strlen(show->timing_file), &problem))
        job_set_voice_result(job, speak(job->voice), problem.message);
    scene_finish_job(show->scene, job);
}

void show_send(Show *show, const char *input)
{
    Problem problem = {0};
    char *text = with_double_quotes(input);
    Input *parsed = input_parse(show->config, text, strlen(text), NULL, false, &problem);
    free(text);
    if (parsed != NULL) {
        scene_submit(show->scene, parsed, ++show->requests);
        return;
    }
    Message refusal = wire_refusal(&problem, NULL);
    keep(show, &refusal);
    show->refused++;
}

void show_step(Show *show)
{
    for (Job *job; (job = scene_take_job(show->scene)) != NULL;)
        LIST_ADD(show->held) = job;
    for (size_t i = 0; i < show->held.count && !show->hold_jobs; i++)
        do_job(show, show->held.items[i]);
    show->held.count = show->hold_jobs ? show->held.count : 0;
    scene_step(show->scene);
    MessageList messages = scene_messages(show->scene);
    for (size_t i = 0; i < messages.count; i++)
        keep(show, &messages.items[i]);
}

void show_run_until(Show *show, double time)
{
    while (scene_next_tick(show->scene) < lround(time * TICKS_PER_SECOND))
        show_step(show);
}

void show_finish(Show *show)
{
    int64_t limit = scene_next_tick(show->scene) + 600L * TICKS_PER_SECOND;
    do
        show_step(show);
    while (scene_is_busy(show->scene) && scene_next_tick(show->scene) < limit);
    assert_that(!scene_is_busy(show->scene), "a block is still going after ten minutes");
}

Show *show_play(const char *input)
{
    Show *show = show_create(NULL);
    show_send(show, input);
    show_finish(show);
    return show;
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

int show_count(const Show *show, const char *type, const char *id)
{
    int count = 0;
    for (const cJSON *message = show->messages->child; message != NULL; message = message->next)
        count += matches(message, type, id);
    return count;
}

const cJSON *show_last(const Show *show, const char *type, const char *id)
{
    const cJSON *last = NULL;
    for (const cJSON *message = show->messages->child; message != NULL; message = message->next)
        last = matches(message, type, id) ? message : last;
    assert_that(last != NULL, "no %s for %s among %.3000s", type, id != NULL ? id : "anything",
                cJSON_PrintUnformatted(show->messages));
    return last;
}

double show_time(const Show *show, const char *progress_id)
{
    return number_of(show_last(show, "progress", progress_id), "time");
}

const cJSON *show_predicted_behavior(const Show *show, const char *block, const char *behavior)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(show_last(show, "prediction", block), "behaviors")->child;
    while (item != NULL && strcmp(string_of(item, "id"), behavior) != 0)
        item = item->next;
    return item;
}

double show_predicted(const Show *show, const char *block, const char *behavior, const char *sync)
{
    return number_of(cJSON_GetObjectItemCaseSensitive(show_predicted_behavior(show, block, behavior), "syncs"), sync);
}

const char *show_warning(const Show *show, const char *id, const char *code)
{
    const cJSON *warning = show_last(show, "warning", id);
    assert_int_equal(show_count(show, "warning", id), 1);
    assert_string_equal(string_of(warning, "code"), code);
    return string_of(warning, "message");
}
