/* Files as people save them, and what is said of the ones that cannot be read. */
#include "bml/parse/parse.h"
#include "tests/unit/check.h"

static const ParseLimits LIMITS = {
    .behaviors = 4, .text_bytes = 40, .blocks = 3, .depth = 64, .attributes = 64, .seconds = LONGEST_SECONDS};

#define CAFE(e) "<bml id=\"b\">\n<speech id=\"s\">caf" e " <sync id=\"m\"/>now</speech></bml>"
#define UTF8 "\xC3\xA9"

static void free_blocks(Blocks *blocks)
{
    for (size_t i = 0; i < blocks->count; i++)
        block_free(blocks->items[i]);
    free(blocks->items);
}

static Blocks read_bytes(const char *bytes, size_t length)
{
    Blocks blocks = {0};
    Problem problem = {0};
    assert_that(parse_bml(bytes, length, false, &LIMITS, &blocks, &problem) && blocks.count > 0, "%s", problem.message);
    return blocks;
}

/* Why the document, or else its first block, is refused. */
static Problem refusal_of(const char *text)
{
    Blocks blocks = {0};
    Problem problem = {0};
    if (parse_bml(text, strlen(text), false, &LIMITS, &blocks, &problem))
        problem = blocks.items[0]->refusal;
    free_blocks(&blocks);
    assert_that(problem.found, "accepted: %s", text);
    return problem;
}

static void assert_is_cafe(const char *bytes, size_t length, int line)
{
    Blocks blocks = read_bytes(bytes, length);
    const Block *block = blocks.items[0];
    assert_string_equal(block->behaviors[0].script->text, "caf" UTF8 " now");
    assert_int_equal(block->behaviors[0].script->marks[0].offset, 6);
    assert_int_equal(block->behaviors[0].element->line, line);
    assert_null(block->notices);
    free_blocks(&blocks);
}

TEST(every_way_of_saving_gives_the_same_block)
{
    static const struct {
        const char *bytes;
        int line;
    } FILES[] = {
        {CAFE(UTF8), 2},
        {"\xEF\xBB\xBF" CAFE(UTF8), 2},
        {"\n\n<?xml version=\"1.0\"?>\n" CAFE(UTF8), 5},
        {"<?xml version='1.0' encoding='ISO-8859-1' ?>" CAFE("\xE9"), 2},
        {"\n<?xml version='1.0' encoding='macintosh'?>" CAFE("\x8E"), 3},
        {"<?xml version=\"1.0\" encoding=\"utf-16\"?>" CAFE(UTF8), 2},
        {"<!-- <bml> -->\r\n<act>\r" CAFE("&#233;") "\r\n</act>\r\n", 4},
        {"<BML ID=\" b \" xmlns=\"http://example.org/misspelt\"><SPEECH\nid=\"s\"><Text> <![CDATA[caf" UTF8
         "]]>\n\t<tm id=\"m\"/> now </Text></SPEECH></BML>",
         1},
    };
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        assert_is_cafe(FILES[i].bytes, strlen(FILES[i].bytes), FILES[i].line);
}

TEST(utf16_is_read_in_either_order_by_its_mark_or_its_declaration)
{
    for (int variant = 0; variant < 4; variant++) {
        bool big_endian = variant % 2 == 1;
        Text file = {0};
        if (variant < 2)
            text_put(&file, big_endian ? "\xFE\xFF" : "\xFF\xFE");
        const char *text = variant < 2 ? CAFE("\xE9") : "<?xml version='1.0' encoding='UTF-16'?>" CAFE("\xE9");
        for (const char *at = text; *at != '\0'; at++)
            text_append(&file, big_endian ? (char[]){0, *at} : (char[]){*at, 0}, 2);
        assert_is_cafe(file.bytes, file.length, 2);
        text_free(&file);
    }
}

