#!/bin/sh
# The man page and the shells' completion: both cover the tables, and Tab works in a real shell.
. tests/support/console.sh

mkdir -p "$scratch/bin" "$scratch/zsh" "$scratch/work/my pool"
ln -s "$EYRIE" "$scratch/bin/eyrie"
cp packaging/eyrie.zsh "$scratch/zsh/_eyrie"
cp packaging/eyrie.bash "$scratch"
: >"$scratch/work/my edits.conf"
PATH=$scratch/bin:$PATH

eyrie --man >"$scratch/eyrie.1"
sed 's/\\&//; s/\\-/-/g' "$scratch/eyrie.1" >"$scratch/man"
eyrie --csv help --columns name | tr -d '\r' | sed 1d >"$scratch/commands"
eyrie --csv help --columns usage | tr -d '\r' | sed 1d >"$scratch/usages"
eyrie --help | sed -n 's/^  \(-[-a-z]*\) .*/\1/p' >"$scratch/options"
ls examples >"$scratch/demos"

# covers LIST COMMAND...: the command prints each line of the list.
covers() {
    list=$scratch/$1
    shift
    "$@" >"$scratch/out" && [ -s "$list" ] && ! grep -vxFf "$scratch/out" "$list"
}

# offers LINE ANSWER
offers() {
    answer=$(eyrie --complete "$1" | paste -sd ,) && echo "$answer" && [ "$answer" = "$2" ]
}

renders_cleanly() {
    ! groff -man -ww -z "$scratch/eyrie.1" 2>&1 | grep . && ! grep '^@' "$scratch/eyrie.1"
}

check "the man page has every command's usage" covers usages cat "$scratch/man"
check 'the man page has every option' covers options cut -d ' ' -f 1 "$scratch/man"
check 'the man page has every demo' covers demos cat "$scratch/man"
! command -v groff >/dev/null || check 'the man page renders with no warning' renders_cleanly

check 'completion has every command' covers commands eyrie --complete 'eyrie '
check 'completion has every option' covers options eyrie --complete 'eyrie -'
check 'completion has every demo' covers demos eyrie --complete 'eyrie --demo '
check "an option's value is not the command" offers 'eyrie --snapshot plan gro' words,groups
check "the program's options may follow a command" offers 'eyrie jobs --js' words,--json
check 'but not one that takes the rest of the line' offers 'eyrie eval --js' words
check "a recipe's options" offers 'eyrie recipe short-long --' words,--attribute,--short
check "and their values" offers 'eyrie recipe per-group --by u' words,user
check 'a quoted word counts once' offers "eyrie nudge 'a b' u" words,up
check 'an empty word counts' offers "eyrie nudge '' u" words,up
check 'an empty line is no fault' covers commands eyrie --complete ''

# tab TYPED COMPLETED: the mark shows where the cursor ends up.
tab() {
    keys C-u && type_text "eyrie $1" && keys Tab && type_text @ && shows "> eyrie $2\$"
}

# tabs_in NAME COMMAND SETUP
tabs_in() {
    open_shell 100 24 && enter "cd \"\$HOME/work\"; exec $2" &&
        enter "$3; PS1=$1'> '; clear" && shows "^$1>"
    check "$1 completes a command" tab fore 'forecast @'
    check "$1 completes its option" tab 'plan --mark' 'plan --markdown @'
    check "$1 completes a value after =" tab 'step --by=sub' 'step --by=submitter @'
    check "$1 completes a demo" tab '--demo ca' '--demo campus @'
    check "$1 completes a knob" tab 'set priority_half' 'set PRIORITY_HALFLIFE @'
    check "$1 completes inside -c" tab "-c 'plan --mark" "-c 'plan --markdown' @"
    check "$1 completes a folder" tab '--snapshot m' '--snapshot my\\ pool/@'
    check "$1 completes a file" tab 'stage my\ e' 'stage my\\ edits.conf @'
}

tabs_in bash 'bash --norc' '. ~/eyrie.bash'
! command -v zsh >/dev/null ||
    tabs_in zsh 'zsh -f' 'fpath=(~/zsh $fpath); autoload compinit; compinit -u -D'
finish
