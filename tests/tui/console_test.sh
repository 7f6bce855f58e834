#!/bin/sh
# Uses the console as an admin would, and checks what it shows.
. tests/support/console.sh

POOL='--scenario tests/screens/pool --paused'

# The row that is selected, by its place in the hint line.
at_row() { shows " $1/[0-9]+\$"; }
report() { printf '1b 5b 4d %x %x %x ' $(($1 + 32)) $(($2 + 32)) $(($3 + 32)); }
click() { keys -H $(report 0 "$1" "$2" && report 3 "$1" "$2"); }
wheel_down() { keys -H $(report 65 5 7 && report 65 5 7); }
first_row_is() { screen | sed -n 5p | grep -qE -- "$1"; }

drills_down_and_back() {
    keys 4 && shows 'USE OF QUOTA' && keys j j && at_row 3 &&
        keys Enter && shows 'users group == "chem"' && shows chem.dan && hides bio.gene.ann &&
        enter /cat && hides chem.dan && keys Enter && shows 'train' &&
        keys Enter && shows 'running .* slot1_1@gpu1' && keys Enter && shows 'dynamic' &&
        keys G Enter && shows 'The ad of slot1_1@gpu1.example.org; TARGET is job 1.0' &&
        keys Escape && shows dynamic && keys Escape && shows STATUS && keys Escape && shows JOBS &&
        keys Escape && shows /cat && keys Escape && shows chem.dan &&
        keys Escape && shows 'USE OF QUOTA' && at_row 3
}

nudges_a_quota() {
    keys + + + + && shows '8 → 12' && shows '1 staged' && shows 'Plan: Evicts 4 jobs' &&
        keys - && shows '8 → 11' && shows 'Plan: Evicts 3 jobs'
}

nudges_a_limit_and_a_factor() {
    keys 6 && shows matlab && keys + && shows '2 → 3' &&
        keys 5 && shows PRIORITY && keys + && shows '1000 → 1100'
}

keeps_edits_after_bad_input() {
    enter ':set PREEMPTION_RANK = (1 +' && shows 'PREEMPTION_RANK.*column|column.*PREEMPTION_RANK|expected' &&
        enter ':set --on old1,nosuch START = false' && shows 'nosuch is not' && keys 8 && shows 'Evicts' && hides '~ START' &&
        shows '3 staged' && keys q && shows 'Quit again' && enter :discard && hides ' staged '
}

edits_in_place() {
    keys 7 && shows KNOB && enter /MATLAB_L && at_row 1 && hides GROUP_NAMES && keys Enter &&
        shows ':set --on negotiator MATLAB_LIMIT = 2' && keys BSpace 9 Enter && shows '2 → 9 +negotiator'
}

edits_in_an_editor() {
    keys E && shows '2 → 7' && enter :discard && hides ' staged ' && keys Escape &&
        eventually sh -c '! ls "$HOME"/.local/state/eyrie/edit-*'
}

filters() {
    keys 3 && shows folding && type_text /FOLD && hides align && keys Escape && shows align &&
        enter '/RequestGPUs > 0' && hides align && shows train &&
        keys / C-u && enter '(1 +' && shows 'in the filter' && keys Escape && shows align
}

sorts_and_holds_the_selection() {
    enter ':sort -idle' && eventually first_row_is folding && keys r && eventually first_row_is later &&
        enter :sort && eventually first_row_is train && keys j j && at_row 3 &&
        enter ':columns +QDate' && shows QDate && enter :cycle && shows 'Ran 1 cycle' && at_row 3
}

completes() {
    type_text ':dra' && keys Tab && shows ':drain$' && type_text n && keys Tab &&
        shows ':drain node1.example.org' && keys C-u && type_text 'set group_quota_b' && keys Tab &&
        shows '2 matches: GROUP_QUOTA_bio  GROUP_QUOTA_bio.gene' && keys Escape && shows '\? help'
}

shows_a_long_message_whole() {
    enter ':recipe profiles Sim=1 --env STAGE' && shows 'starts no job at all' && shows ' limit\.' &&
        enter :discard && hides ' staged '
}
suggests() {
    enter :gorups && shows 'did you mean groups' &&
        enter ':set PREEMPTION_RNAK = 1' && shows 'did you mean PREEMPTION_RANK' &&
        enter :discard && hides ' staged '
}

uses_the_mouse() {
    click 11 2 && shows '\[2 Slots\]' && shows KIND && click 5 8 && at_row 4 &&
        wheel_down && at_row 10 && click 3 4 && shows 'SLOT▲'
}

steps_both_ways() {
    enter ':set GROUP_QUOTA_chem = 16' && enter ':break job 4.5' && shows Breakpoints &&
        keys 9 && shows '#1, cycle 1' && keys g && shows '#2, cycle 1: Group' &&
        keys s && shows 'has priority' && keys b && shows '#[0-9]+, cycle 1: 4.5 matches' &&
        shows 'PRE-JOB +JOB +POST +PREEMPT' && shows 'REJECTED BECAUSE' &&
        keys c && shows 'cycle 2: Cycle 2' && keys C && shows '#1, cycle 1' &&
        keys N && shows 'no earlier stop'
}

# The run behind the answer is made while the console is idle, and must not outlast an edit.
why_follows_edits() {
    enter :discard && hides ' staged ' && enter ':why 2.4' && shows 'limit matlab is reached' &&
        enter ':set matlab_LIMIT = 9' && shows 'Job 2.4 waits: every slot' &&
        keys 1 && shows 'TOTAL +IN USE' && enter :discard && hides ' staged ' &&
        enter ':why 2.4' && shows 'limit matlab is reached'
}

cancels_long_work() {
    enter :discard && enter ':cycle 1000000000' && shows 'Esc cancels' &&
        keys Escape && shows 'Ran [0-9]+ cycles'
}

saves_preferences() {
    keys 3 && shows QDate && enter ':layout save' && shows 'is saved' && enter ':theme light' &&
        eventually grep -q light "$HOME/.config/eyrie/console.json"
}

remembers() {
    keys 3 && shows QDate && term capture-pane -e -p | grep -q '48;5;231' &&
        keys : C-r && type_text 'break j' && shows 'reverse-i-search.*break job 4.5' &&
        keys Escape && shows '\? help' && keys : Up && shows ':discard' && keys Escape
}

moves_while_typing() {
    enter ':speed 600' && type_text ':half a line' && shows '\+[0-9]+[mh]' &&
        before=$(screen | head -1) && eventually banner_differs "$before" &&
        shows ':half a line' && keys Escape && shows '\? help'
}
banner_differs() { [ "$(screen | head -1)" != "$1" ]; }

holds_the_clock() { keys 8 && shows 'held$' && keys 1 && shows '600× speed'; }

printf '#!/bin/sh\nsed -i "s/= 9/= 7/" "$1"\n' >"$scratch/editor" && chmod +x "$scratch/editor"
variables="EDITOR=$scratch/editor"
open_console 100 32 "$POOL" && shows 'A small pool' && keys Enter
for story in drills_down_and_back nudges_a_quota nudges_a_limit_and_a_factor \
    keeps_edits_after_bad_input edits_in_place edits_in_an_editor filters \
    sorts_and_holds_the_selection completes shows_a_long_message_whole suggests uses_the_mouse steps_both_ways \
    why_follows_edits cancels_long_work saves_preferences quits_cleanly; do
    check "$story" "$story"
done
start_console "$POOL" && shows 'A small pool'
for story in remembers moves_while_typing holds_the_clock quits_cleanly; do
    check "$story, in a second run" "$story"
done
finish
