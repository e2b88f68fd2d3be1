#include "bml/face/foresight.h"

#include "bml/face/state.h"
#include "bml/rig/prefetch.h"

/* Of a face with more acts, or of an act with more claims, the rest are left to chance. */
enum { MOST_FORESEEN_ACTS = 6, MOST_FORESEEN_CLAIMS = 16, ARKIT_BYTES = ARKIT_SHAPE_COUNT * sizeof(float) };

void face_prefetch_head(const Face *face)
{
    prefetch(face, offsetof(Face, mouth));
    prefetch_pages(face, offsetof(Face, turn_speeds));
}

void face_prefetch_lists(const Face *face)
{
    if (face->queue.stack.count > 0)
        prefetch(face->queue.stack.items, 1);
    PREFETCH_MEMBERS(Face, face, mouth, feelings.felt[2]);
    prefetch(&face->pools, offsetof(Pools, timers[2]));
}

void face_prefetch_acts(const Face *face)
{
    for (size_t i = 0; i < face->queue.stack.count && i < MOST_FORESEEN_ACTS; i++)
        prefetch(face->queue.stack.items[i], sizeof(FaceAct));
    if (face->pools.firing_count > 0)
        prefetch(face->pools.firings, 3 * sizeof(Firing));
    if (face->turning != 0) {
        prefetch(face->turns, sizeof face->turns);
        prefetch(face->turn_speeds, JOINT_JAW * sizeof *face->turn_speeds);
    }
}

void face_prefetch_claims(const Face *face)
{
    for (size_t i = 0; i < face->queue.stack.count && i < MOST_FORESEEN_ACTS; i++) {
        const FaceAct *act = face->queue.stack.items[i];
        size_t count = act->claim_count < MOST_FORESEEN_CLAIMS ? act->claim_count : MOST_FORESEEN_CLAIMS;
        for (size_t at = 0; at < count * sizeof(ShapeClaim); at += CACHE_LINE)
            prefetch((const char *)act->claims + at, 1);
    }
    prefetch(face->last_base, ARKIT_BYTES);
    prefetch(face->unspoken, ARKIT_BYTES);
    prefetch(face->visemes, offsetof(Face, spoken) - offsetof(Face, visemes) + ARKIT_BYTES);
}
