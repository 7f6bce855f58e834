#include "tui/handlers.h"
#include "views/views.h"

static const Command commands[] = {
    {"pool", "", "--heat=group|load", "resources, the queue, recent history and a map of machines",
     .view = &pool_view, .tab = "Pool"},
    {"slots", "", "--flat", "machines and their slots", .view = &slots_view, .tab = "Slots"},
    {"jobs", "", "--flat", "the queues, by batch", .view = &jobs_view, .tab = "Jobs"},
    {"groups", "", "--flat", "the quota tree", .view = &groups_view, .tab = "Groups"},
    {"users", "", "", "submitters: priority, share and use", .view = &users_view, .tab = "Users"},
    {"limits", "", "--flat", "concurrency limits and custom resources", .view = &limits_view,
     .tab = "Limits"},
    {"policy", "[KNOB]", "", "each daemon's knobs, with their defaults", .view = &policy_view,
     .tab = "Policy"},
    {"plan", "", "--cycles=N", "previews what is staged against no change", .view = &plan_view,
     .tab = "Plan"},
    {"step", "", "--by=decision|submitter|group|cycle|eviction|breakpoint --detail --cycles=N",
     "the plan's decisions, one by one", .view = &step_view, .tab = "Cycle"},
    {"decision", "N", "--cycles=N", "how every slot fared at one decision", .view = &decision_view},
    {"why", "JOB|SLOT|GROUP", "--cycles=N", "what keeps a job waiting, and what would start it",
     .view = &why_view},
    {"config", "[KNOB]", "", "the knobs that the config sets", .view = &config_view},
    {"events", "", "", "recent starts, evictions and the like", .view = &events_view},
    {"ad", "JOB|SLOT", "", "a whole ad, with each expression's value", .view = &ad_view},
    {"eval", "EXPR...", "--job=JOB --slot=SLOT", "evaluates a ClassAd expression", .run = run_eval},

    {"set", "KNOB = VALUE...", "--on=TARGET", "stages a knob's value", .run = run_set,
     .check = check_set},
    {"unset", "KNOB", "--on=TARGET", "stages a knob's return to its default", .run = run_unset},
    {"nudge", "KNOB|USER up|down", "--on=TARGET --factor",
     "stages a small step of a number or a priority factor", .run = run_nudge},
    {"stage", "FILE", "--on=TARGET --map", "stages a config file, read last, or a map file",
     .run = run_stage, .check = check_stage},
    {"userprio", "USER NUMBER", "-setfactor|-setprio|-setceil|-setfloor",
     "stages what condor_userprio would do", .run = run_userprio, .check = check_userprio},
    {"drain", "MACHINE", "-graceful|-quick|-fast|-cancel", "stages what condor_drain would do",
     .run = run_drain},
    {"submit", "FILE", "--as=USER --on=SCHEDD", "stages imagined jobs", .run = run_submit},
    {"recipe", "[condo|per-group|profiles|protect|short-long WORDS...]", "",
     "stages a whole policy that fits the pool, with guards", .run = run_recipe,
     .check = check_recipe},
    {"apply", "", "", "commits what is staged", .run = run_apply},
    {"discard", "", "", "drops what is staged", .run = run_discard},
    {"undo", "", "", "reverts the last apply", .run = run_undo},

    {"cycle", "[N]", "", "moves the pool on by negotiation cycles", .run = run_cycle},
    {"advance", "DURATION", "", "moves the pool on by time: 90s, 15m, 2h, 1d", .run = run_advance,
     .check = check_advance},
    {"break", "[WHEN...]", "",
     "stops the debugger at: job, user, group or machine NAME; eviction; EXPR; or clear",
     .run = run_break},

    {"filter", "[TEXT|EXPR...]", "", "filters the view; with nothing, clears the filter",
     .act = act_filter},
    {"sort", "[COLUMNS...]", "", "sorts the view; -NAME is descending", .act = act_sort},
    {"columns", "[COLUMNS...]", "", "picks columns or attributes; +NAME adds, -NAME drops",
     .act = act_columns},
    {"layout", "save|reset", "", "keeps or forgets the view's columns and order",
     .act = act_layout},
    {"edit", "", "", "edits the selected knob in $EDITOR, and stages it", .act = act_edit},
    {"pause", "", "", "stops or starts the clock", .act = act_pause},
    {"speed", "N", "", "runs the clock N times as fast as real time", .act = act_speed},
    {"theme", "THEME", "", "changes the colours, and keeps the choice", .act = act_theme},
    {"mouse", "on|off", "", "takes the mouse, or leaves it for selecting text", .act = act_mouse},

    {"about", "", "", "what the source says of itself", .view = &about_view},
    {"help", "[COMMAND]", "", "lists the commands", .view = &help_view},
    {"quit", "", "", "ends the run", .run = run_quit, .act = act_quit, .standalone = true},
};

const Command *command_table(size_t *count)
{
    *count = COUNT_OF(commands);
    return commands;
}
