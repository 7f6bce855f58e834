#!/bin/sh
# Compares every view with its saved screen, at two sizes. RECORD=1 saves them afresh.
. tests/support/console.sh

matches() { screen | diff -u "$1" -; }

expect() {
    saved=tests/screens/$size/$1.txt
    [ -z "${RECORD:-}" ] || { settle && mkdir -p "${saved%/*}" && screen >"$saved"; }
    check "$1 at $size" eventually matches "$saved"
}

tour() {
    expect about
    keys Enter && enter ':cycle 3' && expect pool
    keys m && expect pool-by-load
    keys 2 && expect slots
    keys 3 && expect jobs
    keys j j j w && expect why
    keys 4 && expect groups
    keys 5 && expect users
    keys 6 && expect limits
    keys 7 && shows KNOB && enter '/source != "default" || name == "CLAIM_WORKLIFE"' && expect policy
    keys '?' && shows Keys && enter '/goes to' && expect help
    enter ':ad slot1_1@gpu1' && shows ATTRIBUTE && enter /Start && expect ad
    enter ':set GROUP_QUOTA_chem = 16' && shows 'Plan: Evicts'
    keys 8 && expect plan
    keys s && shows DECISION && keys e && expect cycle
    keys Enter && expect decision
    keys 8 && shows EVICTED && keys a && expect applied
}

for size in 80x24 160x50; do
    open_console "${size%x*}" "${size#*x}" '--scenario tests/screens/pool --paused'
    tour
    check "a clean exit at $size" quits_cleanly
done
finish
