#include "tests/unit/face/watch.h"

Sim *watch_create(const char *config, bool still)
{
    Sim *sim = sim_create(config);
    scene_destroy(sim->scene);
    sim->scene = scene_create(sim->config, 1, still);
    sim_send(sim, "{'type':'create'}");
    sim_step(sim);
    return sim;
}

double watch_time(const Sim *sim)
{
    return (double)(scene_next_tick(sim->scene) - 1) * TICK_TIME;
}

float watch_weight(const Sim *sim, const char *shape)
{
    const CharacterView *character = scene_character(sim->scene, 0);
    WireFrame frame;
    wire_frame_capture(&frame, character, FACE_SET_ARKIT);
    for (int i = frame.shape_count; i-- > 0;)
        if (strcmp(face_shape_name(character->face, FACE_SET_ARKIT, i), shape) == 0)
            return frame.weights[i];
    return 0;
}

float watch_weight_at(Sim *sim, const char *shape, double time)
{
    while (watch_time(sim) < time - TICK_TIME / 2)
        sim_step(sim);
    return watch_weight(sim, shape);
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

Course watch_course(Sim *sim, const char *shape, double until)
{
    float last = watch_weight(sim, shape), peak = 0;
    Course course = {.least = last, .most = last, .shortest_gap = INFINITY, .shortest = INFINITY, .lowest_peak = 1};
    double start = NAN, ticks = 0;
    while (watch_time(sim) < until - TICK_TIME / 2) {
        sim_step(sim);
        float weight = watch_weight(sim, shape);
        double now = watch_time(sim);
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

double watch_say(Sim *sim, const char *text)
{
    Text command = {0};
    text_printf(&command, "{'type':'say','block':'line','text':'%s'}", text);
    int before = sim_count(sim, "progress", "line:speech:start");
    sim_send(sim, command.bytes);
    text_free(&command);
    for (int tick = 0; sim_count(sim, "progress", "line:speech:start") == before; tick++) {
        assert_that(tick < 10 * TICKS_PER_SECOND, "the line did not start");
        sim_step(sim);
    }
    return sim_time(sim, "line:speech:start");
}
