#include "server/offline/offline.h"

#include "bml/wire/wire.h"
#include "server/offline/gantt.h"
#include "server/system/system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_COLUMNS = 100 };

/* What is printed for one block, or for the warnings of an input that concern no block. */
typedef struct {
    char *key;
    Text prediction, warnings;
} Section;

typedef struct {
    bool json, has_bars;
    int columns;
    LIST(Section) sections;
} Plan;

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : DEFAULT_COLUMNS;
}

static Section *find_section(Plan *plan, const Message *message)
{
    Text key = {0};
    text_printf(&key, "%llu\n%s\n%s", (unsigned long long)message->request,
                message->character != NULL ? message->character : "",
                message->feedback.block != NULL ? message->feedback.block : "");
    for (size_t i = plan->sections.count; i-- > 0;) {
        if (strcmp(plan->sections.items[i].key, key.bytes) == 0) {
            text_free(&key);
            return &plan->sections.items[i];
        }
    }
    LIST_ADD(plan->sections) = (Section){.key = key.bytes};
    return &plan->sections.items[plan->sections.count - 1];
}

static void note_warning(Text *out, const Feedback *warning, const ScriptEntry *source)
{
    size_t start = out->length;
    offline_describe_warning(out, warning, source);
    for (char *newline; (newline = strchr(out->bytes + start, '\n')) != NULL;)
        *newline = ' ';
    text_put(out, "\n");
}

static void take_message(void *self, const Scene *scene, const Message *message, const ScriptEntry *source)
{
    (void)scene;
    Plan *plan = self;
    if (message->type != MESSAGE_FEEDBACK || message->feedback.type == FEEDBACK_PROGRESS)
        return;
    Section *section = find_section(plan, message);
    bool is_warning = message_is_warning(message);
    Text *out = is_warning ? &section->warnings : &section->prediction;
    if (!is_warning)
        text_clear(out);
    if (plan->json) {
        wire_message_json(out, message, NULL);
        text_put(out, "\n");
    } else if (is_warning) {
        note_warning(out, &message->feedback, source);
    } else {
        gantt_draw(out, message->character, &message->feedback, plan->columns);
        plan->has_bars |= message->feedback.behavior_count > 0;
    }
}

static void print_lines(const Plan *plan, const Text *text)
{
    if (plan->json) {
        fputs(text_string(text), stdout);
        return;
    }
    for (const char *line = text_string(text); *line != '\0'; line = strchr(line, '\n') + 1)
        print_line(stdout, "%.*s", (int)strcspn(line, "\n"), line);
}

static void print_and_free(Plan *plan)
{
    for (size_t i = 0; i < plan->sections.count; i++) {
        Section *section = &plan->sections.items[i];
        if (i > 0 && !plan->json)
            putchar('\n');
        print_lines(plan, &section->prediction);
        print_lines(plan, &section->warnings);
        text_free(&section->prediction);
        text_free(&section->warnings);
        free(section->key);
    }
    free(plan->sections.items);
    if (plan->has_bars) {
        Text legend = {0};
        gantt_legend(&legend, plan->columns);
        printf("\n%s", legend.bytes);
        text_free(&legend);
    }
}

int command_plan(const Arguments *arguments)
{
    Offline offline;
    int status = offline_open(&offline, arguments);
    if (status == 0) {
        Plan plan = {.json = arguments->flags[FLAG_JSON] != NULL, .columns = terminal_columns()};
        offline.timeout = PLANNING_TIMEOUT;
        bool played = offline_run(&offline, &(Observer){.message = take_message, .self = &plan});
        print_and_free(&plan);
        status = played && !offline.refused ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    offline_close(&offline);
    return status;
}
