/* SmartBody, and the drafts of BML before 1.0. */
#include "bml/parse/reader.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* `value` may be NULL. */
static bool is(const char *value, const char *name)
{
    return value != NULL && name_matches(value, name);
}

bool smartbody_wrote(const Element *element)
{
    if (element->space == SPACE_SMARTBODY)
        return true;
    for (const Attribute *attribute = element->attributes; attribute != NULL; attribute = attribute->next)
        if (attribute->space == SPACE_SMARTBODY)
            return true;
    for (const Element *child = element->children; child != NULL; child = child->next)
        if (smartbody_wrote(child))
            return true;
    return false;
}

static void rewrite_head(BlockReader *reader, Behavior *behavior)
{
    Element *head = behavior->element;
    element_rename_attribute(head, "repeats", "repetition");
    const char *type = element_value(head, "lexeme") == NULL ? element_take(head, "type") : NULL;
    if (type == NULL)
        return;
    element_take(head, "action");
    behavior->approximate |=
        element_discard(head, NAMES("velocity", "smooth", "period", "warp", "accel", "pitch", "decay"));

    if (name_matches(type, "ORIENT") && element_value(head, "target") != NULL) {
        element_become(head, "headDirectionShift");
        return;
    }
    const char *direction = name_matches(type, "ORIENT") ? element_take(head, "direction") : NULL;
    element_set(reader->arena, head, "lexeme", direction != NULL ? direction : type);

    /* A negative amount starts the other way, which ours cannot. */
    double amount;
    if (parse_number(element_value(head, "amount"), &amount) && (amount < 0 || amount > 1)) {
        element_set(reader->arena, head, "amount", arena_printf(reader->arena, "%g", fmin(fabs(amount), 1)));
        behavior->approximate = true;
    }
}

static void rewrite_face(Element *face)
{
    if (is(element_value(face, "type"), "facs") || element_value(face, "au") != NULL) {
        element_take(face, "type");
        element_become(face, "faceFacs");
    }
}

/* From 1 for the eyes to 4 for the back: the lowest part that these joints let turn, if it is below `lowest`. */
static size_t lower_influence(const char *names, size_t lowest)
{
    static const char *const JOINTS[][4] = {
        {"eyes", "optical"}, {"head", "cranial", "neck", "cervical"}, {"chest", "thorax"}, {"back", "lumbar"}};
    for (size_t level = lowest; level < COUNT_OF(JOINTS); level++)
        for (size_t i = 0; i < COUNT_OF(JOINTS[0]) && JOINTS[level][i] != NULL; i++)
            if (strcasestr(names, JOINTS[level][i]) != NULL)
                lowest = level + 1;
    return lowest;
}

static size_t influence_of_joints(const Element *parent, size_t lowest)
{
    for (const Element *child = parent->children; child != NULL; child = child->next)
        if (child->name != NULL)
            lowest = element_is(child, "description") ? influence_of_joints(child, lowest)
                                                      : lower_influence(child->name, lowest);
    return lowest;
}

/* Degrees clockwise from up, as the character sees it, to the nearest of the standard's eight directions. */
static const char *polar_direction(double degrees)
{
    static const char *const CLOCKWISE[] = {"UP",   "UPRIGHT",  "RIGHT", "DOWNRIGHT",
                                            "DOWN", "DOWNLEFT", "LEFT",  "UPLEFT"};
    return CLOCKWISE[(int)fmod(fmod(degrees, 360) + 360 + 22.5, 360) / 45];
}

static void rewrite_gaze(BlockReader *reader, Behavior *behavior)
{
    static const char *const INFLUENCES[] = {NULL, "EYES", "HEAD", "SHOULDER", "WAIST"};
    Element *gaze = behavior->element;
    const char *range = element_take(gaze, "joint-range");
    size_t by_joints = influence_of_joints(gaze, 0);
    size_t lowest = range != NULL ? lower_influence(range, 0) : by_joints;
    if (lowest > 0 && element_value(gaze, "influence") == NULL)
        element_set(reader->arena, gaze, "influence", INFLUENCES[lowest]);
    if (by_joints > 0) {
        behavior->approximate = true;
        reader_notice(
            reader, CODE_CUSTOM_ATTRIBUTE, behavior, gaze->line,
            "the heading, pitch, roll and blend of single joints are ignored; the joints only set the influence");
    }
    element_rename_attribute(gaze, "angle", "offsetAngle");
    const char *direction = element_take(gaze, "direction");
    double degrees;
    if (direction != NULL && strncasecmp(direction, "POLAR", 5) == 0 &&
        parse_number(direction + 5 + strspn(direction + 5, " "), &degrees))
        direction = polar_direction(degrees);
    if (direction != NULL)
        element_set(reader->arena, gaze, "offsetDirection", direction);
}