TEST(a_declared_encoding_is_read)
{
    static const char *const CASES[][2] = {
        {"<?xml version='1.0' encoding='Shift_JIS'?><bml id='\x82\xA0'/>", "あ"},
        {"<?xml version='1.0' encoding='ANSI'?><bml id='a'/>", "a"},
        {"<?xml version='1.0' encoding='windows-1251'?><bml id='\xDF'/>", "Я"},
        {"<?xml version='1.0' encoding='iso-8859-1'?><bml id='l\x92'/>", "l’"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Blocks blocks = read_bytes(CASES[i][0], strlen(CASES[i][0]));
        assert_string_equal(blocks.items[0]->id, CASES[i][1]);
        free_blocks(&blocks);
    }
}

TEST(text_from_a_socket_is_utf8_whatever_it_declares)
{
    const char *text = "<?xml version='1.0' encoding='ISO-8859-1'?>" CAFE(UTF8);
    Blocks blocks = {0};
    assert_that(parse_bml(text, strlen(text), true, &LIMITS, &blocks, &(Problem){0}), "refused");
    assert_string_equal(blocks.items[0]->behaviors[0].script->text, "caf" UTF8 " now");
    free_blocks(&blocks);
}

TEST(a_file_may_hold_several_blocks_and_a_bad_one_costs_only_itself)
{
    const char *text =
        "<?xml version='1.0'?><bml id='a'/>\n<?xml version='1.0'?><bml/>\n<bml characterId='ann'><wait/></bml>";
    Blocks blocks = read_bytes(text, strlen(text));
    assert_int_equal(blocks.count, 3);
    assert_false(blocks.items[0]->refusal.found || blocks.items[2]->refusal.found);
    assert_contains(blocks.items[1]->refusal.message, "neither an id nor any behavior");
    assert_int_equal(blocks.items[1]->refusal.line, 2);
    assert_string_equal(blocks.items[2]->character, "ann");
    free_blocks(&blocks);
}

TEST(what_is_malformed_is_refused_with_its_place_and_a_hint)
{
    static const struct {
        const char *text, *hint;
        int line;
    } CASES[] = {
        {"<bml>\n<speech>\n<head/>\n</bml>", "<speech> from line 2 is open", 4},
        {"<bml>\n<head/>", "<bml> on line 1 is never closed", 2},
        {"<bml id='a'/>\n</bml>", "</bml> closes nothing", 2},
        {"<bml>\n<speech>you & me</speech></bml>", "write & as &amp;", 2},
        {"<bml>\n<speech>a&nbsp;b</speech></bml>", "XML knows only", 2},
        {"<bml>\n\n<head id=h/></bml>", "name=\"value\"", 3},
        {"<bml>\n<head id='h'\n\n<wait/></bml>", "<head has no end; end it with /> or >", 2},
        {"<bml>\n<speech>Hi</speech\n<wait/></bml>", "</speech has no end; end it with >", 2},
        {"<bml>\n<head id='h/>\n<wait/></bml>", "a closing quote is missing", 2},
        {"<bml>\n<speech>if a<b\n</speech></bml>", "write < as &lt;", 2},
        {"<bml>\n<head id='a'lexeme='NOD'/></bml>", "space between attributes", 2},
        {"\n<!DOCTYPE bml [<!ENTITY x SYSTEM 'secret.txt'>]><bml><speech>&x;</speech></bml>", "DOCTYPE is refused", 2},
        {"\xEF\xBB\xBF<bml>\n\xE9</bml>", "not UTF-8", 2},
        {CAFE("\xE9"), "not UTF-8; save the file as UTF-8, or declare its encoding", 2},
        {"<?xml version='1.0' encoding='UTF-8'?>" CAFE("\xE9"), "not UTF-8", 2},
        {"<?xml version='1.0' encoding='Shift_JIS'?>" CAFE("\x82"), "not Shift_JIS", 2},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Problem problem = refusal_of(CASES[i].text);
        assert_contains(problem.message, CASES[i].hint);
        assert_contains(problem.message, "column");
        assert_int_equal(problem.line, CASES[i].line);
        assert_in_range(problem.column, 1, 40);
    }
}

TEST(what_is_not_bml_or_is_past_a_limit_says_so)
{
    static const char *const CASES[][2] = {
        {"", "no <bml> block"},
        {"Hello there", "\"Hello there\" is outside any <bml> block"},
        {"<speech>hi</speech>", "put behaviors inside <bml>"},
        {"<?xml version='1.0' encoding='Elvish'?><bml id='\x82\xA0'/>", "\"Elvish\" is not known"},
        {"<bml id='b' composition='APEND'/>", "did you mean \"APPEND\"?"},
        {"<bml><wait start='1,5'/></bml>", "decimal point"},
        {"<bml><wait start='nan'/></bml>", "is not a time or a sync point"},
        {"<bml><wait start='a:end+x'/></bml>", "is not a time or a sync point"},
        {"<bml><wait start='h:relax:2'/></bml>", "only \"stroke\" takes a count"},
        {"<bml><wait start='1e9'/></bml>", "limit of 86400 seconds"},
        {"<bml><wait/><wait/><wait/><wait/><wait/></bml>", "limits.behaviors"},
        {"<bml><speech>0123456789 0123456789 0123456789 0123456789</speech></bml>", "limits.textBytes"},
        {"<bml id='a'/><bml id='b'/><bml id='c'/><bml id='d'/>", "limits.blocks"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Problem problem = refusal_of(CASES[i][0]);
        assert_contains(problem.message, CASES[i][1]);
    }
    Text deep = {0}, wide = {0};
    text_put(&wide, "<bml");
    for (int i = 0; i < 65; i++) {
        text_put(&deep, "<bml>");
        text_printf(&wide, " a%d='x'", i);
    }
    Problem too_deep = refusal_of(deep.bytes), too_wide = refusal_of(wide.bytes);
    assert_contains(too_deep.message, "nest past the limit of 64");
    assert_contains(too_wide.message, "limit of 64 attributes");
    text_free(&deep);
    text_free(&wide);
}

/* Free it. */
static Text repeated(const char *opening, const char *part, int count, const char *closing)
{
    Text text = {0};
    text_put(&text, opening);
    for (int i = 0; i < count; i++)
        text_put(&text, part);
    text_put(&text, closing);
    return text;
}

TEST(what_many_elements_share_has_a_limit)
{
    static const struct {
        const char *opening, *part;
        int most;
        const char *closing, *refusal;
    } CASES[] = {
        {"<bml id='b'\nxmlns:a='", "u", 256, "'><a:x/></bml>", "URI is past the limit of 256 bytes"},
        {"\n<bml id='b' xml:lang='", "e", 128, "'/>", "128 bytes in a language tag"},
        {"\n<act composition='APPEND-AFTER(", "a", 114, ")'><bml id='b'/></act>", "128 bytes in the composition"},
        {"<bml>\n<interrupt target='", "a", 128, "'><interruptspec/></interrupt></bml>", "128 bytes in an id"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Text within = repeated(CASES[i].opening, CASES[i].part, CASES[i].most, CASES[i].closing);
        Text past = repeated(CASES[i].opening, CASES[i].part, CASES[i].most + 1, CASES[i].closing);
        Blocks blocks = read_bytes(within.bytes, within.length);
        assert_false(blocks.items[0]->refusal.found);
        Problem problem = refusal_of(past.bytes);
        assert_contains(problem.message, CASES[i].refusal);
        assert_int_equal(problem.line, 2);
        free_blocks(&blocks);
        text_free(&within);
        text_free(&past);
    }
}

TEST(only_the_namespaces_in_force_count_towards_their_limit)
{
    Text nested = repeated("<bml>", "<required xmlns:a='u:a' xmlns:b='u:b' xmlns:c='u:c'>", 43, "");
    Text apart = repeated("<bml id='b'>", "<required xmlns:a='u:a'/>", 200, "</bml>");
    Problem problem = refusal_of(nested.bytes);
    assert_contains(problem.message, "past the limit of 128 namespaces");
    Blocks blocks = read_bytes(apart.bytes, apart.length);
    assert_false(blocks.items[0]->refusal.found);
    free_blocks(&blocks);
    text_free(&nested);
    text_free(&apart);
}

TEST(a_flood_of_warnings_is_cut_short_and_says_so)
{
    Text text = repeated("<bml id='b'><constraint>", "<x/>", 5000, "</constraint></bml>");
    Blocks blocks = read_bytes(text.bytes, text.length);
    const Notice *last = blocks.items[0]->notices;
    int count = 1;
    for (; last->next != NULL; last = last->next)
        count++;
    assert_int_equal(count, MOST_NOTICES + 1);
    assert_string_equal(last->code, CODE_LIMIT_EXCEEDED);
    free_blocks(&blocks);
    text_free(&text);
}

/* libxml2 is given a few thousand bytes at a time, and each shift moves their ends within a letter or a tag. */
TEST(a_long_document_is_read_whole_wherever_it_is_cut)
{
    static const char WRITTEN[] = "\xE8\x8C\xB6&amp;<!--\xE8\x8C\xB6-->\r\n<![CDATA[" UTF8 "]]><sub alias='" UTF8 "'/>";
    ParseLimits limits = LIMITS;
    limits.text_bytes = 8000;
    Text spoken = repeated("", "\xE8\x8C\xB6& " UTF8 UTF8, 400, "");
    for (int shift = 0; shift < (int)sizeof WRITTEN; shift++) {
        Text opening = repeated("<bml>", " ", shift, "<speech>");
        Text text = repeated(opening.bytes, WRITTEN, 400, "</speech></bml>");
        Blocks blocks = {0};
        Problem problem = {0};
        assert_that(parse_bml(text.bytes, text.length, true, &limits, &blocks, &problem), "%s", problem.message);
        assert_string_equal(blocks.items[0]->behaviors[0].script->text, spoken.bytes);
        free_blocks(&blocks);
        text_free(&opening);
        text_free(&text);
    }
    text_free(&spoken);
}

TEST(a_time_in_seconds_pins_a_mark_of_its_own_speech_alone)
{
    const char *text =
        "<bml><speech id='t'><tm id='m'/>a</speech><speech id='s' end='4'><tm id='n'/>b<tm id='m'/></speech>"
        "<constraint><synchronize><sync ref='s:m+0.5'/><sync ref='2'/></synchronize></constraint></bml>";
    Blocks blocks = read_bytes(text, strlen(text));
    const Script *pinned = block_find(blocks.items[0], "s")->script, *other = block_find(blocks.items[0], "t")->script;
    assert_near(pinned->marks[1].pinned, 1.5, 0);
    assert_near(pinned->pinned_end, 4, 0);
    assert_true(isnan(pinned->marks[0].pinned) && isnan(other->marks[0].pinned));
    free_blocks(&blocks);
}

TEST(references_are_read_in_every_form)
{
    static const struct {
        const char *written, *block, *behavior, *sync;
        double offset;
    } CASES[] = {
        {"-0.5", "", "", "", -0.5},
        {"s1 : tm1 + 0.5", "", "s1", "tm1", 0.5},
        {"b-1:g-2:stroke_end-1", "b-1", "g-2", "stroke_end", -1},
        {"start+1.5", "", "", "start", 1.5},
        {"h:stroke:2", "", "h", "stroke", 0},
        {"s:T0+-.25", "", "s", "T0", -0.25},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Text text = {0};
        text_printf(&text, "<bml><gesture STROKE_START='%s'/></bml>", CASES[i].written);
        Blocks blocks = read_bytes(text.bytes, text.length);
        const Timing *timing = blocks.items[0]->behaviors[0].timings;
        assert_string_equal(timing->sync, "strokeStart");
        assert_string_equal(timing->ref.block != NULL ? timing->ref.block : "", CASES[i].block);
        assert_string_equal(timing->ref.behavior != NULL ? timing->ref.behavior : "", CASES[i].behavior);
        assert_string_equal(timing->ref.sync != NULL ? timing->ref.sync : "", CASES[i].sync);
        assert_near(timing->ref.offset, CASES[i].offset, 0);
        free_blocks(&blocks);
        text_free(&text);
    }
}

TEST(the_highest_description_that_is_understood_gives_the_words_and_their_delivery)
{
    const char *text =
        "<bml><speech><text>plain</text><description priority='9' type='maryxml'>mary</description>"
        "<description priority='1' type='application/ssml+xml'><speak>low</speak></description>"
        "<description priority='2' type='application/ssml+xml'><speak><sub alias='World'>W</sub><break time='300ms'/>"
        "<prosody rate='50%' pitch='+12st'><mark name='m'/>wide</prosody> <say-as "
        "interpret-as='characters'>web</say-as>"
        "</speak></description></speech></bml>";
    Blocks blocks = read_bytes(text, strlen(text));
    const Script *script = blocks.items[0]->behaviors[0].script;
    assert_null(blocks.items[0]->notices);
    assert_string_equal(script->text, "World wide w e b");
    assert_int_equal(script->marks[0].offset, 6);
    assert_int_equal(script->cue_count, 2);
    assert_int_equal(script->cues[0].offset, 6);
    assert_near(script->cues[0].pause, 0.3, 1e-6);
    assert_near(script->cues[0].rate, 0.5, 1e-6);
    assert_near(script->cues[0].pitch, 2, 1e-6);
    assert_near(script->cues[1].rate, 1, 0);
    free_blocks(&blocks);
}

TEST(no_damage_to_a_document_crashes_the_parser)
{
    static const char DOCUMENT[] =
        "<?xml version='1.0'?><act><bml id='b' bmla:chunkAfter='a,c'><speech id='s' ref='x'>a <mark name='m'/>"
        "<prosody rate='2'>b</prosody><break/></speech><gaze direction='POLAR 9' sbm:joint-range='EYES' end='s:m+1'/>"
        "<required><constraint><before ref='s:end'><sync ref='2'/></before></constraint></required></bml></act>";
    Random random = {1};
    int accepted = 0;
    for (int round = 0; round < 5000; round++) {
        char damaged[sizeof DOCUMENT];
        memcpy(damaged, DOCUMENT, sizeof damaged);
        for (int edits = 1 + round % 3; edits > 0; edits--)
            damaged[random_next(&random) % (sizeof damaged - 1)] =
                round % 2 == 0 ? (char)random_next(&random) : "<>'/:+- 0a"[round % 10];
        Blocks blocks = {0};
        Problem problem = {0};
        size_t length = round % 7 == 0 ? random_next(&random) % sizeof damaged : sizeof damaged - 1;
        bool read = parse_bml(damaged, length, false, &LIMITS, &blocks, &problem);
        assert_true(read ? blocks.count > 0 : problem.message[0] != '\0' && problem.line > 0);
        accepted += read;
        free_blocks(&blocks);
    }
    assert_in_range(accepted, 200, 4800);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_the_same_block),
        cmocka_unit_test(utf16_is_read_in_either_order_by_its_mark_or_its_declaration),
        cmocka_unit_test(a_declared_encoding_is_read),
        cmocka_unit_test(text_from_a_socket_is_utf8_whatever_it_declares),
        cmocka_unit_test(a_file_may_hold_several_blocks_and_a_bad_one_costs_only_itself),
        cmocka_unit_test(what_is_malformed_is_refused_with_its_place_and_a_hint),
        cmocka_unit_test(what_is_not_bml_or_is_past_a_limit_says_so),
        cmocka_unit_test(what_many_elements_share_has_a_limit),
        cmocka_unit_test(only_the_namespaces_in_force_count_towards_their_limit),
        cmocka_unit_test(a_flood_of_warnings_is_cut_short_and_says_so),
        cmocka_unit_test(a_long_document_is_read_whole_wherever_it_is_cut),
        cmocka_unit_test(a_time_in_seconds_pins_a_mark_of_its_own_speech_alone),
        cmocka_unit_test(references_are_read_in_every_form),
        cmocka_unit_test(the_highest_description_that_is_understood_gives_the_words_and_their_delivery),
        cmocka_unit_test(no_damage_to_a_document_crashes_the_parser),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
