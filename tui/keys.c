#include "tui/keys.h"

#include "tui/canvas.h"
#include "tui/prompt.h"
#include "tui/state.h"
#include "tui/terminal.h"

static void move_by(Console *console, int rows)
{
    Frame *frame = console_frame(console);
    frame_select(frame, (int64_t)frame_cursor(frame)->row + rows);
}

static void turn_page(Console *console, int direction)
{
    move_by(console, direction * console->page_rows);
}

static void scroll_sideways(Console *console, int direction)
{
    Frame *frame = console_frame(console);
    const Table *table = frame_table(frame);
    size_t skipped = frame->skipped_columns + (size_t)direction;
    if (table && skipped < table->shown.count - 1)
        frame->skipped_columns = skipped;
}

static void next_table(Console *console, int unused)
{
    (void)unused;
    frame_focus_next(console_frame(console));
}

static void next_tab(Console *console, int direction)
{
    size_t count = console->tabs.count;
    console_show_tab(console, (console->tab + count + (size_t)direction) % count);
}

static void act_on_row(Console *console, int action)
{
    Arena arena = {0};
    const char *line = frame_row_command(console_frame(console), (Action)action, &arena);
    const char *edit = frame_row_command(console_frame(console), ACTION_EDIT, &arena);
    if (line && edit && !strcmp(line, edit) && strchr(line, '\n'))
        console_execute(console, "edit", NULL);
    else if (line && edit && !strcmp(line, edit))
        prompt_open(":", line, true);
    else if (line)
        console_execute(console, line, NULL);
    arena_free(&arena);
}

static void go_back(Console *console, int unused)
{
    (void)unused;
    Frame *frame = console_frame(console);
    Task task;
    if (console_is_busy(console, &task))
        worker_cancel(console->worker);
    else if (frame->side_part)
        frame->side_part = 0;
    else if (frame->filter)
        console_execute(console, "filter", NULL);
    else
        console_close_frame(console);
}

static void open_prompt(Console *console, int filtering)
{
    const char *filter = console_frame(console)->filter;
    console->filtering = filtering;
    prompt_open(filtering ? "/" : ":", filtering && filter ? filter : "", !filtering);
}

void keys_sort_by(Console *console, const char *column)
{
    const Page *page = console_frame(console)->page;
    const Column *own = row_type_column(page->table->type, column);
    bool again = page->table->sort_key && !strcmp(page->table->sort_key, column);
    bool descending = again ? !page->table->descending : own && own->format >= FORMAT_AMOUNT;
    char *line = mem_format("sort %s%s", descending ? "-" : "", column);
    console_execute(console, line, NULL);
    free(line);
}

// Steps through the columns that are on the screen; 0 turns the order round.
static void shift_sort(Console *console, int direction)
{
    const Page *page = console_frame(console)->page;
    Strings keys = {0};
    size_t current = direction > 0 ? SIZE_MAX : 0;
    vec_each(region, &console->regions) {
        for (size_t i = 0; region->grid.table == page->table && i < page->table->shown.count; i++) {
            const Column *column = &page->table->shown.at[i].column;
            if (page->table->sort_key && !strcmp(page->table->sort_key, column->key))
                current = keys.count;
            if (region->grid.widths[i] && column->format != FORMAT_CHART)
                vec_push(&keys, column->key);
        }
    }
    if (keys.count)
        keys_sort_by(console, keys.at[(current + keys.count + (size_t)direction) % keys.count]);
    vec_free(&keys);
}

static void toggle_flat(Console *console, int unused)
{
    (void)unused;
    Query *query = &console_frame(console)->query;
    query_set_option(query, "--flat", query_option(query, "--flat") ? NULL : "");
    console_refresh(console);
}

static void toggle_heat(Console *console, int unused)
{
    (void)unused;
    Query *query = &console_frame(console)->query;
    const char *heat = query_option(query, "--heat");
    query_set_option(query, "--heat", heat && !strcmp(heat, "load") ? "group" : "load");
    console_refresh(console);
}

static void shift_speed(Console *console, int direction)
{
    static const int speeds[] = {1, 5, 30, 120, 600, 3600};
    size_t index = 0;
    while (index + 1 < COUNT_OF(speeds) && speeds[index] < console->speed)
        index++;
    index += index + (size_t)direction < COUNT_OF(speeds) ? (size_t)direction : 0;
    char *line = mem_format("speed %d", speeds[index]);
    console_execute(console, line, NULL);
    free(line);
}

// The argument is a Mark, or its negative to go backwards.
static void run_to(Console *console, int mark)
{
    if (!frame_run_to(console_frame(console), (Mark)abs(mark), mark < 0 ? -1 : 1))
        console_say(console, ROLE_WARNING, "There is no %s stop of that kind.",
                    mark < 0 ? "earlier" : "later");
}

