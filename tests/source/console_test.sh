#!/bin/sh
# The console on a live pool, whose tools are stand-ins.
. tests/support/console.sh
pool=$scratch/pool
python3 -B tests/source/stand_in.py "$pool"
variables="PATH='$pool/bin' EYRIE_REFRESH=1"

was_asked() { grep -q -- "$1" "$pool/calls"; }

opens_live_and_read_only() {
    open_console 120 30 '' && shows 'cm.example.org +LIVE +[0-9]+s ago .*read-only' &&
        enter ':cycle' && shows 'keeps its own time'
}

refreshes_with_a_projection() {
    eventually was_asked 'condor_q.*-attributes .*JobStatus' && ! was_asked '[ ,]Project\(,\|$\)' &&
        keys 3 && enter ':jobs --flat' && shows ' 1\.3 .*idle' &&
        printf after >"$pool/phase" && shows ' 2\.2 .*running'
}

fetches_what_a_filter_reads() {
    enter ':filter Project == "of bob"' && hides ' 1\.3 ' && shows ' 2\.3 ' &&
        was_asked '[ ,]Project\(,\|$\)'
}

fetches_whole_ads_for_anything_else() {
    enter ':eval --job 1.0 Cmd' && shows '/bin/sleep'
}

names_a_silent_schedd() {
    echo 'fail 0 condor_q' >"$pool/fault" && shows 'The schedd cm.example.org did not answer' &&
        rm "$pool/fault" && hides 'did not answer'
}

keeps_stale_data_with_its_cause() {
    echo 'fail 0 condor_status' >"$pool/fault" && shows 'STALE' &&
        shows 'Stale: condor_status failed: CEDAR' && shows ' 2\.3 ' &&
        rm "$pool/fault" && hides 'STALE' && quits_cleanly
}

applies_once_the_number_is_typed() {
    printf before >"$pool/phase"
    open_console 120 30 --allow-apply && shows 'can apply' &&
        enter ':set GROUP_QUOTA_a = 1' && enter ':set GROUP_QUOTA_b = 3' &&
        enter ":plan --out $pool/plan.json" && shows 'Wrote ' && [ -s "$pool/plan.json" ] &&
        keys 8 && shows 'Evicts 2 jobs that' && keys a && shows 'confirm the' &&
        [ ! -e "$pool/config.d/zz-eyrie.conf" ] &&
        enter ':apply --evictions 2' && shows 'Applied 2 changes' &&
        grep -q 'GROUP_QUOTA_b = 3' "$pool/negotiator.running" &&
        enter ':score' && shows 'The next is scored in' && keys Escape && quits_cleanly
}

for test in opens_live_and_read_only refreshes_with_a_projection fetches_what_a_filter_reads \
    fetches_whole_ads_for_anything_else names_a_silent_schedd keeps_stale_data_with_its_cause \
    applies_once_the_number_is_typed; do
    check "$test" "$test"
done
finish
