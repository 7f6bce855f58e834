#!/bin/sh
# The console on a live pool, whose tools are stand-ins.
. tests/support/console.sh
pool=$scratch/pool
python3 -B tests/source/stand_in.py "$pool"
variables="PATH='$pool/bin' EYRIE_REFRESH=1"

was_asked() { grep -q -- "$1" "$pool/calls"; }

opens_live_and_read_only() {
    open_console 120 30 '' && shows 'cm.example.org +LIVE +[0-9]+s ago .*read-only' &&
        screen_lacks 'p run'
}

refreshes_with_a_projection() {
    eventually was_asked 'condor_q.*-attributes .*JobStatus' && ! was_asked '[ ,]Project\(,\|$\)' &&
        keys 3 && enter ':jobs --flat' && shows ' 1\.3 .*idle' &&
        printf after >"$pool/phase" && shows ' 2\.2 .*running'
}

lists_what_happened_between_refreshes() {
    enter ':events' && shows 'evict +1\.[0-9] is evicted from slot' && shows 'start +2\.2 starts on slot' &&
        keys Escape && shows ' 2\.2 .*running'
}

fetches_what_a_filter_reads() {
    enter ':filter Project == "of bob"' && hides ' 1\.3 ' && shows ' 2\.3 ' &&
        was_asked '[ ,]Project\(,\|$\)'
}

fetches_whole_ads_for_anything_else() {
    enter ':eval --job 1.0 Cmd' && shows '/bin/sleep' && enter ':cycle' && shows 'keeps its own time'
}

names_a_silent_schedd() {
    echo 'fail 0 condor_q' >"$pool/fault" && shows 'The schedd cm.example.org did not answer' &&
        rm "$pool/fault" && hides 'did not answer'
}

shows_a_broken_guard_at_once() {
    enter ':guard crowd: at-most 3 Owner == "bob"' && shows 'crowd' && screen_lacks 'guard broken' &&
        cp "$pool/after/jobs.ads" "$pool/after/slots.ads" "$scratch" &&
        sed -i 's/ann/bob/g' "$pool/after/jobs.ads" "$pool/after/slots.ads" && shows '1 guard broken' &&
        keys v && shows 'crowd +broken' && keys Escape &&
        cp "$scratch/jobs.ads" "$scratch/slots.ads" "$pool/after" && hides 'guard broken'
}

names_a_bad_ad() {
    echo 'Name = "slot9@node1"
Cpus = (' >>"$pool/after/slots.ads" && shows 'Skipped 1 bad slot ad: slot9@node1' &&
        cp "$scratch/slots.ads" "$pool/after" && hides 'Skipped'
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

for test in opens_live_and_read_only refreshes_with_a_projection \
    lists_what_happened_between_refreshes fetches_what_a_filter_reads \
    fetches_whole_ads_for_anything_else names_a_silent_schedd shows_a_broken_guard_at_once \
    names_a_bad_ad keeps_stale_data_with_its_cause \
    applies_once_the_number_is_typed; do
    check "$test" "$test"
done
finish
