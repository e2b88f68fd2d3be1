/* Greta. Its libraries of gestures and faces are its own, so each name goes to the nearest of ours. */
#include "bml/parse/reader.h"

#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *theirs, *ours;
} Translation;

static const char *translate(const Translation *table, const char *name)
{
    while (table->theirs != NULL && !name_matches(table->theirs, name))
        table++;
    return table->ours;
}

static bool is_expressivity(const Element *element)
{
    const char *type = element_is(element, "description") ? element_value(element, "type") : NULL;
    return type != NULL && strncasecmp(type, "gretabml", strlen("gretabml")) == 0;
}

static bool names_an_engine(const char *voice)
{
    return voice != NULL && (strcasestr(voice, "mary") != NULL || name_matches(voice, "cereproc"));
}

bool greta_wrote(const Element *element)
{
    if (element->name == NULL)
        return false;
    if (element->space == SPACE_GRETA || element->is_draft || is_expressivity(element) ||
        element_value(element, "character") != NULL || names_an_engine(element_value(element, "voice")))
        return true;
    for (const Element *child = element->children; child != NULL; child = child->next)
        if (greta_wrote(child))
            return true;
    return false;
}

static double child_number(const Element *parent, const char *name, double fallback)
{
    const Element *child = element_child(parent, name);
    if (child != NULL && child->children != NULL)
        parse_number(child->children->text, &fallback);
    return fallback;
}

/* Intensity and spatial extent scale the motion; the other qualities have no equal. */
static void apply_expressivity(BlockReader *reader, Element *element, double ordinary, double most)
{
    for (const Element *child = element->children; child != NULL; child = child->next) {
        if (!is_expressivity(child) || element_value(element, "amount") != NULL)
            continue;
        double factor = child_number(child, "intensity", 1) * (1 + 0.3 * child_number(child, "SPC.value", 0));
        element_set(reader->arena, element, "amount",
                    arena_printf(reader->arena, "%g", fmin(fmax(ordinary * factor, 0), most)));
    }
}

static void become_posture(BlockReader *reader, Behavior *behavior, const char *part, const char *lexeme)
{
    Element *element = behavior->element;
    element_become(element, "posture");
    element_take(element, "lexeme");
    Element *pose = element_add_child(reader->arena, element, "pose");
    element_set(reader->arena, pose, "part", part);
    element_set(reader->arena, pose, "lexeme", lexeme);
    behavior->approximate = true;
}

static bool is_rest_pose(const Element *gesture, const char *lexeme)
{
    const Element *description = element_child(gesture, "description");
    const Element *reference = description != NULL ? element_child(description, "reference") : NULL;
    const char *filed = reference != NULL && reference->children != NULL ? reference->children->text : NULL;
    return strncasecmp(lexeme, "rest=", 5) == 0 || (filed != NULL && strncasecmp(filed, "rest=", 5) == 0) ||
           name_matches(lexeme, "ArmsCrossed");
}

/* In ask_Ges_B and Beat_Pos_B_Social, the first word is the meaning and the lone letter the hand. */
static const char *hand_in(const char *lexeme)
{
    static const Translation HANDS[] = {{"L", "LEFT_HAND"}, {"R", "RIGHT_HAND"}, {"B", "BOTH_HANDS"}, {NULL, NULL}};
    for (const char *at = strchr(lexeme, '_'); at != NULL; at = strchr(at + 1, '_'))
        if (at[1] != '\0' && (at[2] == '\0' || at[2] == '_'))
            return translate(HANDS, (char[]){at[1], '\0'});
    return NULL;
}

static void rewrite_gesture(BlockReader *reader, Behavior *behavior)
{
    Element *gesture = behavior->element;
    Arena *arena = reader->arena;
    const char *lexeme = element_value(gesture, "lexeme");
    if (lexeme == NULL)
        return;
    if (is_rest_pose(gesture, lexeme)) {
        become_posture(reader, behavior, "ARMS", strcasestr(lexeme, "cross") != NULL ? "ARMS_CROSSED" : "ARMS_NEUTRAL");
        return;
    }
    apply_expressivity(reader, gesture, 1, 2);
    if (strchr(lexeme, '=') != NULL)
        lexeme = strchr(lexeme, '=') + 1;
    const char *hand = hand_in(lexeme), *meaning = lexeme;
    if (strncasecmp(lexeme, "greta_", 6) == 0) /* ASAP's copies of Greta's gestures. */
        meaning = strrchr(lexeme, '_') + 1;
    else if (strcasestr(lexeme, "_Ges_") != NULL || (reader->greta && hand != NULL))
        meaning = arena_substring(arena, lexeme, strcspn(lexeme, "_"));
    element_set(arena, gesture, "lexeme", meaning);
    if (meaning == lexeme)
        return;
    behavior->approximate = true;
    if (element_value(gesture, "mode") == NULL)
        element_set(arena, gesture, "mode", hand);
}

static void rewrite_head(BlockReader *reader, Element *head)
{
    static const Translation SIZES[] = {{"Small", "0.25"}, {"Middle", "0.5"}, {"Big", "0.85"}, {NULL, NULL}};
    const char *lexeme = element_value(head, "lexeme");
    const char *suffix = lexeme != NULL ? strrchr(lexeme, '_') : NULL;
    const char *amount = suffix != NULL ? translate(SIZES, suffix + 1) : NULL;
    if (amount != NULL) {
        element_set(reader->arena, head, "lexeme", arena_substring(reader->arena, lexeme, (size_t)(suffix - lexeme)));
        if (element_value(head, "amount") == NULL)
            element_set(reader->arena, head, "amount", amount);
    }
    apply_expressivity(reader, head, 0.5, 1);
}