static void rewrite_gesture(BlockReader *reader, Behavior *behavior)
{
    Element *gesture = behavior->element;
    const char *type = element_value(gesture, "type");
    if (is(element_value(gesture, "emotion"), "neutral"))
        element_take(gesture, "emotion");
    element_rename_attribute(gesture, "hand", "mode");
    if (type == NULL || element_value(gesture, "lexeme") != NULL)
        return;
    element_take(gesture, "type");
    if (name_matches(type, "POINT") && element_value(gesture, "target") != NULL)
        element_become(gesture, "pointing");
    else
        element_set(reader->arena, gesture, "lexeme", type);
}

/* A saccade with a size is a glance; one with a mode sets how the eyes idle. */
static void rewrite_saccade(BlockReader *reader, Behavior *behavior)
{
    Element *saccade = behavior->element;
    Arena *arena = reader->arena;
    const char *mode = element_take(saccade, "mode"), *magnitude = element_take(saccade, "magnitude");
    behavior->approximate = true;
    if (magnitude == NULL) {
        element_become(saccade, "conversation");
        element_set(arena, saccade, "state",
                    is(mode, "listen")  ? "listening"
                    : is(mode, "think") ? "awaiting"
                                        : "idle");
    } else {
        double degrees = 0, seconds = 0.1;
        parse_number(element_value(saccade, "direction"), &degrees);
        parse_number(element_value(saccade, "duration"), &seconds);
        element_become(saccade, "gaze");
        element_set(arena, saccade, "target", "user");
        element_set(arena, saccade, "influence", "EYES");
        element_set(arena, saccade, "offsetAngle", magnitude);
        element_set(arena, saccade, "offsetDirection", polar_direction(90 - degrees)); /* Read as 0 right, 90 up. */
        if (element_value(saccade, "end") == NULL)
            element_set(arena, saccade, "end", arena_printf(arena, "start+%g", 0.5 + fmin(fabs(seconds), 10)));
    }
    element_discard(saccade, NAMES("angle-limit", "finish", "percentage-mutual", "duration", "direction"));
}

/* The message may be the element's content, which SmartBody prefers to the attribute. CDATA is text by now. */
static void rewrite_event(BlockReader *reader, Element *event)
{
    static const char BLANKS[] = " \t\r\n";
    Text content = {0};
    for (const Element *child = event->children; child != NULL; child = child->next)
        if (child->name == NULL)
            text_put(&content, child->text);
    size_t start = strspn(text_string(&content), BLANKS), end = content.length;
    while (end > start && strchr(BLANKS, content.bytes[end - 1]) != NULL)
        end--;
    if (end > start)
        element_set(reader->arena, event, "message",
                    arena_substring(reader->arena, content.bytes + start, end - start));
    text_free(&content);
    element_become(event, "event");
}

static void rewrite_side(BlockReader *reader, Element *element, const char *name, const char *otherwise)
{
    const char *side = element_take(element, name);
    side = side != NULL ? side : otherwise;
    if (side != NULL)
        element_set(reader->arena, element, "mode",
                    strncasecmp(side, "left", 4) == 0    ? "LEFT_HAND"
                    : strncasecmp(side, "right", 5) == 0 ? "RIGHT_HAND"
                                                         : side);
}

