/* Names the files that users give to the wrong reader, or in a form that no reader takes. */
#include "bml/base/base.h"

#include <string.h>

enum { HEAD_SIZE = 64 };

#define FBX "an FBX file; convert it to GLB, with Blender's glTF 2.0 export or with FBX2glTF"
#define SOUND "a sound or video file; to play it, name it as the audio of a <speech>"
#define ARCHIVE "an archive; unpack the file in it"

static const struct {
    size_t offset;
    const char *signature, *kind;
} SIGNATURES[] = {
    {0, "Kaydara FBX", FBX},
    {0, "; FBX", FBX},
    {0, "BLENDER", "a Blender file; export it as GLB, with Blender's glTF 2.0 export"},
    {0, "glTF", "a GLB, VRM or VRMA file; use it as an avatar, or name it in the config's \"clips\""},
    {0, "HIERARCHY", "a BVH file; to play it, name it in the config's \"clips\""},
    {8, "WAVEfmt", SOUND},
    {0, "fLaC", SOUND},
    {0, "OggS", SOUND},
    {0, "ID3\3", SOUND},
    {0, "ID3\4", SOUND},
    {0, "\x1A\x45\xDF\xA3", SOUND},
    {4, "ftyp", SOUND},
    {0, "PK\3\4", ARCHIVE},
    {0, "\x1F\x8B", ARCHIVE},
    {0, "{\\rtf", "an RTF document; save it as plain text"},
};

static bool has_at(const char *bytes, size_t length, size_t offset, const char *signature)
{
    return length >= offset + strlen(signature) && memcmp(bytes + offset, signature, strlen(signature)) == 0;
}

/* With or without a byte order mark. XML may be in UTF-16, so it is not named. */
static const char *utf16_kind(const char *bytes, size_t length)
{
    bool marked = has_at(bytes, length, 0, "\xFF\xFE") || has_at(bytes, length, 0, "\xFE\xFF");
    size_t low = length >= 4 && (bytes[0] == '\0' || bytes[0] == '\xFE'), count = 0;
    char head[HEAD_SIZE] = "";
    for (size_t at = marked ? 2 : 0; at + 1 < length && count + 1 < HEAD_SIZE && bytes[at + 1 - low] == '\0'; at += 2)
        head[count++] = bytes[at + low];
    const char *start = head + strspn(head, " \t\r\n");
    if (start[0] == '{')
        return count >= 2 ? "JSON in UTF-16; save it as UTF-8" : NULL;
    if (has_at(start, strlen(start), 0, "HIERARCHY"))
        return "a BVH file in UTF-16; save it as UTF-8";
    return NULL;
}

bool problem_name_file_kind(Problem *problem, const char *bytes, size_t length)
{
    size_t mark = utf8_bom_length(bytes, length);
    const char *kind = utf16_kind(bytes, length);
    bool is_markup = has_at(bytes, length, mark, "<") || has_at(bytes, length, mark, "{\"");
    for (size_t i = 0; i < COUNT_OF(SIGNATURES) && kind == NULL && !is_markup; i++)
        if (has_at(bytes, length, mark + SIGNATURES[i].offset, SIGNATURES[i].signature))
            kind = SIGNATURES[i].kind;
    if (kind != NULL) {
        *problem = (Problem){0};
        problem_set(problem, 0, "this is %s", kind);
    }
    return false;
}