/* Greta plays a pitch accent, and some of its intentions, as a face. */
static void rewrite_face_lexeme(BlockReader *reader, Behavior *behavior, Element *part, const char *action_unit_kind)
{
    static const Translation FACES[] = {{"Hstar", "RAISE_BROWS"},
                                        {"Lstar", "LOWER_BROWS"},
                                        {"LplusHstar", "RAISE_BROWS"},
                                        {"LstarplusH", "RAISE_BROWS"},
                                        {"HstarplusL", "RAISE_BROWS"},
                                        {"HplusLstar", "LOWER_BROWS"},
                                        {"suggest", "RAISE_BROWS"},
                                        {"politeness", "RAISE_MOUTH_CORNERS"},
                                        {NULL, NULL}};
    const char *lexeme = element_value(part, "lexeme");
    double unit;
    if (lexeme == NULL)
        return;
    if (strncasecmp(lexeme, "AU", 2) == 0 && parse_number(lexeme + 2, &unit)) {
        element_take(part, "lexeme");
        element_set(reader->arena, part, "au", lexeme + 2);
        element_become(part, action_unit_kind);
    } else if (reader->greta && translate(FACES, lexeme) != NULL) {
        element_set(reader->arena, part, "lexeme", translate(FACES, lexeme));
        behavior->approximate = true;
    }
}

static void rewrite_gaze(BlockReader *reader, Element *gaze)
{
    const char *modality = element_take(gaze, "modality"), *influence = element_value(gaze, "influence");
    influence = influence != NULL ? influence : modality;
    if (influence != NULL)
        element_set(reader->arena, gaze, "influence", name_matches(influence, "TORSO") ? "WAIST" : influence);
    if (modality != NULL || reader->greta)
        element_discard(gaze, NAMES("type", "origin"));
}

static void rewrite_speech(BlockReader *reader, Behavior *behavior)
{
    Element *speech = behavior->element;
    element_take(speech, "language"); /* Greta's files say "french" of English text, and the reverse. */
    element_take(speech, "text");
    if (reader->greta)
        element_take(speech, "voice"); /* It names an engine. */
    bool intonation = false;
    for (Element **link = &speech->children; *link != NULL;) {
        if (element_is(*link, "pitchaccent") || element_is(*link, "boundary")) {
            intonation = true;
            *link = (*link)->next;
        } else {
            link = &(*link)->next;
        }
    }
    if (intonation)
        reader_notice(reader, CODE_CUSTOM_BEHAVIOR, behavior, speech->line,
                      "<pitchaccent> and <boundary> are ignored; the voice chooses its own intonation");
}

static void rewrite_torso(BlockReader *reader, Behavior *behavior, const char *lexeme)
{
    static const Translation LEANS[] = {
        {"BodyLean", "LEANING_FORWARD"}, {"BodyRecline", "LEANING_BACKWARD"}, {"Neutral", "NEUTRAL"}, {NULL, NULL}};
    if (translate(LEANS, lexeme) != NULL)
        become_posture(reader, behavior, "WHOLEBODY", translate(LEANS, lexeme));
    else
        behavior->element->space = SPACE_GRETA;
}

/* Greta's files have these now and then, and still play there. */
static void ignore_times_out_of_order(BlockReader *reader, Behavior *behavior)
{
    Element *element = behavior->element;
    const char *latest_sync = NULL;
    double latest = -INFINITY, time;
    for (const char *const *sync = STANDARD_SYNCS; strcmp(*sync, "attackPeak") != 0; sync++) {
        if (!parse_number(element_value(element, *sync), &time))
            continue;
        if (time >= latest) {
            latest = time;
            latest_sync = *sync;
            continue;
        }
        element_take(element, *sync);
        reader_notice(reader, CODE_CUSTOM_ATTRIBUTE, behavior, element->line,
                      "%s=\"%g\" is before %s=\"%g\", and is ignored", *sync, time, latest_sync, latest);
    }
}

void greta_rewrite(BlockReader *reader, Behavior *behavior)
{
    Element *element = behavior->element;
    const char *lexeme = element_value(element, "lexeme");
    if (reader->greta)
        ignore_times_out_of_order(reader, behavior);
    if (element_is(element, "gesture")) {
        rewrite_gesture(reader, behavior);
    } else if (element_is(element, "head")) {
        rewrite_head(reader, element);
    } else if (element_is(element, "faceLexeme")) {
        rewrite_face_lexeme(reader, behavior, element, "faceFacs");
    } else if (element_is(element, "face") || element_is(element, "faceShift")) {
        for (Element *child = element->children; child != NULL; child = child->next)
            if (element_is(child, "lexeme"))
                rewrite_face_lexeme(reader, behavior, child, "facs");
    } else if (element_is(element, "gaze") || element_is(element, "gazeShift")) {
        rewrite_gaze(reader, element);
    } else if (element_is(element, "speech")) {
        rewrite_speech(reader, behavior);
    } else if (element_is(element, "torso") && lexeme != NULL) {
        rewrite_torso(reader, behavior, lexeme);
    } else if (element_is(element, "shoulder") || element_is(element, "laugh")) {
        bool shrugs = element_is(element, "shoulder");
        element_become(element, shrugs ? "gesture" : "faceLexeme");
        element_set(reader->arena, element, "lexeme", shrugs ? "SHRUG" : "laugh");
        behavior->approximate = true;
    }
}
