// What the command table's rows run.
#pragma once

#include "tui/command.h"

typedef bool Run(Desk *desk, const Query *query, Reply *reply, Error *error);
typedef bool Act(Console *console, const Query *query, Error *error);
typedef bool Check(const Query *query, Error *error);

// run_edits.c
Run run_set, run_unset, run_nudge, run_stage, run_userprio, run_drain, run_submit;
Run run_apply, run_discard, run_undo;
// Sums up `changes` in the reply, after `verb`.
void report_changes(Reply *reply, const char *verb, const Changes *changes, size_t staged);
Check check_set, check_stage, check_userprio;

// run_recipe.c
Run run_recipe;
Check check_recipe;
// The words that the recipe of that name takes, or NULL.
const Command *recipe_syntax(const char *name);

// run_workbench.c
Run run_guard;
Check check_guard, check_plan, check_forecast, check_sweep;

// run_pool.c
Run run_eval, run_cycle, run_advance, run_break, run_quit;
Check check_advance;
// Fails on a live pool, whose clock is its own.
bool check_simulated(const Source *source, Error *error);

// run_files.c
Run run_capture, run_export;

// run_live.c
// The end of run_apply, on a real pool.
Run run_live_apply;

// acts.c
Act act_filter, act_sort, act_columns, act_layout, act_edit;
Act act_theme, act_mouse, act_pause, act_speed, act_quit;

// help.c
extern const View help_view;
