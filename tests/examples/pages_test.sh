#!/bin/sh
# Runs each command that the manual shows with its output. That must have the lines
# shown under it, in order and whole; "..." stands for lines left out. Spacing does not count.
. tests/support/tap.sh

eyrie() { "$EYRIE" "$@"; }

# Writes N.command and N.shown for each block, where N is the block's line.
split_page() {
    awk -v folder="$scratch/blocks" '
        /^```console/ { name = folder "/" NR; part = ".command"; next }
        /^```/ { name = "" }
        name == "" { next }
        part == ".command" { sub(/^\$ /, ""); print >(name part); if (!/\\$/) part = ".shown"; next }
        { print >(name part) }' "$1"
}

shows() {
    . "$1.command" >"$1.output" 2>&1
    awk '
        { $1 = $1 }
        FILENAME ~ /output$/ { output = output " " $0; next }
        $0 == "" || $0 == "..." { next }
        !(at = index(output " ", " " $0 " ")) { print "missing: " $0; exit 1 }
        { output = substr(output, at + 1 + length($0)) }' "$1.output" "$1.shown" ||
        { tail -n 60 "$1.output" && false; }
}

for page in $(grep -l '^```console' README.md docs/*.md docs/problems/*.md); do
    rm -rf "$scratch/blocks" && mkdir "$scratch/blocks"
    split_page "$page"
    for command in "$scratch"/blocks/*.command; do
        check "$page:$(basename "$command" .command)" shows "${command%.command}"
    done
done
finish
