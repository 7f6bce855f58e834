#include "tui/keys.h"

#include "tui/presses.h"
#include "tui/prompt.h"
#include "tui/state.h"
#include "tui/terminal.h"

// clang-format off
#define STEP(forward, back, label, hint, help, mark) \
    {{forward}, label, hint, help, "step", .press = press_run_to, .argument = (mark)}, \
    {{back}, .view = "step", .press = press_run_to, .argument = -(mark)}
// clang-format on

// The first row that applies wins, and hints come in this order.
static const Binding bindings[] = {
    {{PRESS_ENTER}, "Enter", "continue", "goes on to the pool", "about", .press = press_go_back},
    {{'v'},
     "v",
     "violation",
     "steps to where a guard breaks, or lists the guards",
     .press = press_show_violation},
    {{'a'}, "a", "apply", "applies the staged edits", "plan", .command = "apply"},
    {{'d'}, "d", "discard", "drops the staged edits", "plan", .command = "discard"},
    {{PRESS_ENTER},
     "Enter",
     "why",
     "explains the selected job",
     "plan",
     .press = press_act_on_row,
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
    {{'m'}, "m", "map", "colours the map by load or by group", "pool", .press = press_toggle_heat},
    {{PRESS_ENTER},
     "Enter",
     "edit",
     "edits the knob on the prompt",
     "policy",
     .press = press_act_on_row,
     .argument = ACTION_OPEN},

    {{PRESS_ENTER},
     "Enter",
     "open",
     "drills down from the row",
     .press = press_act_on_row,
     .argument = ACTION_OPEN},
    {{PRESS_ESCAPE},
     "Esc",
     "back",
     "cancels long work, clears the filter, or goes back",
     .press = press_go_back},
    {{'w'},
     "w",
     "why",
     "explains the job, slot or group",
     .press = press_act_on_row,
     .argument = ACTION_WHY},
    {{'+', '='},
     "+ -",
     "adjust",
     "stages a step up or down of a quota, limit, factor or number",
     .press = press_act_on_row,
     .argument = ACTION_RAISE},
    {{'-'}, .press = press_act_on_row, .argument = ACTION_LOWER},
    {{'e'},
     "e",
     "edit",
     "edits the row's value on the prompt",
     .press = press_act_on_row,
     .argument = ACTION_EDIT},
    {{'E'}, "E", NULL, "edits the row's knob in $EDITOR", .command = "edit"},
    {{'i'},
     "i",
     "ad",
     "shows the row's whole ad",
     .press = press_act_on_row,
     .argument = ACTION_AD},
    {{'/'},
     "/",
     "filter",
     "filters by text, or by a ClassAd expression",
     .press = press_open_prompt,
     .argument = true},
    {{':'},
     ":",
     "command",
     "opens the prompt; Tab completes, and Ctrl-R searches the history",
     .press = press_open_prompt},
    {{'>'},
     "< >",
     "sort",
     "sorts by the previous or next column",
     .press = press_shift_sort,
     .argument = 1},
    {{'<'}, .press = press_shift_sort, .argument = -1},
    {{'r'}, "r", NULL, "reverses the order", .press = press_shift_sort},
    {{'o'}, "o", NULL, "adds a column or an attribute", .command = "columns +"},
    {{'t'},
     "t",
     NULL,
     "switches between a tree or batches, and one row each",
     .press = press_toggle_flat},
    {{'p'}, "p", "pause", "stops or starts the clock", .command = "pause"},
    {{'f'},
     "f F",
     NULL,
     "makes the clock faster or slower",
     .press = press_shift_speed,
     .argument = 1},
    {{'F'}, .press = press_shift_speed, .argument = -1},
    {{'.'}, ".", NULL, "runs one negotiation cycle", .command = "cycle"},
    {{']'},
     "1-9 [ ]",
     NULL,
     "go to a tab, or to the previous or next one",
     .press = press_next_tab,
     .argument = 1},
    {{'['}, .press = press_next_tab, .argument = -1},
    {{PRESS_TAB},
     "Tab",
     NULL,
     "moves the selection to the screen's next table",
     .press = press_next_table},
    {{'j', PRESS_DOWN},
     "j k",
     NULL,
     "move down and up, as do the arrows and the wheel",
     .press = press_move_by,
     .argument = 1},
    {{'k', PRESS_UP}, .press = press_move_by, .argument = -1},
    {{' ', PRESS_PAGE_DOWN},
     "Space b",
     NULL,
     "move a page down and up, as do PgDn and PgUp",
     .press = press_turn_page,
     .argument = 1},
    {{'b', PRESS_PAGE_UP}, .press = press_turn_page, .argument = -1},
    {{'g', PRESS_HOME},
     "g G",
     NULL,
     "go to the first and last row, as do Home and End",
     .press = press_move_by,
     .argument = -INT32_MAX},
    {{'G', PRESS_END}, .press = press_move_by, .argument = INT32_MAX},
    {{'l', PRESS_RIGHT},
     "h l",
     NULL,
     "scroll the columns sideways, as do the arrows",
     .press = press_scroll_sideways,
     .argument = 1},
    {{'h', PRESS_LEFT}, .press = press_scroll_sideways, .argument = -1},
    {{CONTROL('L')}, "Ctrl-L", NULL, "redraws the screen", .press = press_redraw},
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
    if (binding->press == press_show_violation)
        return console_follow_up(console) || console->status->status.broken_guards;
    if (binding->command &&
        (!strcmp(binding->command, "apply") || !strcmp(binding->command, "discard")))
        return console->status->status.staged;
    if (binding->keys[0] == 'p')
        return !source_is_live(&console->source);
    if (binding->press == press_go_back)
        return console->stack.count || frame->filter || frame->side_part;

    return binding->press != press_act_on_row ||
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
