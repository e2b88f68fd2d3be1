/* Who talks to whom. A line addresses its target or, with none, a character that the speaker looks at. */
#include "bml/scene/state.h"

/* The two go on facing each other for this long after a line. */
enum { STAY_TURNED = 4 * TICKS_PER_SECOND };

static void feel(Character *character, BodyMoment *moment)
{
    uint64_t emotion = face_emotion(character->face, &moment->emotion);
    if (emotion == character->emotion || emotion == 0)
        return;
    character->emotion = emotion;
    const char *name = face_emotion_name(character->face, emotion);
    const char *style = name != NULL ? say_rules_style(character->profile->say, name) : NULL;
    body_feel(character->body, style != NULL ? style : name);
}

void conversation_inform(Character *character, BodyMoment *moment)
{
    const Speaker *speaker = &character->speaker;
    const Addressee *addressee = &character->addressee;
    const Target *self = character->target, *other = NULL;
    int64_t tick = character->scene->tick;
    if (addressee->target != NULL && tick < addressee->tick + STAY_TURNED)
        other = addressee->target;
    if (self->addressed.by != NULL && tick < self->addressed.tick + STAY_TURNED && !speaker->outlook.has_turn &&
        self->addressed.tick >= addressee->tick) {
        other = self->addressed.by;
        moment->heard = tick <= self->addressed.tick + 1 ? &self->addressed.speech : NULL;
        if (moment->manner == MANNER_IDLE || (moment->manner == MANNER_AWAITING && moment->heard != NULL))
            moment->manner = moment->heard != NULL ? MANNER_LISTENING : MANNER_AWAITING;
    }
    moment->faces_other = other != NULL && !other->vacated;
    moment->other = moment->faces_other ? other->position : character->user->position;
    moment->speech = &speaker->outlook;
    moment->liveliness = say_rules_liveliness(character->profile->say);
    feel(character, moment);
}

void conversation_address(Character *character, Target *looks_at)
{
    const Speaker *speaker = &character->speaker;
    Addressee *addressee = &character->addressee;
    if (!speaker->outlook.has_turn) {
        addressee->name = NULL;
        return;
    }
    if (speaker->addressee != NULL && speaker->addressee != addressee->name)
        addressee->target = scene_find_target(character->scene, speaker->addressee);
    addressee->name = speaker->addressee;
    if (addressee->name == NULL)
        addressee->target = looks_at != NULL && looks_at->character != NULL ? looks_at : NULL;
    if (addressee->target == character->target)
        addressee->target = NULL;
    if (addressee->target == NULL)
        return;
    addressee->tick = addressee->target->addressed.tick = character->scene->tick;
    addressee->target->addressed.by = character->target;
    addressee->target->addressed.speech = speaker->outlook;
}
