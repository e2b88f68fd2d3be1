/* Joins a timeline, a body and a face into one frame a tick. */
#include "bml/scene/kinds/kinds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Where the eyes are, as a part of the height, until the first step says. */
static const float EYE_LEVEL = 0.92F;

/* One that froze for its distance thaws within this share of it, so that it does not waver at the edge. */
static const float NEAR_AGAIN = 0.95F;

static void follow_profile(Character *character)
{
    body_coexist(character->body, &character->profile->coexistence);
    character->view.minds_watchers = character->profile->freeze_unwatched;
    character->camera = scene_find_target(character->scene, "camera");

    const Avatar *avatar = character->profile->avatar;
    character->view.avatar = avatar->json;
    character->view.avatar_id = avatar->id;
    character->view.figure = text_string(&character->profile->figure);
    character->view.jaw_angle = avatar->jaw_angle;
    face_borrow(character->face, avatar->borrowed);
    face_obey(character->face, avatar->ruled.items, avatar->ruled.count);
}

/* The turn that speech adds to the jaw. */
static versors jaw_turn(const CharacterView *character)
{
    return rotation_by(character->jaw_angle * face_mouth_opening(character->face), 0, 0);
}

static bool read_neighbour(const void *asker, size_t index, Footprint *footprint)
{
    const Scene *scene = ((const Character *)asker)->scene;
    if (index >= scene->characters.count)
        return false;
    const Character *character = scene->characters.items[index];
    *footprint = character != asker ? body_footprint(character->body) : (Footprint){0};
    footprint->target = character->target->position;
    return true;
}

Character *character_create(Scene *scene, const char *name, Target *target)
{
    Character *character = memory_zeroed(1, sizeof *character + strlen(name) + 1);
    uint64_t habits = random_derive(scene->seed, name), seed = habits + scene->variation;
    const Profile *profile = config_profile(scene->config, name);
    *character = (Character){.scene = scene, .profile = profile, .target = target, .presence = 1};
    memcpy(character->name, name, strlen(name) + 1);
    character->user = scene_find_target(scene, "user");
    character->body = body_create(profile->body, random_derive(seed, "body"), scene->still);
    body_see_props(character->body, &scene->props);
    body_see_neighbours(character->body, (Neighbours){read_neighbour, character});
    body_set_habits(character->body, random_derive(habits, "body"), say_is_left_handed(name) ? SIDE_LEFT : SIDE_RIGHT);
    character->face = face_create(profile->face, random_derive(seed, "face"), scene->still);
    character->timeline =
        timeline_create(&TIMELINE_HOST, character, &scene->time_changes, random_derive(seed, "blocks"));
    body_set_base_clip(character->body, profile->base_clip);
    character->caught_up = -1;
    timeline_configure(character->timeline, &profile->timeline);
    character->speaker = (Speaker){.name = character->name,
                                   .seed = scene->seed,
                                   .timeline = character->timeline,
                                   .face = character->face,
                                   .kinds = KINDS,
                                   .tick = &scene->tick,
                                   .outbox = &scene->filling,
                                   .requests = &scene->requests,
                                   .jobs = &scene->jobs,
                                   .ended = &scene->ended_lines};
    speaker_configure(&character->speaker, character->scene->config, profile);
    glm_quat_identity_array(character->pose.rotations, JOINT_COUNT);
    target->character = character;
    character->view = (CharacterView){.name = character->name,
                                      .skeleton = body_skeleton(character->body),
                                      .pose = &character->pose,
                                      .face = character->face,
                                      .state = CONVERSATION_STATES[MANNER_IDLE]};
    character->view.body = character->body;
    follow_profile(character);
    return character;
}

void character_destroy(Character *character)
{
    character->target->character = NULL;
    character_drop_props(character);
    timeline_destroy(character->timeline);
    speaker_free(&character->speaker);
    body_destroy(character->body);
    face_destroy(character->face);
    profile_free(character->own_profile);
    free(character->ramps.items);
    free(character);
}

void character_place(Character *character, const float position[3], float yaw)
{
    body_place(character->body, position, yaw);
    memcpy(character->target->position, position, sizeof character->target->position);
    character->target->position[1] += EYE_LEVEL * body_skeleton(character->body)->build.height;
}

void character_take_base(Character *character, const BasePose *base)
{
    body_stream_base(character->body, base, scene_time(character->scene));
    /* No step keeps track of a frozen character, and it may be walking towards the camera. */
    if (character->view.frozen && base->has_root) {
        character->target->position[0] = base->pose.root[0];
        character->target->position[2] = base->pose.root[2];
    }
}

void scene_overlay(const CharacterView *character, Overlay *overlay)
{
    body_overlay(character->body, character->pose, overlay);
    if (character->jaw_angle != 0)
        overlay->added[JOINT_JAW] = glms_quat_mul(overlay->added[JOINT_JAW], jaw_turn(character));
}

bool character_set(Character *character, const JsonAt *settings)
{
    Profile *profile = profile_create(character->scene->config, character->profile, settings);
    if (profile == NULL)
        return false;
    size_t values = json_count_values(profile->overrides);
    if (values > MOST_SET_VALUES && values > json_count_values(character->profile->overrides)) {
        profile_free(profile);
        return json_fail(settings, "past the limit of %d values in a character's own settings", MOST_SET_VALUES);
    }
    character_adopt(character, profile, profile);
    return true;
}

