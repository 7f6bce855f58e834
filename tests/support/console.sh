# Sourced by scripts that drive the real console in a tmux of their own. Nothing here waits for a
# fixed time: each step polls until its condition holds.
. tests/support/tap.sh
export INPUTRC=/dev/null EYRIE_NOW=1800000000
patience=${PATIENCE:-120} servers=0

term() { tmux -u -S "$scratch/tmux$servers" -f "$scratch/tmux.conf" "$@"; }
cleanup() { term kill-server 2>/dev/null || :; }
screen() { term capture-pane -p; }
keys() { term send-keys "$@"; }
type_text() { term send-keys -l -- "$1"; }
enter() { type_text "$1" && keys Enter; }

# eventually COMMAND...: once one wait has failed, the later ones give up sooner.
eventually() {
    deadline=$(($(date +%s) + patience))
    until "$@" >"$scratch/wait.log" 2>&1; do
        if [ "$(date +%s)" -gt "$deadline" ]; then
            patience=3
            echo "never true: $*" && cat "$scratch/wait.log" && screen
            return 1
        fi
        sleep 0.05
    done
}

screen_has() { screen | grep -qE -- "$1"; }
screen_lacks() { ! screen_has "$1"; }
shows() { eventually screen_has "$1"; }
hides() { eventually screen_lacks "$1"; }
pane_is() { [ "$(term display -p "$1")" = "$2" ]; }

# open_shell COLUMNS ROWS
open_shell() {
    cleanup
    servers=$((servers + 1))
    printf 'set -g %s\n' 'status off' 'escape-time 0' 'default-terminal tmux-256color' >"$scratch/tmux.conf"
    term new-session -d -x "$1" -y "$2" env PS1='ready> ' ENV= sh -i
    shows 'ready>'
}

# open_console COLUMNS ROWS ARGUMENTS: the arguments are a line for the shell.
open_console() {
    open_shell "$1" "$2" && start_console "$3"
}

start_console() {
    enter "clear; ${variables:-} \"\$EYRIE\" $1; echo status=\$?"
    shows '\? help'
}

# The sanitizers report through the exit status.
quits_cleanly() {
    enter :discard && hides ' staged ' && keys q && shows 'status=0'
}

# Only for recording, where there is nothing to compare with.
settle() {
    while before=$(screen) && sleep 1.3 && [ "$before" != "$(screen)" ]; do :; done
}
