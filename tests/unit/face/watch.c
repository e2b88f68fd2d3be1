#include "tests/unit/face/watch.h"

Show *watch_create(const char *config, bool still)
{
    Show *show = show_create(config);
    scene_destroy(show->scene);
    show->scene = scene_create(show->config, 1, still);
    show_send(show, "{'type':'create'}");
    show_step(show);
    return show;
}

double watch_time(const Show *show)
{
    return (double)(scene_next_tick(show->scene) - 1) * TICK_TIME;
}

float watch_weight(const Show *show, const char *shape)
{
    const CharacterView *character = scene_character(show->scene, 0);
    WireFrame frame;
    wire_frame_capture(&frame, character, FACE_SET_ARKIT);
    for (int i = frame.shape_count; i-- > 0;)
        if (strcmp(face_shape_name(character->face, FACE_SET_ARKIT, i), shape) == 0)
            return frame.weights[i];
    return 0;
}

float watch_weight_at(Show *show, const char *shape, double time)
{
    while (watch_time(show) < time - TICK_TIME / 2)
        show_step(show);
    return watch_weight(show, shape);
}

static void begin_pulse(Course *course, double gap, double now)
{
    if (course->pulses++ == 0) {
        course->first_start = now;
        return;
    }
    course->shortest_gap = fmin(course->shortest_gap, gap);
    course->longest_gap = fmax(course->longest_gap, gap);
}

static void end_pulse(Course *course, double length, float peak)
{
    course->shortest = fmin(course->shortest, length);
    course->longest = fmax(course->longest, length);
    course->lowest_peak = fminf(course->lowest_peak, peak);
    course->highest_peak = fmaxf(course->highest_peak, peak);
}

Course watch_course(Show *show, const char *shape, double until)
{
    float last = watch_weight(show, shape), peak = 0;
    Course course = {.least = last, .most = last, .shortest_gap = INFINITY, .shortest = INFINITY, .lowest_peak = 1};
    double start = NAN, ticks = 0;
    while (watch_time(show) < until - TICK_TIME / 2) {
        show_step(show);
        float weight = watch_weight(show, shape);
        double now = watch_time(show);
        if (weight > 0 && last == 0) {
            begin_pulse(&course, now - start, now);
            start = now;
            peak = 0;
        } else if (weight == 0 && last > 0 && !isnan(start)) {
            end_pulse(&course, now - start, peak);
        }
        peak = fmaxf(peak, weight);
        course.least = fminf(course.least, weight);
        course.most = fmaxf(course.most, weight);
        course.steepest = fmaxf(course.steepest, fabsf(weight - last));
        course.share += weight > 0;
        ticks++;
        last = weight;
    }
    course.share /= fmax(ticks, 1);
    return course;
}

double watch_say(Show *show, const char *text)
{
    Text command = {0};
    text_printf(&command, "{'type':'say','block':'line','text':'%s'}", text);
    int before = show_count(show, "progress", "line:speech:start");
    show_send(show, command.bytes);
    text_free(&command);
    for (int tick = 0; show_count(show, "progress", "line:speech:start") == before; tick++) {
        assert_that(tick < 10 * TICKS_PER_SECOND, "the line did not start");
        show_step(show);
    }
    return show_time(show, "line:speech:start");
}
