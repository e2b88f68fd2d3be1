/* What a character's avatar changes, beside its measures. */
#include "bml/face/face.h"
#include "bml/scene/state.h"

void character_wear(Character *character)
{
    const Avatar *avatar = character->profile->avatar;
    character->view.avatar = avatar->json;
    character->view.avatar_id = avatar->id;
    character->view.figure = text_string(&character->profile->figure);
    character->view.jaw_angle = avatar->jaw_angle;
    face_borrow(character->face, avatar->borrowed);
    face_obey(character->face, avatar->ruled.items, avatar->ruled.count);
}

versors character_jaw(const CharacterView *character)
{
    return rotation_by(character->jaw_angle * face_mouth_opening(character->face), 0, 0);
}
