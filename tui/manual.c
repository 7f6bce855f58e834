#include "tui/manual.h"

#include <stdio.h>

#include "core/base/file.h"
#include "tui/keys.h"
#include "tui/options.h"

#define TEMPLATE BUILTIN_PREFIX "tui/eyrie.1.in"

// Prints one item of a list.
typedef void Entry(const char *term, const char *meaning);

static void list_options(Arena *arena, Entry *entry)
{
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const ProgramOption *option = &program_options[id];
        entry(option->value ? arena_format(arena, "%s %s", option->name, option->value)
                            : option->name,
              option->help);
    }
}

static void list_commands_that(bool need_console, Arena *arena, Entry *entry)
{
    size_t count;
    const Command *commands = command_table(&count);
    for (const Command *command = commands; command < commands + count; command++)
        if (need_console == (!command->view && !command->run))
            entry(command_usage(command, arena), command->help);
}

static void list_commands(Arena *arena, Entry *entry)
{
    list_commands_that(false, arena, entry);
}

static void list_console_commands(Arena *arena, Entry *entry)
{
    list_commands_that(true, arena, entry);
}

static void list_keys(Arena *arena, Entry *entry)
{
    size_t count;
    const Binding *keys = key_table(&count);
    for (const Binding *key = keys; key < keys + count; key++)
        if (key->label && !key->view)
            entry(key->label, key->help);
    for (const Binding *key = keys; key < keys + count; key++)
        if (key->label && key->view)
            entry(key->label, arena_format(arena, "on %s, %s", key->view, key->help));
}

static void list_demos(Arena *arena, Entry *entry)
{
    Strings demos = {0};
    source_demo_names(arena, &demos);
    vec_each(demo, &demos)
        entry(*demo, source_about(&(Source){SOURCE_DEMO, .place = *demo}, arena));
    vec_free(&demos);
}

static void print_beside(const char *term, const char *meaning)
{
    printf("  %-16s %s\n", term, meaning);
}

static void print_below(const char *term, const char *meaning)
{
    printf("  %s\n        %s\n", term, meaning);
}

static void print_term(const char *term, const char *meaning)
{
    (void)meaning;
    printf(" %s", term);
}

void manual_print_help(void)
{
    Arena arena = {0};
    puts("usage: eyrie [SOURCE] [--json | --csv] [-c COMMAND]... [-f SCRIPT] [COMMAND ARG...]\n\n"
         "Shows an HTCondor pool, and previews what a change of policy would do to it.\n"
         "With no command, it opens the console.\n\nOptions:");
    list_options(&arena, print_beside);
    fputs("\nDemos:", stdout);
    list_demos(&arena, print_term);
    puts("\n\nCommands (views also take --where EXPR, --search TEXT, --sort and --columns):");
    list_commands(&arena, print_below);
    puts("\nExit status: 0 done, 1 bad input, 2 wrong usage, 3 a guard is broken.");
    arena_free(&arena);
}

// A blank of no width keeps a first dot from being a request. Only indented lines stay lines.
static void print_roff_text(const char *text)
{
    static const char *const escapes[] = {
        ['\n'] = " ", ['\''] = "\\(aq", ['-'] = "\\-", ['\\'] = "\\e", ['`'] = "\\(ga"};
    fputs("\\&", stdout);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < COUNT_OF(escapes) && escapes[*c] && (*c != '\n' || c[1] != ' '))
            fputs(escapes[*c], stdout);
        else
            putchar(*c);
    }
    putchar('\n');
}

static void print_roff_entry(const char *term, const char *meaning)
{
    fputs(".TP\n.B\n", stdout);
    print_roff_text(term);
    print_roff_text(meaning ? meaning : "");
}

static void print_template_line(const char *line, Arena *arena)
{
    static const struct {
        const char *mark;
        void (*list)(Arena *arena, Entry *entry);
    } lists[] = {
        {"@OPTIONS@", list_options},
        {"@COMMANDS@", list_commands},
        {"@CONSOLE_COMMANDS@", list_console_commands},
        {"@KEYS@", list_keys},
        {"@DEMOS@", list_demos},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (!strcmp(line, lists[i].mark)) {
            lists[i].list(arena, print_roff_entry);
            return;
        }
    }
    puts(line);
}

void manual_print_page(void)
{
    Arena arena = {0};
    Strings lines = {0};
    puts(".TH EYRIE 1 \"\" \"eyrie " EYRIE_VERSION "\" \"User Commands\"");
    string_split(&arena, file_read_text(&arena, TEMPLATE, NULL), "\n", &lines);
    vec_each(line, &lines)
        print_template_line(*line, &arena);
    vec_free(&lines);
    arena_free(&arena);
}
