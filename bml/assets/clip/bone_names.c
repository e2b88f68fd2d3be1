/* What a bone's name says of it, as VRM, Mixamo, MotionBuilder, Rigify, Unreal, Biped, Daz and SMPL spell it. */
#include "bml/assets/clip/take.h"

#include <ctype.h>
#include <string.h>

enum { MOST_TOKENS = 16, LONGEST_TOKEN = 23 };

typedef struct {
    char tokens[MOST_TOKENS][LONGEST_TOKEN + 1];
    int count;
} Tokens;

/* The first row that matches wins, so LeftHandIndex1 is a finger and HeadTop_End is no head. */
static const struct {
    BoneWord word;
    const char *spellings;
} WORDS[] = {
    {WORD_HELPER, " ik fk end nub tip top site twist roll target pole ctrl mch org assimp lid brow lash socket prop "},
    {WORD_THUMB, " thumb finger0 "},
    {WORD_THUMB + 1, " index finger1 "},
    {WORD_THUMB + 2, " middle mid finger2 "},
    {WORD_THUMB + 3, " ring finger3 "},
    {WORD_THUMB + 4, " little pinky pinkie finger4 "},
    {WORD_TOES, " toe toes toebase ball "},
    {WORD_FOOT, " foot ankle "},
    {WORD_HAND, " hand wrist "},
    {WORD_LOWER_ARM, " forearm lowerarm lowarm elbow radius "},
    {WORD_UPPER_ARM, " arm upperarm uparm humerus shldr "},
    {WORD_LOWER_LEG, " lowerleg lowleg shin calf knee tibia "},
    {WORD_UPPER_LEG, " upperleg upleg thigh femur "},
    {WORD_EYE, " eye "},
    {WORD_JAW, " jaw "},
    {WORD_HEAD, " head "},
    {WORD_NECK, " neck lowerneck upperneck "},
    {WORD_HIPS, " hips hip pelvis "},
};

static bool starts_token(const unsigned char *c)
{
    if (!isalnum(c[-1]) || (isdigit(c[0]) != 0) != (isdigit(c[-1]) != 0))
        return true;
    return isupper(c[0]) && (islower(c[-1]) || islower(c[1]));
}

/* Lower-case words and single digits, after any namespace. */
static void split(const char *name, Tokens *out)
{
    for (const char *c = name; *c != '\0'; c++)
        name = *c == ':' || *c == '|' ? c + 1 : name;
    size_t length = 0;
    for (const unsigned char *c = (const unsigned char *)name; *c != '\0'; c++) {
        if (!isalnum(*c))
            continue;
        if (out->count == 0 || isdigit(*c) || starts_token(c)) {
            if (out->count == MOST_TOKENS)
                return;
            out->count++;
            length = 0;
        }
        if (length < LONGEST_TOKEN)
            out->tokens[out->count - 1][length++] = (char)tolower(*c);
    }
}

static bool is_among(const char *spellings, const char *first, const char *second)
{
    char padded[2 * LONGEST_TOKEN + 3] = " ";
    stpcpy(stpcpy(stpcpy(padded + 1, first), second), " ");
    return strstr(spellings, padded) != NULL;
}

/* As one token, or as two in a row. */
static bool has(const Tokens *name, const char *spellings)
{
    for (int i = 0; i < name->count; i++)
        if (is_among(spellings, name->tokens[i], "") ||
            (i + 1 < name->count && is_among(spellings, name->tokens[i], name->tokens[i + 1])))
            return true;
    return false;
}

static BoneWord word_of(const Tokens *name)
{
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (has(name, WORDS[i].spellings))
            return WORDS[i].word;
    return WORD_NONE;
}

/* As in "lfemur" and "righthand". */
static BoneName read_run_together(const Tokens *name)
{
    static const char *const PREFIXES[] = {"left", "right", "l", "r"};
    for (int i = 0; i < name->count; i++) {
        for (size_t prefix = 0; prefix < COUNT_OF(PREFIXES); prefix++) {
            size_t length = strlen(PREFIXES[prefix]);
            if (strncmp(name->tokens[i], PREFIXES[prefix], length) != 0)
                continue;
            Tokens rest = *name;
            memmove(rest.tokens[i], rest.tokens[i] + length, LONGEST_TOKEN + 1 - length);
            if (word_of(&rest) != WORD_NONE)
                return (BoneName){.word = word_of(&rest), .side = (Side)(prefix % 2)};
        }
    }
    return (BoneName){.side = SIDE_COUNT};
}

BoneName bone_name_read(const char *name)
{
    Tokens tokens = {0};
    split(name, &tokens);
    Side side = has(&tokens, " left l ") ? SIDE_LEFT : has(&tokens, " right r ") ? SIDE_RIGHT : SIDE_COUNT;
    BoneName read = {word_of(&tokens), side, has(&tokens, " metacarpal carpal palm inhand "), has(&tokens, " leg "),
                     has(&tokens, " shoulder clavicle collar ")};
    return read.word == WORD_NONE && side == SIDE_COUNT ? read_run_together(&tokens) : read;
}
