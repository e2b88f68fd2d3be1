/* A pipeline of prefetches. Each character passes a stage at each of the steps before its own, and each stage follows
 * only the pointers that the last one asked for. */
#include "bml/scene/state.h"

#include "bml/face/foresight.h"
#include "bml/rig/prefetch.h"
#include "bml/speech/foresight.h"

/* The start of a timeline is all that most steps read of it. */
enum { TIMELINE_BYTES = 64, LOOK_AHEAD = 5 };

/* NULL if there is none, or it is frozen. */
static const Character *awake(const Scene *scene, size_t index)
{
    const Character *character = index < scene->characters.count ? scene->characters.items[index] : NULL;
    return character != NULL && !character->view.frozen ? character : NULL;
}

void scene_foresee(const Scene *scene, size_t index)
{
    if (index + LOOK_AHEAD < scene->characters.count)
        prefetch(scene->characters.items[index + LOOK_AHEAD], offsetof(Character, partner) + sizeof(void *));
    const Character *character = awake(scene, index + 4);
    if (character != NULL) {
        PREFETCH_MEMBERS(Character, character, partner, pose);
        prefetch(character->timeline, TIMELINE_BYTES);
        face_prefetch_head(character->face);
    }
    if ((character = awake(scene, index + 3)) != NULL) {
        face_prefetch_lists(character->face);
        if (character->lines != NULL)
            prefetch(character->lines, sizeof(Line));
    }
    if ((character = awake(scene, index + 2)) != NULL) {
        face_prefetch_acts(character->face);
        body_prefetch(character->body);
        prefetch(character->target, sizeof(Target));
        if (character->lines != NULL) {
            PREFETCH_MEMBERS(Act, character->lines->act, sync_count, plan);
            prefetch(character->lines->utterance, 2 * sizeof(Utterance));
        }
    }
    if ((character = awake(scene, index + 1)) != NULL && character->lines != NULL)
        prefetch(character->lines->act->times, CACHE_LINE);
}

void character_foresee(const Character *character)
{
    face_prefetch_claims(character->face);
    prefetch(&character->pose, sizeof character->pose);
    const Line *line = character->lines;
    if (line != NULL)
        utterance_prefetch_lips(line->utterance, timeline_time(character->timeline) - line->act->times[0]);
}
