#include "server/table/string_table.h"

#include "tests/unit/check.h"

/* "LINE id|text|speaker|language" for each row, or "LINE: message". */
static void assert_bytes_read(const char *bytes, size_t length, TableHeadings headings, const char *expected)
{
    StringTable table = {0};
    Problem problem = {0};
    Text found = {0};
    if (!string_table_read(&table, bytes, length, &headings, &problem))
        text_printf(&found, "%d: %s", problem.line, problem.message);
    for (size_t i = 0; !problem.found && i < table.rows.count; i++) {
        const TableRow *row = &table.rows.items[i];
        if (row->fault != NULL)
            text_printf(&found, "%d: %s\n", row->line, row->fault);
        else
            text_printf(&found, "%d %s|%s|%s|%s\n", row->line, row->id, row->text, row->speaker, row->language);
    }
    if (problem.found)
        assert_contains(found.bytes, expected);
    else
        assert_string_equal(text_string(&found), expected);
    text_free(&found);
    string_table_free(&table);
}

#define assert_read(file, expected) assert_bytes_read(file, sizeof(file) - 1, (TableHeadings){0}, expected)
#define assert_read_by(file, expected, ...)                                                                            \
    assert_bytes_read(file, sizeof(file) - 1, (TableHeadings){__VA_ARGS__}, expected)

TEST(each_tool_has_its_columns)
{
    assert_read("id,text,file,node,lineNumber\nline:a1,\"Ada: Hi, you.\",a.yarn,Start,3\n",
                "2 line:a1|Ada: Hi, you.||\n");
    assert_read("language,id,text,file,node,lineNumber,lock,comment\nde,line:a1,Hallo,a.yarn,Start,3,0a1b2c3d,\n",
                "2 line:a1|Hallo||de\n");
    assert_read("ID,Text\nmain_intro_X7Q2,\"Hi\"\n", "2 main_intro_X7Q2|Hi||\n");
    assert_read("{\n \"a\\\"\": \"Hi\",\n\n \"b\":\n\"Ho\"}", "2 a\"|Hi||\n4 b|Ho||\n");
    assert_read("Key,SourceString,Comment\n\"Hi\",\"Say \"\"hi\"\"\",\"Loud\"\n", "2 Hi|Say \"hi\"||\n");
    assert_read("Key,Id,Shared Comments,English(en) Comments,English(en),French(fr)\nHI,81,,Loud,Hi,Salut\n",
                "2 HI|Hi||en\n");
    assert_read("keys,_note,pt_BR,en\nHI,Loud,Oi,Hi\n", "2 HI|Oi||pt-BR\n");
    assert_read("KEY,ID,ENGLISH(EN)\nHI,81,Hi\n", "2 HI|Hi||en\n");
    assert_read("No,Key,German,English\n1,HI,Hallo,Hi\n", "2 HI|Hallo||de\n");
    assert_read(",en,id\nHI,Hi,Hai\n", "2 HI|Hi||en\n");
    assert_read("Line,Character,Line ID,Dialogue\n1,Ada,a,Hi\n", "2 a|Hi|Ada|\n");
}

TEST(flags_name_columns_and_languages)
{
    assert_read_by("Key,Id,English(en),French(fr)\nHI,81,Hi,Salut\n", "2 HI|Salut||fr\n", .text = "fr");
    assert_read_by("keys,en,pt_BR\nHI,Hi,Oi\n", "2 HI|Oi||pt-BR\n", .text = "pt-br");
    assert_read_by("Nr;Rolle;Satz\n7;Ada;Hallo\n", "2 7|Hallo|Ada|\n", "Nr", "Satz", "Rolle");
    assert_read_by("id,text\na,Hi\n", "no row has the headings \"id\", \"Role\" and \"text\"", .speaker = "Role");
}

TEST(a_spreadsheet_may_save_it_in_any_way)
{
    assert_read("\xEF\xBB\xBFid;text\r\na;Hi, you\r\n", "2 a|Hi, you||\n");
    assert_read("id,text\ra,Hi\rb,Ho", "2 a|Hi||\n3 b|Ho||\n");
    assert_read("sep=;\nAct one\n\n; ID ; Text ;;\n;;;\n;a\xC2\xA0; Hi ;;\n;ID;Text\n", "6 a|Hi||\n");
    assert_read("id,text\na,\"Hi\nthere\"\nb,A 6\" nail\n", "2 a|Hi\nthere||\n4 b|A 6\" nail||\n");
    assert_read("id\tspeaker\ttext\na\t\t\"Hi,\" she said\n", "2 a|\"Hi,\" she said||\n");
    assert_read("\xFF\xFEi\0d\0\t\0t\0e\0x\0t\0\n\0a\0\t\0\xE9\0", "2 a|\xC3\xA9||\n");
}

TEST(a_broken_row_costs_only_itself)
{
    assert_read("id,text\n,Hi\nb,Hi, you\nc,Ho\n",
                "2: this line has no id\n3: this row has more cells than the header: put a text that holds the "
                "separator in quotes\n4 c|Ho||\n");
}

TEST(a_broken_file_is_refused_with_its_cause_and_line)
{
    assert_read("id,text\na,Hi\nb,\"Ho\nc,Ha\nd,\"He\"\n", "3: a cell that starts with a quotation mark");
    assert_read("id,text\na,\"Hi\n", "2: a cell that starts with a quotation mark");
    assert_read("id,text\na,Hi\nb,Caf\xE9\n", "3: it is not UTF-8");
    assert_read("a,Hello there\nb,Goodbye\n", "--id-column");
    assert_read("", "--id-column");
    assert_read("PK\3\4", "workbook");
    assert_read("{\"a\":\"Hi\",\n\"b\":1}", "2: \"b\" is no text");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_tool_has_its_columns),
        cmocka_unit_test(flags_name_columns_and_languages),
        cmocka_unit_test(a_spreadsheet_may_save_it_in_any_way),
        cmocka_unit_test(a_broken_row_costs_only_itself),
        cmocka_unit_test(a_broken_file_is_refused_with_its_cause_and_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
