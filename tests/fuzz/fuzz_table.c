#include "bml/config/profile.h"
#include "server/system/system.h"
#include "server/table/line_text.h"
#include "server/table/string_table.h"
#include "tests/fuzz/trial.h"

static void require_text(const char *string)
{
    require(string == NULL || utf8_is_text(string, strlen(string)), "a character was cut in two");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    StringTable table = {0};
    Problem problem = {0};
    if (!string_table_read(&table, (const char *)data, size, &(TableHeadings){0}, &problem))
        trial_check_refusal(&problem);
    for (size_t i = 0; i < table.rows.count; i++) {
        const TableRow *row = &table.rows.items[i];
        require(row->line > 0 && (row->fault != NULL || row->id[0] != '\0'), "a row has no line or no id");
        SpeakerPrefix prefix = line_speaker(&table.arena, row->text, table.is_yarn);
        PlainLine plain = line_without_markup(&table.arena, prefix.rest, trial_defaults()->common->face);
        require_text(row->id);
        require_text(prefix.name);
        require_text(plain.text);
        require_text(plain.variable);
    }
    string_table_free(&table);
    return 0;
}
