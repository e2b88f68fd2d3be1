/* What happens when in a scene: its lines, words, phonemes, sync points and events. docs/baking.md has the files. */
#ifndef GESTUS_CUES_H
#define GESTUS_CUES_H

#include "server/export/motion_track.h"

typedef enum { CUE_SYNC, CUE_EVENT, CUE_LINE, CUE_WORD, CUE_PHONEME } CueKind;

/* Times are on the scene's clock. A sync point or event ends as it starts. */
typedef struct {
    CueKind kind;
    const char *character, *id, *text;
    double time, end;
    size_t order;
} TimedCue;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(TimedCue) list;
    bool has_speech;
} Cues;

/* Keeps only what is heard: a stop takes back the words that it cuts off. */
void cues_follow(Cues *cues, const Message *message);

/* Cuts them off at `seconds`, and sorts them by time. */
void cues_finish(Cues *cues, double seconds);
void cues_free(Cues *cues);

/* All but phonemes, each with the frames that are on the screen during it. */
void cues_write_csv(const Cues *cues, int fps, int64_t frame_count, FILE *file);

/* What a baked clip's JSON file holds. The names are those of files beside it. */
typedef struct {
    const char *audio; /* or NULL */
    double seconds;
    bool is_loop;
    const Cues *cues;
    const MotionTrack *motions;
    const char *const *motion_files; /* one for each track */
    const char *const *avatar_ids;   /* for each, the avatar whose nodes it moves; or NULL */
    size_t motion_count;
    const char *fingerprint; /* of all that the clip was made from; or NULL */
} ClipSheet;

void clip_sheet_write(const ClipSheet *sheet, FILE *file);

/* NULL, with the problem set, if it is no JSON. */
cJSON *clip_sheet_read(const char *path, Problem *problem);

#endif
