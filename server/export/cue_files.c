/* The two files that hold cues: a film's CSV, and a baked clip's JSON. */
#include "server/export/cues.h"

#include "server/system/system.h"

#include <inttypes.h>
#include <string.h>

enum { SHEET_VERSION = 1, MOST_SHEET_BYTES = 256 << 20, TIME_DECIMALS = 6, WEIGHT_DECIMALS = 3 };

/* Half of the last decimal: a time that is written as a frame's own belongs to that frame. */
static const double ROUNDING = 0.5e-6;

static const char *const KIND_NAMES[] = {"sync", "event", "line", "word", "phoneme"};

static void flush(Text *text, FILE *file)
{
    fwrite(text_string(text), 1, text->length, file);
    text_clear(text);
}

/* A spreadsheet would run a cell that starts like a formula. */
static void put_cell(Text *row, const char *text)
{
    bool quoted = strpbrk(text, ",\"\r\n") != NULL;
    text_put(row, quoted ? ",\"" : ",");
    if (text[0] != '\0' && strchr("=+-@\t\r", text[0]) != NULL)
        text_put(row, "'");
    for (; *text != '\0'; text++)
        text_append(row, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    text_put(row, quoted ? "\"" : "");
}

void cues_write_csv(const Cues *cues, int fps, int64_t frame_count, FILE *file)
{
    Text row = {0};
    fputs("frame,last_frame,time,end,type,character,id,text\n", file);
    for (size_t i = 0; i < cues->list.count; i++) {
        const TimedCue *cue = &cues->list.items[i];
        int64_t first = (int64_t)floor((cue->time + ROUNDING) * fps);
        int64_t last = (int64_t)floor((cue->end - ROUNDING) * fps);
        if (cue->kind == CUE_PHONEME || first >= frame_count)
            continue;
        text_printf(&row, "%" PRId64 ",%" PRId64 ",%.*f,%.*f,%s", first, last > first ? last : first, TIME_DECIMALS,
                    cue->time, TIME_DECIMALS, cue->end, KIND_NAMES[cue->kind]);
        put_cell(&row, cue->character);
        put_cell(&row, cue->id);
        put_cell(&row, cue->text);
        text_put(&row, "\n");
        flush(&row, file);
    }
    text_free(&row);
}

static void put_member(Text *out, const char *before, const char *value)
{
    text_put(out, before);
    text_json_string(out, value);
}

static bool shape_moves(const MotionTrack *motion, int shape)
{
    for (size_t frame = 0; frame < motion->frames.count; frame++)
        if (motion->frames.items[frame].weights[shape] >= 0.0005F)
            return true;
    return false;
}

static void write_weights(const MotionTrack *motion, Text *out, FILE *file)
{
    const char *separator = "\n   ";
    for (int shape = 0; shape < motion->shape_count; shape++) {
        if (!shape_moves(motion, shape))
            continue;
        put_member(out, separator, motion->shapes[shape]);
        for (size_t frame = 0; frame < motion->frames.count; frame++) {
            text_put(out, frame > 0 ? "," : ":[");
            text_number(out, motion->frames.items[frame].weights[shape], WEIGHT_DECIMALS);
        }
        text_put(out, "]");
        flush(out, file);
        separator = ",\n   ";
    }
}

static void put_cue(Text *out, const TimedCue *cue)
{
    text_printf(out, "{\"type\":\"%s\",\"time\":", KIND_NAMES[cue->kind]);
    text_number(out, cue->time, TIME_DECIMALS);
    text_put(out, ",\"end\":");
    text_number(out, cue->end, TIME_DECIMALS);
    put_member(out, ",\"character\":", cue->character);
    put_member(out, ",\"id\":", cue->id);
    put_member(out, ",\"text\":", cue->text);
    text_put(out, "}");
}

void clip_sheet_write(const ClipSheet *sheet, FILE *file)
{
    Text out = {0};
    text_printf(&out, "{\"version\":%d,\"fps\":%d,\"frames\":%zu,\"duration\":", SHEET_VERSION, sheet->motions[0].fps,
                sheet->motions[0].frames.count);
    text_number(&out, sheet->seconds, TIME_DECIMALS);
    text_put(&out, sheet->is_loop ? ",\"loop\":true" : "");
    if (sheet->audio != NULL)
        put_member(&out, ",\"audio\":", sheet->audio);
    text_put(&out, ",\n \"events\":[");
    for (size_t i = 0; i < sheet->cues->list.count; i++) {
        text_put(&out, i > 0 ? ",\n  " : "\n  ");
        put_cue(&out, &sheet->cues->list.items[i]);
    }
    text_put(&out, "],\n \"characters\":[");
    for (size_t i = 0; i < sheet->motion_count; i++) {
        put_member(&out, i > 0 ? ",\n  {\"name\":" : "\n  {\"name\":", sheet->motions[i].character);
        put_member(&out, ",\"motion\":", sheet->motion_files[i]);
        if (sheet->avatar_ids[i] != NULL)
            put_member(&out, ",\"avatar\":", sheet->avatar_ids[i]);
        text_put(&out, ",\"weights\":{");
        write_weights(&sheet->motions[i], &out, file);
        text_put(&out, "}}");
    }
    text_put(&out, "]");
    if (sheet->fingerprint != NULL)
        put_member(&out, ",\n \"fingerprint\":", sheet->fingerprint);
    text_put(&out, "}\n");
    flush(&out, file);
    text_free(&out);
}

cJSON *clip_sheet_read(const char *path, Problem *problem)
{
    return file_read_json(path, MOST_SHEET_BYTES, problem);
}
