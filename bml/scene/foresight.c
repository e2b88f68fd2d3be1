/* A pipeline of prefetches. Each character passes a stage at each of the steps before its own, and each stage follows
 * only the pointers that the last one asked for.
 *
 * A prefetch waits while its page is looked up, but the lookups of neighbours overlap. So all that may lie on a new
 * page is asked for here, at one moment of each step. */
#include "bml/scene/foresight.h"

#include "bml/body/foresight.h"
#include "bml/face/foresight.h"
#include "bml/rig/prefetch.h"
#include "bml/speech/foresight.h"

/* The start of a timeline is all that most steps read of it. */
enum { TIMELINE_BYTES = 64, LOOK_AHEAD = FORESEEN_ACTS + 2 };

/* NULL if there is none, or it is frozen. */
static const Character *awake(const Scene *scene, size_t index)
{
    const Character *character = index < scene->characters.count ? scene->characters.items[index] : NULL;
    return character != NULL && !character->view.frozen ? character : NULL;
}

void scene_foresee(const Scene *scene, size_t index, Foresight *foresight)
{
    if (index + LOOK_AHEAD < scene->characters.count)
        prefetch(scene->characters.items[index + LOOK_AHEAD], offsetof(Character, partner) + sizeof(void *));
    const Character *character = awake(scene, index + FORESEEN_ACTS + 1);
    if (character != NULL) {
        body_prefetch_head(character->body);
        face_prefetch_head(character->face);
        prefetch(character->timeline, TIMELINE_BYTES);
        PREFETCH_MEMBERS(Character, character, partner, pose);
    }
    for (int i = FORESEEN_ACTS - 1; i > 0; i--)
        foresight->acts[i] = body_prefetch_act_after(foresight->acts[i - 1]);
    character = awake(scene, index + FORESEEN_ACTS);
    foresight->acts[0] = character != NULL ? body_prefetch_first_act(character->body) : NULL;
    if ((character = awake(scene, index + 4)) != NULL) {
        if (character->speaker.lines != NULL)
            prefetch(character->speaker.lines, sizeof(Line));
        prefetch(character->target, sizeof(Target));
        prefetch(character->name, 1);
        face_prefetch_lists(character->face);
    }
    if ((character = awake(scene, index + 3)) != NULL) {
        if (character->speaker.lines != NULL) {
            PREFETCH_MEMBERS(Act, character->speaker.lines->act, sync_count, plan);
            prefetch(character->speaker.lines->utterance, 2 * sizeof(Utterance));
        }
        face_prefetch_acts(character->face);
    }
    if ((character = awake(scene, index + 2)) != NULL && character->speaker.lines != NULL)
        prefetch(character->speaker.lines->act->times, CACHE_LINE);
    if ((character = awake(scene, index + 1)) != NULL && character->speaker.lines != NULL)
        utterance_prefetch_lips(character->speaker.lines->utterance,
                                timeline_time(character->timeline) - character->speaker.lines->act->times[0]);
}

void character_foresee(const Character *character)
{
    face_prefetch_claims(character->face);
    prefetch(&character->pose, sizeof character->pose);
}
