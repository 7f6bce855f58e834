#!/bin/sh
# Terminals as they really are: small, suspended, gone, pasted into, plain, and fed hostile text.
. tests/support/console.sh

POOL='--scenario tests/screens/pool --paused'

begin() { open_console 80 24 "$POOL" && shows 'A small pool' && find_pid; }
find_pid() { pid=$(tr -d ' ' <"/proc/$(term display -p '#{pane_pid}')/task/$(term display -p '#{pane_pid}')/children"); }
is_gone() { [ ! -e "/proc/$pid" ] || grep -q '^State:.Z' "/proc/$pid/status"; }

is_restored() {
    eventually pane_is '#{alternate_on}#{mouse_any_flag}#{cursor_flag}#{keypad_cursor_flag}' 0010 &&
        stty -F "$(term display -p '#{pane_tty}')" -a | grep -q ' icanon .* echo '
}

survives_resizing() {
    begin && enter ':set GROUP_QUOTA_chem = 16' && term resize-window -x 20 -y 5 || return
    for tab in '1 Pool' '2 Slots' '3 Jobs' '4 Groups' '5 Users' '6 Limits' '7 Policy' '8 Plan' '9 Cycle'; do
        keys "${tab% *}" && shows "\\[$tab\\]" && shows SIMULATED || return
    done
    term resize-window -x 2 -y 2 && keys 2 && term resize-window -x 120 -y 40 &&
        shows 'CORES IN USE' && quits_cleanly && is_restored
}

survives_suspension() {
    begin && keys C-z && is_restored && shows 'Stopped' && enter fg &&
        eventually pane_is '#{alternate_on}' 1 && keys 4 && shows 'USE OF QUOTA' && keys q && is_restored &&
        eventually is_gone
}

ends_on_signal() { begin && kill -s "$1" "$pid" && shows 'status=' && is_restored; }

ends_on_hang_up_without_a_signal() {
    open_shell 80 24 && enter "trap '' HUP" && start_console "$POOL" && find_pid && cleanup &&
        eventually is_gone
}

never_runs_a_paste() {
    begin && term set-buffer "$(printf 'eval 6 *\n7\n')" && term paste-buffer -p && shows 'before you paste' &&
        keys : && term paste-buffer -p && shows ':eval 6 \* 7' && screen_lacks '^ 42' &&
        keys Enter && shows '^ 42' && quits_cleanly
}

ignores_unknown_sequences() {
    begin && enter ':set MATLAB_LIMIT = 3' && keys 8 && shows 'Starts' && term send-keys -H 1b 5b 61 &&
        enter ':eval 6 * 7' && shows '^ 42' && shows '1 staged' && quits_cleanly
}

edits_wide_text() {
    begin && type_text ':eval size("日本")' && keys Left Left BSpace && shows 'size\("日"\)' &&
        eventually pane_is '#{cursor_x}' 15 && keys Enter && shows '^ 3' && quits_cleanly
}

defuses_names() {
    begin && keys 3 && shows '=\?\[31m\?\]0;' && ! pane_is '#{pane_title}' owned &&
        term resize-window -x 160 -y 24 && shows 'owned\?日本語\? +eve' && quits_cleanly
}

is_ascii_in_the_c_locale() {
    variables=LANG=C && begin && variables= && keys 4 && shows '###' && keys 3 && shows 'eve' &&
        ! screen | LC_ALL=C grep -q '[^ -~]' && quits_cleanly
}

has_no_colour() {
    variables="$1" && open_console 80 24 "$POOL --theme dark" && variables= && keys 4 && shows 'USE OF QUOTA' &&
        ! term capture-pane -e -p | grep -qE '\[([0-9]+;)*[34][0-8][;m]' && quits_cleanly
}

reports_a_bad_source() {
    open_shell 80 24 && enter '"$EYRIE" --snapshot /nonexistent; echo status=$?' &&
        shows 'status=1' && shows 'eyrie: .*nonexistent' && is_restored
}

check 'resize, down to 20x5' survives_resizing
check 'suspend and resume' survives_suspension
for signal in TERM HUP INT ABRT; do
    check "restored after SIG$signal" ends_on_signal "$signal"
done
check 'hang-up' ends_on_hang_up_without_a_signal
check 'paste' never_runs_a_paste
check 'an unknown key sequence' ignores_unknown_sequences
check 'wide characters on the prompt' edits_wide_text
check 'escape sequences and wide characters in a name' defuses_names
check 'LANG=C' is_ascii_in_the_c_locale
check 'NO_COLOR' has_no_colour NO_COLOR=1
check 'a terminal without colours' has_no_colour TERM=vt100
check 'a source that does not load' reports_a_bad_source
finish