void character_adopt(Character *character, const Profile *profile, Profile *own)
{
    if (profile->body != character->profile->body)
        body_configure(character->body, profile->body);
    if (profile->face != character->profile->face)
        face_configure(character->face, profile->face);
    if (speaker_configure(&character->speaker, character->scene->config, profile) ||
        profile->body != character->profile->body || profile->face != character->profile->face)
        outbox_add(&character->scene->filling, MESSAGE_CHARACTER, character->name, 0);
    timeline_configure(character->timeline, &profile->timeline);
    body_set_base_clip(character->body, profile->base_clip);
    profile_free(character->own_profile);
    character->profile = profile;
    character->own_profile = own;
    character->view.skeleton = body_skeleton(character->body);
    follow_profile(character);
}

void character_catch_up(Character *character)
{
    if (character->caught_up != character->scene->tick)
        timeline_step(character->timeline, scene_time(character->scene));
    character->caught_up = character->scene->tick;
}

static void decide_on_freezing(Character *character)
{
    const Profile *profile = character->profile;
    float range = profile->freeze_distance * (character->is_far ? NEAR_AGAIN : 1);
    character->is_far = range > 0 && character->camera != NULL &&
                        glm_vec3_distance(character->target->position, (float *)character->camera->position) > range;
    character->freezing =
        character->told_to_freeze || character->is_far || (profile->freeze_unwatched && character->view.unwatched);
}

static void fade_presence(Character *character)
{
    double blend = character->profile->freeze_blend;
    float step = blend > 0 ? (float)(1 / (blend * TICKS_PER_SECOND)) : 1;
    character->presence = glm_clamp_zo(character->presence + (character->freezing ? -step : step));
}

static void move(Character *character, const Lips *lips, Prefetches *prefetches)
{
    double now = scene_time(character->scene), act_time = timeline_time(character->timeline);
    float presence = glm_smoothstep(0, 1, character->presence);
    BodyMoment body = {.now = now,
                       .act_time = act_time,
                       .presence = presence,
                       .manner = lips != NULL ? MANNER_SPEAKING : character->state,
                       .turned = face_turned_joints(character->face),
                       .turns = face_turns(character->face),
                       .prefetches = prefetches};
    conversation_inform(character, &body);
    BodyEyes eyes;
    body_step(character->body, &body, &character->pose, &eyes);
    if (character->handles)
        character_handle_props(character);
    prefetch_some(prefetches);
    acts_follow_body(character);
    conversation_address(character, eyes.target);
    glm_vec3_copy(eyes.position, character->target->position);

    FaceMoment face = {.now = now, .act_time = act_time, .presence = presence, .lips = lips, .gaze_shift = eyes.shift};
    Manner state = body.manner != MANNER_SPEAKING ? body.manner : character->state;
    face.state = state == MANNER_LISTENING ? FACE_LISTENING : state == MANNER_AWAITING ? FACE_AWAITING : FACE_IDLE;
    memcpy(face.eye_yaw, eyes.yaw, sizeof eyes.yaw);
    memcpy(face.eye_pitch, eyes.pitch, sizeof eyes.pitch);
    prefetch_some(prefetches);
    face.prefetches = prefetches;
    face_step(character->face, &face);
    if (character->view.jaw_angle != 0)
        pose_set_rotation(&character->pose, JOINT_JAW,
                          glms_quat_mul(pose_rotation(&character->pose, JOINT_JAW), jaw_turn(&character->view)));
}

void character_step(Character *character, Prefetches *prefetches)
{
    CharacterView *view = &character->view;
    decide_on_freezing(character);
    bool unasked = view->block_count == 0 && character->caught_up != character->scene->tick;
    if (view->frozen && character->freezing && unasked && character->speaker.moves.count == 0)
        return;
    timeline_step(character->timeline, scene_time(character->scene));
    Lips lips;
    view->speaking = speaker_step(&character->speaker, &lips);
    character->working_set.cursor = speaker_next_lips(&character->speaker);
    view->frozen = character->freezing && character->presence == 0;
    view->paused = timeline_is_paused(character->timeline);
    view->state = CONVERSATION_STATES[character->state];
    view->block_count = timeline_block_count(character->timeline);
    /* Blocks go on in a freeze, unseen, so that their shifts and walks are not lost. */
    if (view->frozen && view->block_count == 0)
        return;
    fade_presence(character);
    ramps_step(character);
    clip_faces_step(character);
    move(character, view->speaking ? &lips : NULL, prefetches);
}

void character_list_memory(Character *character, const Character *next)
{
    WorkingSet *set = &character->working_set;
    working_set_begin(set, next != NULL ? &next->working_set : NULL);
    if (next != NULL)
        working_set_add(set, &next->view.frozen, sizeof next->view.frozen);
    WORKING_SET_ADD_MEMBERS(set, character->scene, character->speaker.ladder.moves);
    WORKING_SET_ADD_MEMBERS(set, character->ramps, character->pose);
    working_set_add(set, character->name, 1);
    working_set_add(set, character->timeline, CACHE_LINE);
    working_set_add(set, character->target, offsetof(Target, addressed.tick));
    speaker_list_memory(&character->speaker, set);
    body_list_memory(character->body, set);
    face_list_memory(character->face, set);
}
