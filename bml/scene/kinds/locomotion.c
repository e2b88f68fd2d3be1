#include "bml/scene/kinds/kinds.h"

#include <string.h>

/* Metres a second; and metres from the middle of a prop at which a walk to it ends, if there is room. */
static const float SLOWEST = 0.25F, FASTEST = 10, BESIDE_PROP = 0.5F;

/* Leg lengths a second. */
static const float TOP_SPEED = 4.4F;

typedef struct {
    Aim aim;
    bool person, prop;
} Place;

typedef struct {
    Place items[MOST_WAYPOINTS + 1];
    int count;
} Places;

static bool read_place(Act *act, const char *name, Place *place, Problem *problem)
{
    place->prop = scene_find_prop(act_scene(act), name) != NULL;
    if (scene_aim_at(act_scene(act), name, &place->aim, &place->person, problem))
        return true;
    act->failure_code = CODE_NO_SUCH_TARGET;
    return false;
}

static bool add_place(Act *act, const char *name, Places *places, Problem *problem)
{
    if (places->count == COUNT_OF(places->items))
        return problem_set(problem, 0, "past the limit of %d waypoints in a walk", MOST_WAYPOINTS);
    return read_place(act, name, &places->items[places->count++], problem);
}

static bool add_via(Act *act, Places *places, Problem *problem)
{
    static const char BLANKS[] = " \t\r\n";
    const char *list = element_value(act->behavior->element, "via");
    while (list != NULL && *list != '\0' && !problem->found) {
        list += strspn(list, BLANKS);
        size_t whole = strcspn(list, ";"), length = whole;
        while (length > 0 && strchr(BLANKS, list[length - 1]) != NULL)
            length--;
        if (length > 0)
            add_place(act, arena_substring(act->arena, list, length), places, problem);
        list += whole + (list[whole] == ';');
    }
    return !problem->found;
}

/* SmartBody's target is a list of names and of pairs of x and z, with spaces between. */
static bool add_target(Act *act, const char *target, Places *places, Problem *problem)
{
    Names words = parse_names(act->arena, target);
    double number;
    bool is_list = words.count > 1 && strchr(target, ',') == NULL &&
                   !scene_aim_at(act_scene(act), target, &(Aim){0}, NULL, &(Problem){0}) &&
                   (parse_number(words.items[0], &number) || scene_find_target(act_scene(act), words.items[0]) != NULL);
    if (!is_list)
        return add_place(act, target, places, problem);
    for (size_t i = 0; i < words.count && !problem->found; i++) {
        const char *word = words.items[i];
        if (!parse_number(word, &number))
            add_place(act, word, places, problem);
        else if (++i < words.count && parse_number(words.items[i], &number))
            add_place(act, arena_printf(act->arena, "%s,0,%s", word, words.items[i]), places, problem);
        else
            problem_set(problem, 0, "in the list of targets \"%.128s\", %.32s needs a z after it", target, word);
    }
    return !problem->found;
}

/* The way that a character or a prop faces, in degrees. */
static bool find_heading(const Scene *scene, const char *name, float *yaw)
{
    const Character *character = scene_find_character(scene, name);
    const Prop *prop = scene_find_prop(scene, name);
    if (character != NULL || prop != NULL)
        *yaw = character != NULL ? body_bearing(character->body).yaw : glm_deg(prop->yaw);
    return character != NULL || prop != NULL;
}

/* Degrees; a target to look towards; or as in SmartBody, another's heading and any offset, such as tom+180. */
static bool read_facing(Act *act, WalkRequest *request, Problem *problem)
{
    const Element *element = act->behavior->element;
    const char *facing = element_value(element, "facing");
    double degrees;
    if (facing == NULL)
        return true;
    request->facing = FACING_YAW;
    if (parse_number(facing, &degrees))
        return element_number(element, "facing", -3600, 3600, &request->yaw, problem);
    if (act_block(act)->from_peer && find_heading(act_scene(act), facing, &request->yaw))
        return true;
    size_t sign = strlen(facing) - 1;
    while (sign > 0 && facing[sign] != '+' && facing[sign] != '-')
        sign--;
    if (sign > 0 && scene_find_target(act_scene(act), facing) == NULL && parse_number(facing + sign, &degrees) &&
        find_heading(act_scene(act), arena_substring(act->arena, facing, sign), &request->yaw)) {
        request->yaw += (float)remainder(degrees, 360);
        return true;
    }
    Place faced = {0};
    request->facing = FACING_POINT;
    read_place(act, facing, &faced, problem);
    request->faced = faced.aim;
    return !problem->found;
}

static void read_manner(Act *act, WalkRequest *request)
{
    Problem unknown = {0};
    int manner = 0;
    if (!element_choice(act->behavior->element, "manner", NAMES("WALK", "RUN", "JOG"), &manner, &unknown)) {
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "%s (it walks)", unknown.message);
        act->approximate = true;
    }
    request->run = manner > 0;
}

static bool read_speed(Act *act, WalkRequest *request, Problem *problem)
{
    const Skeleton *skeleton = body_skeleton(act_body(act));
    float most = -TOP_SPEED * (skeleton->offsets[JOINT_LOWER_LEG][1] + skeleton->offsets[JOINT_FOOT][1]);
    if (element_number(act->behavior->element, "speed", SLOWEST, FASTEST, &request->speed, problem) &&
        request->speed > most) {
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "speed=\"%g\" is more than its legs can do (it runs at %.2f m/s)",
                 request->speed, most);
        act->approximate = true;
        request->speed = most;
    }
    return !problem->found;
}

/* One who walks by a tag in a line turns back to whoever that addresses. */
static void face_listener(const Act *act, WalkRequest *request)
{
    const char *listener = element_value(act->whole->behavior->element, "target");
    if (scene_aim_at(act_scene(act), listener != NULL ? listener : "user", &request->faced, NULL, &(Problem){0}))
        request->facing = FACING_POINT;
}

static bool prepare(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    const char *target;
    Places places = {0};
    WalkRequest request = {0};
    float proximity = -1;
    if (!element_require(element, "target", &target, problem) || !add_via(act, &places, problem) ||
        !add_target(act, target, &places, problem) || !read_facing(act, &request, problem) ||
        !read_speed(act, &request, problem) || !element_number(element, "proximity", 0, 100, &proximity, problem))
        return false;
    read_manner(act, &request);
    const Place *end = &places.items[places.count - 1];
    request.target = end->aim;
    request.person = end->person;
    if (act->whole != NULL && !end->person)
        face_listener(act, &request);
    request.short_by = end->prop ? BESIDE_PROP : 0;
    /* However near it is asked to come to a person, it does not walk into them. */
    if (proximity >= 0)
        request.short_by = glm_max(proximity, end->person ? BESIDE_PROP : end->prop ? 0.01F : 0);
    for (; request.via_count < places.count - 1; request.via_count++)
        request.via[request.via_count] = places.items[request.via_count].aim;
    act->claim = (Claim){.parts = PART_FEET, .to = 1, .what = "the feet"};
    return act_take_body(act, body_prepare_walk(act_body(act), &request));
}

const Kind KIND_LOCOMOTION = {.name = "locomotion",
                              .syncs = TWO_SYNCS,
                              .attributes = NAMES("target", "manner", "via", "facing", "speed", "proximity"),
                              .prepare = prepare,
                              PLAYED_BY_BODY};
