/* What a morph's name says of it, in the spellings of ARKit, Oculus, VRChat, VRM, VRoid, MMD, Mixamo and Character
 * Creator. */
#include "bml/assets/avatar/analysis.h"
#include "bml/face/shapes.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { KEY_SIZE = LONGEST_AVATAR_NAME + 8 };

typedef struct {
    const char *shape, *spellings;
} Spellings;

/* After a word that marks a viseme. */
static const Spellings VISEMES[] = {
    {"viseme_sil", " sil "},         {"viseme_PP", " pp explosive "}, {"viseme_FF", " ff dentallip "},
    {"viseme_TH", " th "},           {"viseme_DD", " dd "},           {"viseme_kk", " kk "},
    {"viseme_CH", " ch affricate "}, {"viseme_SS", " ss "},           {"viseme_nn", " nn "},
    {"viseme_RR", " rr "},           {"viseme_aa", " aa ah a open "}, {"viseme_E", " e ee "},
    {"viseme_I", " i ih wide "},     {"viseme_O", " o oh tighto "},   {"viseme_U", " u ou oo uu tight "}};

/* As whole names, apart from a namespace. */
static const Spellings PRESETS[] = {
    {"aa", " a あ fclmtha mtha moutha "},
    {"ih", " i い fclmthi mthi mouthi "},
    {"ou", " u う fclmthu mthu mouthu "},
    {"ee", " え fclmthe mthe mouthe "},
    {"oh", " o お fclmtho mtho moutho "},
    {"blink", " blink まばたき fcleyeclose vrcblink eyesclosed eyeclose eyesblink blinkboth "},
    {"happy", " happy joy fclalljoy "},
    {"angry", " angry anger fclallangry "},
    {"sad", " sad sorrow fclallsorrow "},
    {"relaxed", " relaxed fun fclallfun "},
    {"surprised", " surprised surprise fclallsurprised "},
    {"lookUp", " lookup eyeslookup "},
    {"lookDown", " lookdown eyeslookdown "},
    {"lookLeft", " lookleft eyeslookleft "},
    {"lookRight", " lookright eyeslookright "}};

/* Other words for ARKit's shapes, with the side left off. */
static const Spellings ALIASES[] = {{"jawOpen", " mouthopen openmouth jawdown jawdrop "},
                                    {"jawForward", " jawforeward "},
                                    {"mouthPucker", " pucker kiss "},
                                    {"mouthSmile", " smile "},
                                    {"mouthFrown", " frown "},
                                    {"mouthUpperUp", " upperlipup mouthupupper "},
                                    {"mouthLowerDown", " lowerlipdown mouthdownlower "},
                                    {"eyeBlink", " blink vrcblink wink eyeclosed eyeclose fcleyeclose "},
                                    {"eyeSquint", " squint "},
                                    {"eyeWide", " eyeswide "},
                                    {"browDown", " browsdown browdrop "},
                                    {"browInnerUp", " browraiseinner "},
                                    {"browOuterUp", " browsup browraiseouter "},
                                    {"cheekSquint", " cheekraise "},
                                    {"noseSneer", " nosescrunch "}};

void name_squash(const char *name, char *out, size_t size)
{
    size_t length = 0;
    for (const unsigned char *c = (const unsigned char *)name; *c != '\0' && length + 1 < size; c++)
        if (isalnum(*c) || *c >= 0x80)
            out[length++] = (char)(*c < 0x80 ? tolower(*c) : *c);
    out[length] = '\0';
}

static bool ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text), count = strlen(ending);
    return length >= count && strcmp(text + length - count, ending) == 0;
}

static const char *spelt(const Spellings *table, size_t count, const char *key)
{
    char padded[KEY_SIZE + 2];
    snprintf(padded, sizeof padded, " %s ", key);
    for (size_t i = 0; i < count; i++)
        if (strstr(table[i].spellings, padded) != NULL)
            return table[i].shape;
    return NULL;
}

