# Sourced by test scripts: TAP output, a scratch folder, and a home that is not the user's.
scratch=$(mktemp -d)
trap 'cleanup; rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
EYRIE=${EYRIE:-$PWD/build/eyrie}
export EYRIE HOME="$scratch" TZ=UTC LANG=C.UTF-8
unset LC_ALL LC_CTYPE NO_COLOR XDG_CONFIG_HOME XDG_STATE_HOME VISUAL EDITOR TMUX
checks=0 failures=0

cleanup() { :; }

# check NAME COMMAND...
check() {
    check_name=$1
    shift
    checks=$((checks + 1))
    if "$@" >"$scratch/check.log" 2>&1; then
        printf 'ok %s - %s\n' "$checks" "$check_name"
    else
        printf 'not ok %s - %s\n' "$checks" "$check_name"
        sed 's/^/# /' "$scratch/check.log"
        failures=$((failures + 1))
    fi
}

finish() {
    echo "1..$checks"
    [ "$failures" = 0 ]
}