static const char *follow_up(Console *console)
{
    const Page *page = console_frame(console)->page;
    return page ? page->follow_up : NULL;
}

static void show_violation(Console *console, int unused)
{
    (void)unused;
    char *line = mem_string(follow_up(console) ? follow_up(console) : "guards");
    console_execute(console, line, NULL);
    free(line);
}

static void redraw(Console *console, int unused)
{
    (void)console, (void)unused;
    canvas_forget();
}

// clang-format off
#define STEP(forward, back, label, hint, help, mark) \
    {{forward}, label, hint, help, "step", .press = run_to, .argument = (mark)}, \
    {{back}, .view = "step", .press = run_to, .argument = -(mark)}
// clang-format on

// The first row that applies wins, and hints come in this order.
static const Binding bindings[] = {
    {{PRESS_ENTER}, "Enter", "continue", "goes on to the pool", "about", .press = go_back},
    {{'v'},
     "v",
     "violation",
     "steps to where a guard breaks, or lists the guards",
     .press = show_violation},
    {{'a'}, "a", "apply", "applies the staged edits", "plan", .command = "apply"},
    {{'d'}, "d", "discard", "drops the staged edits", "plan", .command = "discard"},
    {{PRESS_ENTER},
     "Enter",
     "why",
     "explains the selected job",
     "plan",
     .press = act_on_row,
     .argument = ACTION_OPEN},
    {{'s'}, "s", "step through", "steps through the plan's decisions", "plan", .command = "step"},
    {{'S'},
     "S",
     NULL,
     "shows the staged edits, with the text of their files",
     "plan",
     .command = "staged"},
    {{'L'}, "L", NULL, "lists what lint finds", "plan", .command = "lint"},
    {{'u'}, "u", NULL, "reverts the last apply", "plan", .command = "undo"},
    STEP('n', 'N', "n", "next", "goes to the next decision; N goes back", MARK_DECISION),
    STEP('s', 'S', "s", "submitter", "goes to the next submitter's turn; S goes back",
         MARK_SUBMITTER),
    STEP('g', 'G', "g", "group", "goes to the next group's turn; G goes back", MARK_GROUP),
    STEP('c', 'C', "c", "cycle", "goes to the next cycle; C goes back", MARK_CYCLE),
    STEP('e', 'E', "e", "eviction", "goes to the next eviction, or match that evicts; E goes back",
         MARK_EVICTION),
    STEP('b', 'B', "b", "breakpoint", "runs to the next breakpoint; B goes back", MARK_BREAKPOINT),
    {{'*'}, "*", "set one", "sets a breakpoint", "step", .command = "break "},
    {{'a'}, "a", NULL, "applies the staged edits", "step", .command = "apply"},
    {{'m'}, "m", "map", "colours the map by load or by group", "pool", .press = toggle_heat},
    {{PRESS_ENTER},
     "Enter",
     "edit",
     "edits the knob on the prompt",
     "policy",
     .press = act_on_row,
     .argument = ACTION_OPEN},

    {{PRESS_ENTER},
     "Enter",
     "open",
     "drills down from the row",
     .press = act_on_row,
     .argument = ACTION_OPEN},
    {{PRESS_ESCAPE},
     "Esc",
     "back",
     "cancels long work, clears the filter, or goes back",
     .press = go_back},
    {{'w'},
     "w",
     "why",
     "explains the job, slot or group",
     .press = act_on_row,
     .argument = ACTION_WHY},
    {{'+', '='},
     "+ -",
     "adjust",
     "stages a step up or down of a quota, limit, factor or number",
     .press = act_on_row,
     .argument = ACTION_RAISE},
    {{'-'}, .press = act_on_row, .argument = ACTION_LOWER},
    {{'e'},
     "e",
     "edit",
     "edits the row's value on the prompt",
     .press = act_on_row,
     .argument = ACTION_EDIT},
    {{'E'}, "E", NULL, "edits the row's knob in $EDITOR", .command = "edit"},
    {{'i'}, "i", "ad", "shows the row's whole ad", .press = act_on_row, .argument = ACTION_AD},
    {{'/'},
     "/",
     "filter",
     "filters by text, or by a ClassAd expression",
     .press = open_prompt,
     .argument = true},
    {{':'},
     ":",
     "command",
     "opens the prompt; Tab completes, and Ctrl-R searches the history",
     .press = open_prompt},
    {{'>'},
     "< >",
     "sort",
     "sorts by the previous or next column",
     .press = shift_sort,
     .argument = 1},
    {{'<'}, .press = shift_sort, .argument = -1},
    {{'r'}, "r", NULL, "reverses the order", .press = shift_sort},
    {{'o'}, "o", NULL, "adds a column or an attribute", .command = "columns +"},
    {{'t'},
     "t",
     NULL,
     "switches between a tree or batches, and one row each",
     .press = toggle_flat},
    {{'p'}, "p", "pause", "stops or starts the clock", .command = "pause"},
    {{'f'}, "f F", NULL, "makes the clock faster or slower", .press = shift_speed, .argument = 1},
    {{'F'}, .press = shift_speed, .argument = -1},
    {{'.'}, ".", NULL, "runs one negotiation cycle", .command = "cycle"},
    {{']'},
     "1-9 [ ]",
     NULL,
     "go to a tab, or to the previous or next one",
     .press = next_tab,
     .argument = 1},
    {{'['}, .press = next_tab, .argument = -1},
    {{PRESS_TAB},
     "Tab",
     NULL,
     "moves the selection to the screen's next table",
     .press = next_table},
    {{'j', PRESS_DOWN},
     "j k",
     NULL,
     "move down and up, as do the arrows and the wheel",
     .press = move_by,
     .argument = 1},
    {{'k', PRESS_UP}, .press = move_by, .argument = -1},
    {{' ', PRESS_PAGE_DOWN},
     "Space b",
     NULL,
     "move a page down and up, as do PgDn and PgUp",
     .press = turn_page,
     .argument = 1},
    {{'b', PRESS_PAGE_UP}, .press = turn_page, .argument = -1},
    {{'g', PRESS_HOME},
     "g G",
     NULL,
     "go to the first and last row, as do Home and End",
     .press = move_by,
     .argument = -INT32_MAX},
    {{'G', PRESS_END}, .press = move_by, .argument = INT32_MAX},
    {{'l', PRESS_RIGHT},
     "h l",
     NULL,
     "scroll the columns sideways, as do the arrows",
     .press = scroll_sideways,
     .argument = 1},
    {{'h', PRESS_LEFT}, .press = scroll_sideways, .argument = -1},
    {{CONTROL('L')}, "Ctrl-L", NULL, "redraws the screen", .press = redraw},
    {{'q', CONTROL('C')}, "q", "quit", "quits", .command = "quit"},
    {{'?', PRESS_HELP}, "?", NULL, "shows this help", .command = "help"},
};