/* Takes "left", or an L that stands apart, off the end of `key`, which is `name` squashed. */
static Side take_side(const char *name, char *key)
{
    size_t length = strlen(name), cut = ends_with(key, "left") ? 4 : ends_with(key, "right") ? 5 : 0;
    if (cut == 0 && length > 1 && strchr("lLrR", name[length - 1]) != NULL &&
        (!isalpha((unsigned char)name[length - 2]) ||
         (isupper((unsigned char)name[length - 1]) && islower((unsigned char)name[length - 2]))))
        cut = 1;
    if (cut == 0)
        return SIDE_COUNT;
    char *side = key + strlen(key) - cut;
    Side found = *side == 'l' ? SIDE_LEFT : SIDE_RIGHT;
    *side = '\0';
    return found;
}

/* ARKit's name that `stem` and a side end in, after any prefix; or NULL. */
static const char *arkit_name(const char *stem, Side side)
{
    char wanted[KEY_SIZE + 8], known[KEY_SIZE];
    size_t length = 0;
    for (; stem[length] != '\0'; length++)
        wanted[length] = (char)tolower((unsigned char)stem[length]);
    snprintf(wanted + length, sizeof wanted - length, "%s",
             side == SIDE_LEFT    ? "left"
             : side == SIDE_RIGHT ? "right"
                                  : "");
    for (int shape = 0; shape < ARKIT_SHAPE_COUNT; shape++) {
        name_squash(ARKIT_NAMES[shape], known, sizeof known);
        if (ends_with(wanted, known))
            return ARKIT_NAMES[shape];
    }
    return NULL;
}

/* One morph may stand for a pair of shapes, and a pair of morphs for one shape. */
static ShapeGuess guess_arkit(const char *stem, Side side, int rank)
{
    if (arkit_name(stem, side) != NULL)
        return (ShapeGuess){{arkit_name(stem, side)}, rank};
    if (side != SIDE_COUNT)
        return (ShapeGuess){{arkit_name(stem, SIDE_COUNT)}, RANK_ALIAS};
    bool is_direction = ends_with(stem, "jaw") || ends_with(stem, "mouth");
    if (is_direction)
        return (ShapeGuess){{NULL}, RANK_NONE};
    return (ShapeGuess){{arkit_name(stem, SIDE_LEFT), arkit_name(stem, SIDE_RIGHT)}, RANK_ALIAS};
}

/* Oculus's own avatars have the bare sounds. */
static const char *guess_viseme(const char *key)
{
    static const char *const MARKS[] = {"viseme", "vrcv", "vis", "v"};
    for (size_t i = 0; i < COUNT_OF(MARKS); i++) {
        const char *mark = strstr(key, MARKS[i]);
        const char *found =
            mark == key || (mark != NULL && i < 2) ? spelt(VISEMES, COUNT_OF(VISEMES), mark + strlen(MARKS[i])) : NULL;
        if (found != NULL)
            return found;
    }
    return strlen(key) == 2 || strcmp(key, "e") == 0 ? spelt(VISEMES, COUNT_OF(VISEMES), key) : NULL;
}

/* What follows a namespace, as in "blendShape1.smile" and "Face.M_F00_000_Fcl_MTH_A". */
static const char *own_part(const char *name)
{
    const char *vroid = strstr(name, "Fcl_");
    if (vroid != NULL)
        return vroid;
    const char *own = name;
    for (const char *c = name; *c != '\0'; c++) {
        bool opens_side = *c == '.' && strlen(c) == 2 && strchr("lLrR", c[1]) != NULL;
        own = strchr(".:|", *c) != NULL && !opens_side ? c + 1 : own;
    }
    return own;
}

ShapeGuess shape_guess(const char *name)
{
    char key[KEY_SIZE] = "";
    name = own_part(name);
    name_squash(name, key, sizeof key);
    const char *found = guess_viseme(key);
    if (found == NULL)
        found = spelt(PRESETS, COUNT_OF(PRESETS), key);
    if (found != NULL)
        return (ShapeGuess){{found}, RANK_EXACT};
    Side side = take_side(name, key);
    ShapeGuess guess = guess_arkit(key, side, RANK_EXACT);
    found = spelt(ALIASES, COUNT_OF(ALIASES), key);
    return guess.shapes[0] == NULL && found != NULL ? guess_arkit(found, side, RANK_ALIAS) : guess;
}
