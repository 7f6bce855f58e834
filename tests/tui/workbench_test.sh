#!/bin/sh
# Guards, forecasts and sweeps, from scripts and in the console.
. tests/support/console.sh

POOL='--scenario tests/screens/pool'
QUOTA='set GROUP_QUOTA_chem = 16'
KEEP='guard keep: never-evict AcctGroup == "bio.gene"'

# ends STATUS PATTERN ARGUMENT...: the pattern is looked for in both streams.
ends() {
    status=$1 pattern=$2
    shift 2
    "$EYRIE" $POOL "$@" >"$scratch/out" 2>&1
    got=$?
    cat "$scratch/out" && [ $got = "$status" ] && grep -qE -- "$pattern" "$scratch/out"
}

mkdir "$scratch/my repo"
echo 'GROUP_QUOTA_chem = 16' >"$scratch/my repo/new.conf"
printf '\357\273\277# ours\r\nkeep: never-evict AcctGroup == "bio.gene"' >"$scratch/my repo/eyrie.guards"
printf 'never-evict true\nat-most x true\n' >"$scratch/bad.guards"
STAGE="stage '$scratch/my repo/new.conf'"

check 'a plan that keeps its guards exits 0' ends 0 '"guards":\[\{"name":"keep","state":"holds"' --json -c 'guard keep: lost-hours <= 900' -c plan
check 'guards beside a staged file give status 3' ends 3 'Broken: keep .* In cycle' -c "$STAGE" -c plan
check 'status 3 lets later commands run' ends 3 '^42$' -c "$STAGE" -c plan -c 'eval 6 * 7'
check 'a later failure has its own status' ends 1 'no guard named x' -c "$STAGE" -c plan -c 'guard --drop x'
check 'CSV keeps the status' ends 3 '^time,cycle,' --csv -c "$STAGE" -c plan
check 'a broken guard forbids apply' ends 3 '"applied":false' --json -c "$STAGE" -c apply
check 'its name overrides it' ends 0 'Applied 1 change' -c "$STAGE" -c 'apply --override keep'
check 'a bad guard file gives its line' ends 1 'bad.guards:2: expected a number' guard --load "$scratch/bad.guards"
check 'a guard is checked as it is stated' ends 0 'broken as the pool stands' guard at-most 1 per machine true

steps_from_the_counter_example() {
    ends 3 '"step":[0-9]' --json -c "$STAGE" -c plan &&
        step=$(sed -n 's/.*"step":\([0-9]*\).*/\1/p' "$scratch/out") &&
        ends 0 "^\[\{\"number\":$step,\"kind\":\"evict\"" --json -c "$STAGE" -c "step --from $step --columns number,kind"
}
check 'step goes on from the counter-example' steps_from_the_counter_example

saves_without_loss() {
    file="$scratch/my repo/eyrie.guards"
    ends 0 Saved -c "$KEEP" -c 'guard lost-hours <= 900' -c "guard --save '$file'" &&
        grep -q '# ours' "$file" && ends 0 'Plans check 2 guards' guard --load "$file" &&
        ends 1 'new.conf:1' -c "$KEEP" -c "guard --save '$scratch/my repo/new.conf'" &&
        [ "$(cat "$scratch/my repo/new.conf")" = 'GROUP_QUOTA_chem = 16' ]
}
check 'saving adds to a file of guards, and to no other' saves_without_loss

check 'Markdown has tables' ends 3 '^\| CYCLE \| EVICTED \|' -c "$STAGE" -c 'plan --markdown'
check 'text stays text in Markdown' ends 0 '"\\<b\\>\\\| \\\[x\\\]\(y\) @<!---->all"' -c 'set NOTE = "<b>| [x](y) @all"' -c 'plan --markdown'
check 'Markdown is not JSON' ends 2 'plain output' --json plan --markdown

check 'a forecast states its model' ends 0 'Model: No job arrives' forecast 1h
check 'a forecast compares both futures' ends 0 '"name":"chem","future":"edited".*"name":"chem","future":"unchanged"' --json -c "$QUOTA" -c 'forecast 1h'
check 'a forecast gives a start time' ends 0 'Job 4.0 starts .*Unchanged, it' -c "$QUOTA" -c 'forecast 1h --job 4.0'
check 'a running job has none' ends 1 'running already' forecast --job 1.0
check 'a forecast that breaks a guard exits 3' ends 3 '"broken_seeds":2' --json -c "$STAGE" -c 'forecast 10m --seeds 2'
check 'its trace ends at the breach' ends 3 'evict .* is evicted' -c "$STAGE" -c 'forecast 10m --trace keep'
check 'a bad duration is wrong usage' ends 2 'not a duration' forecast tomorrow
check 'a sweep names the largest safe change' ends 0 '"largest_safe_change":"4"' --json sweep GROUP_QUOTA_chem 4..12
check 'a sweep has a CSV form' ends 0 '^12,4,' --csv sweep GROUP_QUOTA_chem 4..12
check 'a bad range is wrong usage' ends 2 'neither a range' sweep GROUP_QUOTA_chem 4-12

shows_a_broken_guard_at_once() {
    enter ':guard few: at-most 1 per machine true' && shows '1 guard broken' &&
        keys v && shows 'few +broken' && enter ':guard --drop few' && hides 'guard broken'
}

goes_to_the_counter_example() {
    enter ":$KEEP" && enter ":$QUOTA" && keys 8 && shows 'Broken: keep' &&
        keys a && shows 'the plan breaks the guard keep' &&
        keys v && shows DECISION && shows 'is evicted from' && hides ' 1/[0-9]+$'
}

forecasts_and_sweeps() {
    enter ':forecast 1h' && shows 'SHARE OVER TIME' && keys v && shows 'evict .* is evicted' &&
        enter ':sweep GROUP_QUOTA_chem 8..10' && shows '8 now' &&
        keys G Enter && shows ':set GROUP_QUOTA_chem = 10' && keys Enter && shows 'Plan: Evicts 2 jobs'
}

open_console 80 24 "$POOL --paused" && keys Enter
check 'the console shows a broken guard at once' shows_a_broken_guard_at_once
check 'v goes to the counter-example' goes_to_the_counter_example
check 'forecast and sweep are screens' forecasts_and_sweeps
check 'a clean exit' quits_cleanly
finish