const Binding *key_table(size_t *count)
{
    *count = COUNT_OF(bindings);
    return bindings;
}

static const Binding *find_binding(Console *console, int key)
{
    const char *view = console_frame(console)->query.view->name;
    for (const Binding *binding = bindings; key && binding < bindings + COUNT_OF(bindings);
         binding++)
        if ((binding->keys[0] == key || binding->keys[1] == key) &&
            (!binding->view || !strcmp(binding->view, view)))
            return binding;
    return NULL;
}

void keys_press(Console *console, int key)
{
    const Binding *binding = find_binding(console, key);
    console->filtering = false;
    console->warned &= key == 'q' || key == ':' || key == CONTROL('C');
    if (key >= '1' && key <= '9' && (size_t)(key - '1') < console->tabs.count)
        console_show_tab(console, (size_t)(key - '1'));
    else if (binding && binding->press)
        binding->press(console, binding->argument);
    else if (binding && strchr(" +", binding->command[strlen(binding->command) - 1]))
        prompt_open(":", binding->command, true);
    else if (binding)
        console_execute(console, binding->command, NULL);
}

static bool is_worth_a_hint(Console *console, const Binding *binding)
{
    Frame *frame = console_frame(console);
    if (!binding->hint || find_binding(console, binding->keys[0]) != binding)
        return false;
    if (binding->press == show_violation)
        return follow_up(console) || console->status->status.broken_guards;
    if (binding->command &&
        (!strcmp(binding->command, "apply") || !strcmp(binding->command, "discard")))
        return console->status->status.staged;
    if (binding->keys[0] == 'p')
        return !source_is_live(&console->source);
    if (binding->press == go_back)
        return console->stack.count || frame->filter || frame->side_part;

    return binding->press != act_on_row ||
           frame_row_command(frame, (Action)binding->argument, &console->painting);
}

static void add_hint(Line *line, const char *label, const char *hint)
{
    line_add(line, ROLE_KEY, label);
    line_format(line, ROLE_MUTED, " %s  ", hint);
}

static bool has_hint(const Line *line, const char *hint)
{
    vec_each(span, line)
        if (span->role == ROLE_MUTED && !strncmp(span->text + 1, hint, strlen(hint)))
            return true;
    return false;
}

void keys_hints(Console *console, int width, Line *line)
{
    width -= (int)strlen("? help");
    for (const Binding *binding = bindings; binding < bindings + COUNT_OF(bindings); binding++) {
        if (!is_worth_a_hint(console, binding) || has_hint(line, binding->hint))
            continue;
        const char *hint = binding->keys[0] == 'p' && console->paused ? "run" : binding->hint;
        if (line_width(line) + (int)(strlen(binding->label) + strlen(hint)) + 3 > width)
            break;
        add_hint(line, binding->label, hint);
    }
    add_hint(line, "?", "help");
}
