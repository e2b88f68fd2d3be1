#include "server/voice/flite_text.h"

#include "bml/speech/speech.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unicode/ustring.h>
#include <unicode/utrans.h>

/* What Flite would spell out, or take for another word once it has no accents. */
static const struct {
    const char *word, *respelling;
} RESPELLINGS[] = {
    {"hmm", "hum"},           {"um-hmm", "um hum"},       {"psst", "sist"},        {"résumé", "rez oo may"},
    {"resumé", "rez oo may"}, {"résumés", "rez oo maze"}, {"exposé", "ex po say"}, {"rosé", "row zay"},
    {"pâté", "pah tay"},      {"saké", "sah kay"},        {"maté", "mah tay"},     {"lamé", "lah may"},
};

typedef struct {
    SpokenTokens tokens;
    UTransliterator *to_ascii; /* slow to open, so NULL until a word needs it */
} Tokeniser;

static void put_ascii(Tokeniser *tokeniser, const char *word, size_t length, Text *ascii)
{
    for (size_t i = 0; i < COUNT_OF(RESPELLINGS); i++) {
        if (strlen(RESPELLINGS[i].word) == length && strncasecmp(word, RESPELLINGS[i].word, length) == 0) {
            text_put(ascii, RESPELLINGS[i].respelling);
            return;
        }
    }
    UErrorCode error = U_ZERO_ERROR;
    int32_t capacity = 4 * (int32_t)length, count = 0;
    UChar *units = memory_zeroed((size_t)capacity, sizeof *units);
    u_strFromUTF8WithSub(units, capacity, &count, word, (int32_t)length, ' ', NULL, &error);
    if ((size_t)count < length) {
        if (tokeniser->to_ascii == NULL)
            tokeniser->to_ascii = utrans_openU(u"Latin-ASCII", -1, UTRANS_FORWARD, NULL, 0, NULL, &error);
        int32_t limit = count;
        utrans_transUChars(tokeniser->to_ascii, units, &count, capacity, 0, &limit, &error);
    }
    for (int32_t i = 0; i < count && U_SUCCESS(error); i++)
        if (units[i] >= ' ' && units[i] < 0x7F)
            text_append(ascii, &(char){(char)units[i]}, 1);
    free(units);
}

static void add_word(Tokeniser *tokeniser, const char *text, size_t offset, size_t length)
{
    Text ascii = {0};
    put_ascii(tokeniser, text + offset, length, &ascii);
    for (const char *rest = text_string(&ascii); *(rest += strspn(rest, " ")) != '\0';) {
        size_t size = strcspn(rest, " ");
        size = size < LONGEST_SPOKEN_TOKEN ? size : LONGEST_SPOKEN_TOKEN;
        SpokenToken token = {.offset = (uint32_t)offset, .length = (uint32_t)length};
        memcpy(token.name, rest, size);
        LIST_ADD(tokeniser->tokens) = token;
        rest += size;
    }
    text_free(&ascii);
}

/* The strongest mark after a token is the one that counts. */
static void add_punctuation(SpokenTokens *tokens, char mark)
{
    static const char WEAKEST_FIRST[] = ",:;.!?";
    if (tokens->count == 0 || strchr(WEAKEST_FIRST, mark) == NULL)
        return;
    char *known = &tokens->items[tokens->count - 1].punctuation;
    if (*known == '\0' || strchr(WEAKEST_FIRST, mark) > strchr(WEAKEST_FIRST, *known))
        *known = mark;
}

SpokenTokens spoken_tokens_read(const char *text)
{
    Tokeniser tokeniser = {0};
    Words words = words_split(text);
    for (size_t i = 0; i < words.count; i++) {
        add_word(&tokeniser, text, words.items[i].offset, words.items[i].length);
        size_t next = i + 1 < words.count ? words.items[i + 1].offset : strlen(text);
        for (size_t at = words.items[i].offset + words.items[i].length; at < next; at++)
            add_punctuation(&tokeniser.tokens, text[at]);
    }
    utrans_close(tokeniser.to_ascii);
    free(words.items);
    return tokeniser.tokens;
}

bool spoken_token_ends_sentence(const SpokenTokens *tokens, size_t at)
{
    char mark = tokens->items[at].punctuation;
    return at + 1 == tokens->count || mark == '.' || mark == '?' || mark == '!';
}
