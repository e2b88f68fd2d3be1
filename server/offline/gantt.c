#include "server/offline/gantt.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unicode/utf8.h>

enum { FEWEST_COLUMNS = 40, MOST_COLUMNS = 240, WIDEST_LABEL = 28, TICK_SPACING = 8 };

typedef struct {
    Text *out;
    int columns, margin; /* the bars lie between the two */
    double seconds;      /* that the bars span */
} Chart;

static int clamp(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

static bool starts_character(char byte)
{
    return !U8_IS_TRAIL(byte);
}

static int width_of(const char *text)
{
    int width = 0;
    for (; *text != '\0'; text++)
        width += starts_character(*text);
    return width;
}

/* Appends up to `most` characters, ending in ~ if there are more, and returns how many. */
static int put_clipped(Text *out, const char *text, int most)
{
    int whole = width_of(text), kept = whole > most ? most - 1 : whole;
    for (int width = 0; *text != '\0' && (width += starts_character(*text)) <= kept; text++)
        text_append(out, (unsigned char)*text < ' ' ? " " : text, 1);
    text_put(out, whole > most ? "~" : "");
    return whole > most ? most : whole;
}

/* Adds an item to a list that wraps under the bars. `column` is 0 before the first. */
static void put_wrapped(const Chart *chart, int *column, const char *item)
{
    bool fits = *column > 0 && *column + 2 + width_of(item) <= chart->columns;
    if (fits)
        text_put(chart->out, "  ");
    else
        text_printf(chart->out, "%s%*s", *column > 0 ? "\n" : "", chart->margin, "");
    *column = (fits ? *column + 2 : chart->margin) + put_clipped(chart->out, item, chart->columns - chart->margin);
}

static int cell_at(const Chart *chart, double time)
{
    int last = chart->columns - chart->margin - 1;
    return (int)lround(fmin(fmax(time / chart->seconds, 0), 1) * last);
}

static void put_row(const Chart *chart, const char *label, const char *cells)
{
    int length = chart->columns - chart->margin;
    while (length > 0 && cells[length - 1] == ' ')
        length--;
    int width = put_clipped(chart->out, label, chart->margin - 2);
    text_printf(chart->out, "%*s%.*s\n", chart->margin - width, "", length, cells);
}

/* 1, 2 or 5 times a power of ten. */
static double round_step_above(double least)
{
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void draw_axis(const Chart *chart)
{
    int cells = chart->columns - chart->margin;
    char numbers[MOST_COLUMNS], ruler[MOST_COLUMNS];
    memset(numbers, ' ', sizeof numbers);
    memset(ruler, '-', sizeof ruler);
    double step = round_step_above(chart->seconds * TICK_SPACING / (cells - 1));
    for (int tick = 0; tick * step <= chart->seconds * (1 + 1e-9); tick++) {
        char number[32];
        int cell = cell_at(chart, tick * step), length = snprintf(number, sizeof number, "%g", tick * step);
        ruler[cell] = '+';
        if (cell + length <= cells)
            memcpy(numbers + cell, number, (size_t)length);
    }
    put_row(chart, "seconds", numbers);
    put_row(chart, "", ruler);
}

/* What is drawn between a sync point and the next. */
static char phase_symbol(const PredictedBehavior *behavior, size_t from)
{
    const char *sync = behavior->syncs[from], *next = behavior->syncs[from + 1];
    if (strcmp(behavior->kind, "speech") == 0)
        return '~';
    if (strcmp(sync, "start") == 0 && name_is_among(next, NAMES("ready", "attackPeak")))
        return '/';
    if (name_is_among(next, NAMES("strokeStart", "relax")))
        return '-';
    return strcmp(sync, "relax") == 0 ? '\\' : '=';
}

/* Where sync points share a cell, the later of these wins. */
static const char POINT_SYMBOLS[] = ":|^*";

static char point_symbol(const PredictedBehavior *behavior, const char *sync)
{
    if (name_is_among(sync, NAMES("start", "end")))
        return '|';
    if (strcmp(behavior->kind, "speech") == 0)
        return '^';
    return name_is_among(sync, NAMES("stroke", "attackPeak")) ? '*' : ':';
}

static void draw_bar(const Chart *chart, const PredictedBehavior *behavior, char *cells)
{
    const double *times = behavior->times;
    for (size_t i = 0; i + 1 < behavior->sync_count && isfinite(times[i]); i++) {
        int last = cell_at(chart, times[i + 1]);
        for (int cell = cell_at(chart, times[i]); cell <= last; cell++)
            cells[cell] = phase_symbol(behavior, i);
        if (!isfinite(times[i + 1]))
            cells[last] = '>';
    }
    for (size_t i = 0; i < behavior->sync_count && isfinite(times[i]); i++) {
        char *cell = &cells[cell_at(chart, times[i])], symbol = point_symbol(behavior, behavior->syncs[i]);
        const char *rank = strchr(POINT_SYMBOLS, *cell);
        if (rank == NULL || rank < strchr(POINT_SYMBOLS, symbol))
            *cell = symbol;
    }
}

static void put_time(Text *out, double time)
{
    if (isfinite(time))
        text_printf(out, "%.2f", time);
    else
        text_put(out, "?");
}

static void draw_behavior(const Chart *chart, const PredictedBehavior *behavior)
{
    char cells[MOST_COLUMNS];
    memset(cells, ' ', sizeof cells);
    draw_bar(chart, behavior, cells);
    Text text = {0};
    text_printf(&text, "%s %s", behavior->id, behavior->kind);
    put_row(chart, text.bytes, cells);

    int column = 0;
    for (size_t i = 0; i < behavior->sync_count; i++) {
        text_clear(&text);
        text_printf(&text, "%s ", behavior->syncs[i]);
        put_time(&text, behavior->times[i]);
        put_wrapped(chart, &column, text.bytes);
    }
    if (behavior->realised != NULL && strcmp(behavior->realised, "exactly") != 0) {
        text_clear(&text);
        text_printf(&text, "(played %s)", behavior->realised);
        put_wrapped(chart, &column, text.bytes);
    }
    text_put(chart->out, "\n");
    text_free(&text);
}

static void draw_heading(const Chart *chart, const char *character, const Feedback *prediction)
{
    Text heading = {0};
    text_printf(&heading, "Block %s for %s, from ", prediction->block, character);
    put_time(&heading, prediction->start);
    text_put(&heading, " to ");
    put_time(&heading, prediction->end);
    text_put(&heading, " s");
    put_clipped(chart->out, heading.bytes, chart->columns);
    text_put(chart->out, "\n");
    text_free(&heading);
}

void gantt_draw(Text *out, const char *character, const Feedback *prediction, int columns)
{
    Chart chart = {.out = out, .columns = clamp(columns, FEWEST_COLUMNS, MOST_COLUMNS)};
    int label = (int)strlen("seconds");
    bool open_ended = false;
    for (size_t i = 0; i < prediction->behavior_count; i++) {
        const PredictedBehavior *behavior = &prediction->behaviors[i];
        label = clamp(width_of(behavior->id) + 1 + width_of(behavior->kind), label, WIDEST_LABEL);
        for (size_t sync = 0; sync < behavior->sync_count; sync++) {
            open_ended |= !isfinite(behavior->times[sync]);
            chart.seconds = fmax(chart.seconds, isfinite(behavior->times[sync]) ? behavior->times[sync] : 0);
        }
    }
    chart.margin = clamp(label, 1, chart.columns / 3) + 2;
    chart.seconds = open_ended ? chart.seconds * 1.1 + 0.5 : fmax(chart.seconds, 0.1);

    draw_heading(&chart, character, prediction);
    if (prediction->behavior_count > 0)
        draw_axis(&chart);
    for (size_t i = 0; i < prediction->behavior_count; i++)
        draw_behavior(&chart, &prediction->behaviors[i]);
}

void gantt_legend(Text *out, int columns)
{
    static const char *const ITEMS[] = {"/ prepare", "- hold",       "= move",
                                        "* peak",    "\\ retract",   "~ speak",
                                        "^ mark",    ": sync point", "> end not yet known"};
    Chart chart = {.out = out, .columns = clamp(columns, FEWEST_COLUMNS, MOST_COLUMNS)};
    int column = 0;
    for (size_t i = 0; i < COUNT_OF(ITEMS); i++)
        put_wrapped(&chart, &column, ITEMS[i]);
    text_put(out, "\n");
}