/* Its duration is that of the hold. With none, the hand stays on its target until a reach that finishes. */
static void rewrite_reach(BlockReader *reader, Behavior *behavior)
{
    Element *reach = behavior->element;
    Arena *arena = reader->arena;
    element_rename_attribute(reach, "target-pos", "target");
    rewrite_side(reader, reach, "reach-type", NULL);
    element_take(reach, "handle");
    behavior->approximate |=
        element_discard(reach, NAMES("reach-velocity", "grab-speed", "foot-ik", "cons-joint", "cons-target", "fade-in",
                                     "fade-out", "root-joint", "obstacle"));
    const char *action = element_value(reach, "action"), *hold = element_take(reach, "reach-duration");
    const char *walks = element_take(reach, "use-locomotion"), *finish = element_take(reach, "reach-finish");
    bool finishes = is(finish, "true") || (finish != NULL && strcmp(finish, "1") == 0);
    double seconds = -1;
    bool is_timed = hold != NULL && (!parse_number(hold, &seconds) || seconds >= 0);
    if (is(action, "point-at")) {
        element_take(reach, "action");
        element_become(reach, "pointing");
        if (seconds >= 0 && element_value(reach, "relax") == NULL)
            element_set(arena, reach, "relax", arena_printf(arena, "strokeEnd+%g", seconds));
        return;
    }
    element_become(reach, "reach");
    if (finishes && action == NULL && element_value(reach, "target") == NULL)
        element_set(arena, reach, "action", "RETURN");
    if (is_timed)
        element_set(arena, reach, "hold", hold);
    else if (!finishes)
        element_set(arena, reach, "stay", "true");
    if (walks != NULL)
        element_set(arena, reach, "walk", walks);
}

/* There it moves the fingers alone, beside a reach. Here the arm goes with them. */
static void rewrite_grab(BlockReader *reader, Behavior *behavior)
{
    Element *grab = behavior->element;
    const char *state = element_take(grab, "grab-state"), *attached = element_take(grab, "attach-pawn");
    const char *released = element_take(grab, "release-pawn"), *joint = element_take(grab, "source-joint");
    const char *wrist = element_take(grab, "wrist");
    joint = joint != NULL ? joint : wrist;
    bool is_left = joint != NULL && (strncasecmp(joint, "l_", 2) == 0 || strcasestr(joint, "left") != NULL);
    rewrite_side(reader, grab, "grab-type", is_left ? "left" : released == NULL ? "right" : NULL);
    element_discard(grab, NAMES("handle", "grab-speed", "fade-in", "fade-out"));
    behavior->approximate = true;
    if (is(state, "point") && element_value(grab, "target") != NULL) {
        element_become(grab, "pointing");
        return;
    }
    bool opens = is(state, "finish") || is(state, "return");
    bool returns = attached == NULL && (opens || element_value(grab, "target") == NULL);
    element_become(grab, "reach");
    if (attached != NULL || released != NULL || returns)
        element_set(reader->arena, grab, "target", attached);
    element_set(reader->arena, grab, "stay", "true");
    element_set(reader->arena, grab, "action",
                attached != NULL   ? "PICK_UP"
                : released != NULL ? "PUT_DOWN"
                : returns          ? "RETURN"
                                   : "TOUCH");
}

void smartbody_rewrite(BlockReader *reader, Behavior *behavior)
{
    Element *element = behavior->element;
    element_discard(element, NAMES("priority", "group")); /* A planner's notes. */
    if (element_is(element, "head"))
        rewrite_head(reader, behavior);
    else if (element_is(element, "face"))
        rewrite_face(element);
    else if (element_is(element, "gaze"))
        rewrite_gaze(reader, behavior);
    else if (element_is(element, "gesture"))
        rewrite_gesture(reader, behavior);
    else if (element_is(element, "reach") && smartbody_wrote(element))
        rewrite_reach(reader, behavior);
    else if (element_is(element, "grab"))
        rewrite_grab(reader, behavior);
    else if (element_is(element, "saccade"))
        rewrite_saccade(reader, behavior);
    else if (element_is(element, "event"))
        rewrite_event(reader, element);
    else if (element_is(element, "speech"))
        element_take(element, "type"); /* Plain text and SSML are read alike. */
    else if (element_is(element, "animation"))
        element_become(element, "animation");
    else if ((element_is(element, "torso") && element_value(element, "name") != NULL) ||
             (element_is(element, "body") && element_value(element, "posture") != NULL))
        element->space = SPACE_SMARTBODY;
}
