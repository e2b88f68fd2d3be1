/* Finds where one file ends and the next begins, by the bytes that each container starts with. */
#include "server/sound/sound.h"

#include <ctype.h>
#include <libavutil/intreadwrite.h>
#include <string.h>

enum { RIFF_HEADER = 12, CHUNK_HEADER = 8, ID3V2_HEADER = 10, ID3V1_LENGTH = 128, OGG_HEADER = 27 };

typedef enum { UNKNOWN, WAV, AIFF, FLAC, OGG, MATROSKA, MP4 } Container;

#define HAS(offset, signature)                                                                                         \
    (length >= (offset) + sizeof(signature) - 1 && memcmp(bytes + (offset), signature, sizeof(signature) - 1) == 0)

/* Each signature is long enough not to turn up in sound by chance. */
static Container container_at(const uint8_t *bytes, size_t length)
{
    if (HAS(0, "RIFF") && HAS(8, "WAVE"))
        return WAV;
    if (HAS(0, "FORM") && HAS(8, "AIF"))
        return AIFF;
    if (HAS(0, "fLaC") && HAS(5, "\0\0\x22"))
        return FLAC;
    if (HAS(0, "OggS\0\2\0\0\0\0\0\0\0\0"))
        return OGG;
    if (HAS(0, "\x1A\x45\xDF\xA3") && (HAS(5, "\x42\x86\x81") || HAS(12, "\x42\x86\x81")))
        return MATROSKA;
    return HAS(4, "ftyp") && HAS(0, "\0\0\0") ? MP4 : UNKNOWN;
}

size_t tag_length(const uint8_t *bytes, size_t length)
{
    if (HAS(0, "TAG"))
        return ID3V1_LENGTH;
    if (length < ID3V2_HEADER || !HAS(0, "ID3") || bytes[3] > 4 || bytes[4] != 0 ||
        (AV_RB32(bytes + 6) & 0x80808080) != 0)
        return 0;
    size_t size = (size_t)bytes[6] << 21 | (size_t)bytes[7] << 14 | (size_t)bytes[8] << 7 | bytes[9];
    return ID3V2_HEADER + size + ((bytes[5] & 0x10) != 0 ? ID3V2_HEADER : 0);
}

static bool is_chunk(const uint8_t *bytes, size_t length)
{
    return length >= CHUNK_HEADER && isalnum(bytes[0]) && isprint(bytes[1]) && isprint(bytes[2]) && isprint(bytes[3]) &&
           AV_RL32(bytes + 4) <= length - CHUNK_HEADER;
}

/* A WAV that was streamed, or whose recorder crashed, does not have its true length in its header: it may say 0, the
 * length so far, or a huge number. So the samples go on to the end, unless a chunk or a tag follows them. */
static void mend_wav(Piece *piece)
{
    uint8_t *bytes = piece->bytes;
    size_t at = RIFF_HEADER;
    while (at + CHUNK_HEADER <= piece->length && memcmp(bytes + at, "data", 4) != 0)
        at += CHUNK_HEADER + ((size_t)AV_RL32(bytes + at + 4) + 1) / 2 * 2;
    if (at + CHUNK_HEADER > piece->length)
        return;
    size_t start = at + CHUNK_HEADER, stated = AV_RL32(bytes + at + 4), end = start + stated;
    piece->cut_short = end > piece->length && stated <= MOST_SOUND_BYTES;
    for (size_t next = end; next <= end + stated % 2 && next <= piece->length; next++) { /* Some leave out the pad. */
        if (next == piece->length || is_chunk(bytes + next, piece->length - next))
            return;
        if (tag_length(bytes + next, piece->length - next) > 0) {
            piece->length = piece->length_in_file = next;
            return;
        }
    }
    AV_WL32(bytes + at + 4, (uint32_t)(piece->length - start));
    AV_WL32(bytes + 4, (uint32_t)(piece->length - CHUNK_HEADER));
}

/* MP3 files play as one when joined, but a picture in a later one's ID3v2 tag would be taken for sound. */
static void remove_inner_tags(Piece *piece)
{
    uint8_t *bytes = piece->bytes;
    size_t kept = tag_length(bytes, piece->length);
    if (kept >= piece->length)
        return;
    for (size_t at = kept; at < piece->length;) {
        size_t tag = bytes[at] == 'I' ? tag_length(bytes + at, piece->length - at) : 0;
        if (tag > 0 && tag <= piece->length - at)
            at += tag;
        else
            bytes[kept++] = bytes[at++];
    }
    piece->length = kept;
}

/* The length of the Ogg page that `bytes` start with, which may be more than `length`; or 0. */
static size_t page_length(const uint8_t *bytes, size_t length)
{
    if (!HAS(0, "OggS"))
        return 0;
    size_t segments = length >= OGG_HEADER ? bytes[OGG_HEADER - 1] : 0, total = OGG_HEADER + segments;
    for (size_t i = OGG_HEADER; i < OGG_HEADER + segments && i < length; i++)
        total += bytes[i];
    return total;
}

static bool ends_within_a_page(const Piece *piece)
{
    size_t at = 0;
    for (size_t page; at < piece->length && (page = page_length(piece->bytes + at, piece->length - at)) > 0;)
        at += page;
    return at > piece->length;
}

Piece piece_first(uint8_t *bytes, size_t length)
{
    size_t tag = tag_length(bytes, length);
    Container container = container_at(bytes, length);
    size_t end = tag > 0 ? tag : 1;
    /* Streams that play together all have their first pages at the start, and Ogg FLAC has FLAC's signature there. */
    if (container == OGG)
        for (end = 0; end < length && container_at(bytes + end, length - end) == OGG;)
            end += page_length(bytes + end, length - end);
    /* So has FLAC in Matroska. */
    for (Container next; end < length; end++)
        if ((next = container_at(bytes + end, length - end)) != UNKNOWN && !(next == FLAC && container == MATROSKA))
            break;
    end = end < length ? end : length;
    Piece piece = {bytes, end, end, container != UNKNOWN, false};
    if (container == UNKNOWN)
        remove_inner_tags(&piece);
    if (container == FLAC && end > ID3V1_LENGTH && memcmp(bytes + end - ID3V1_LENGTH, "TAG", 3) == 0)
        piece.length -= ID3V1_LENGTH;
    if (container == WAV)
        mend_wav(&piece);
    if (container == OGG)
        piece.cut_short = ends_within_a_page(&piece);
    return piece;
}
