#include "server/table/line_text.h"

#include "bml/config/profile.h"
#include "tests/unit/check.h"

TEST(a_speaker_stands_before_a_colon)
{
    static const struct {
        bool is_yarn;
        const char *line, *name, *rest;
    } CASES[] = {
        {true, "the old guard: Halt: now.", "the old guard", "Halt: now."},
        {true, "(NEEDS UPDATE) Ada:Hi", "Ada", "Hi"},
        {true, "Listen\\: no.", NULL, "Listen\\: no."},
        {true, "[pause:1]At 10:30.", NULL, "[pause:1]At 10:30."},
        {true, "[character name=\"Ada L\"/]Hi", "Ada L", "[character name=\"Ada L\"/]Hi"},
        {false, "Dr. Zoë: (softly) Hi", "Dr. Zoë", "(softly) Hi"},
        {false, "ADA (O.S.): (softly) Hi", "ADA", " Hi"},
        {false, "So, here it is: a hat.", NULL, "So, here it is: a hat."},
        {false, "See https://example.org", NULL, "See https://example.org"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        SpeakerPrefix prefix = line_speaker(&arena, CASES[i].line, CASES[i].is_yarn);
        assert_string_equal(prefix.name != NULL ? prefix.name : "-", CASES[i].name != NULL ? CASES[i].name : "-");
        assert_string_equal(prefix.rest, CASES[i].rest);
    }
    arena_free(&arena);
}

TEST(markup_goes_and_words_and_tags_stay)
{
    static const char *const CASES[][3] = {
        {"Oh, [wave size=2]hello [bounce]there![/] [sfx/] Bye.", "Oh, hello there! Bye."},
        {"[angry]No![/angry] [happy/]Yes. [sad]Oh. [gesture:WAVE]Bye.",
         "[angry]No! [happy]Yes. [sad]Oh. [gesture:WAVE]Bye."},
        {"Wait[pause=500/] for[pause=1.5/] it[pause/]", "Wait[pause:0.5] for[pause:1.5] it[pause:1]"},
        {"[nomarkup][b]{0}[/nomarkup] \\[sad\\] 10\\:30", "(b){0} (sad) 10:30"},
        {"[character name=\"Ada\"]Ada: [/character]Hi", "Hi"},
        {"[color=#f00][b]Red[/b][/color] [img]res://a.png[/img][lb]x[rb]", "Red (x)"},
        {"<color=\"red\">Red</color><br><#00ff00>green <sprite=1><size=20%>now", "Red green now"},
        {"<Loud>Run</>\\r\\nIt\\'s <img id=\"a\"/>late<>.", "Run It's late."},
        {"If 1 < 2 and x[1] > 0,\n50%s off <break time=\"1s\"/>", "If 1 < 2 and x[1] > 0, 50 off <break time=\"1s\"/>",
         "%s"},
        {"Hello, {0}! {name} is here.", "Hello! is here.", "{0}"},
        {"{0}, take {n}|plural(one=it,other=them) {n:plural:{} hat|{} hats} now.", "take now.", "{0}"},
        {"[select value={0} m=\"He\" f=\"She\"/] won.", "He won.", "[select value={0} m=\"He\" f=\"She\"/]"},
        {"[plural value={0} one=\"a pie\" other=\"% pies\"/]", "pies",
         "[plural value={0} one=\"a pie\" other=\"% pies\"/]"},
    };
    Config *config = config_create(NULL, &(Problem){0});
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        PlainLine plain = line_without_markup(&arena, CASES[i][0], config->common->face);
        assert_string_equal(plain.text, CASES[i][1]);
        assert_string_equal(plain.variable != NULL ? plain.variable : "", CASES[i][2] != NULL ? CASES[i][2] : "");
    }
    arena_free(&arena);
    config_free(config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_speaker_stands_before_a_colon),
        cmocka_unit_test(markup_goes_and_words_and_tags_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
