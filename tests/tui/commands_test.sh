#!/bin/sh
# The command contract: results, exit statuses, word splitting and the three media.
. tests/support/tap.sh

pool() { "$EYRIE" --scenario tests/screens/pool "$@"; }

# prints PATTERN ARGUMENT...
prints() {
    pattern=$1
    shift
    pool "$@" >"$scratch/out" && cat "$scratch/out" && grep -qE -- "$pattern" "$scratch/out"
}

# fails STATUS PATTERN ARGUMENT...: with a message, and no result.
fails() {
    status=$1 pattern=$2
    shift 2
    pool "$@" >"$scratch/out" 2>"$scratch/err"
    [ $? = "$status" ] && cat "$scratch/err" && grep -qE -- "$pattern" "$scratch/err" && [ ! -s "$scratch/out" ]
}

lines_are() {
    count=$1
    shift
    pool "$@" >"$scratch/out" && cat "$scratch/out" && [ "$(wc -l <"$scratch/out")" = "$count" ]
}

printf 'executable = job\nqueue 2\n' >"$scratch/two jobs.sub"
printf '\357\273\277# a comment\r\n\r\neval 1 + 1\r\n  eval "a"' >"$scratch/script"
printf 'eval 1\nfrobnicate\neval 2\n' >"$scratch/bad-script"
printf 'MATLAB_LIMIT = 4\nif\n' >"$scratch/bad.conf"
QUOTA='set GROUP_QUOTA_chem = 16'

set --
for command in pool slots jobs groups users limits policy config events about help apply "$QUOTA" plan \
    step 'step --detail' 'decision 4' 'ad 1.0' 'eval 1' discard 'unset MATLAB_LIMIT' 'break eviction' \
    'nudge GROUP_QUOTA_bio up' 'userprio -setceil chem.bob@example.org 4' 'drain -quick old1.example.org' \
    "submit '$scratch/two jobs.sub' --as eve" apply cycle undo 'advance 1h30m' quit; do
    set -- "$@" -c "$command"
done
check 'each command prints one line of JSON' lines_are $(($# / 2)) --json "$@"
check 'each command has a text form' prints 'Ran 90 cycles' "$@"
check 'each command has a CSV form' prints '^type,value$' --csv "$@"

check 'eval takes the rest of the line verbatim' prints '^\{"type":"string","value":"it.s  #1"\}$' --json -c "eval strcat(\"it's\", \"  #1\")"
check 'eval takes words that are already split' prints '^-3$' eval -1 - 2
check 'undefined has no value' prints '^\{"type":"undefined"\}$' --json eval Nothing
check 'eval sees a job and a slot' prints '^true$' -c 'eval --job 1.0 --slot slot1@old1 RequestMemory > TARGET.Memory'
check 'set keeps quotes in its value' prints '"after":"Owner == \\"ann\\""' --json -c 'set --on old1* START = Owner == "ann"'
check 'config shows what is staged beside what is in force' prints '^GROUP_QUOTA_chem,8,16$' --csv -c "$QUOTA" -c 'config group_quota_chem --columns name,value,staged'
check 'a script may have a BOM, CRLF, comments and no last newline' lines_are 2 -f "$scratch/script"
check 'nothing runs after quit' lines_are 1 -c 'eval 1' -c quit -c 'eval 2'
check 'options may follow the command' prints '^\[\{"name":"bio"' groups --json

check '--where sees the ad and the columns' prints '^\[\{"job":"1.1"\}\]$' --json jobs --where 'RequestGPUs > 0 && status == "idle"' --columns job
check '--sort takes several keys, and attributes' prints '^\[\{"job":"5.1"\},\{"job":"5.0"\},' --json jobs --sort -RequestCpus,-proc --columns job
check '--columns takes any attribute' prints '^slot8@old1.example.org,8$' --csv slots --columns name,SlotID
check 'JSON has a row for each job' lines_are 56 --csv jobs
check 'text has a row for each batch' lines_are 7 jobs
check 'a filtered tree keeps its ancestors' lines_are 4 slots --where 'job == "1.0"'
check 'a filtered list does not' lines_are 2 --csv slots --where 'job == "1.0"'
check 'a group counts its subgroups' prints '^bio,20,24,0,4$' --csv groups --columns name,quota,in_use,own_in_use,borrowed
check 'limits say who holds and who waits' prints '^matlab,2,2,dan 2,dan 3$' --csv limits --columns name,size,in_use,holders,waiters
check 'backfill adds to the use and not to the total' prints '^cores,28,28,0,0,$' --csv pool
check 'a CSV cell is never a formula or an escape' prints "^\"'=\\?\\[31m\\?\\]0;owned\\?日本語\\?\"\$" --csv jobs --columns batch
check 'JSON escapes controls' prints '"=\\u001B\[31m.*\\u202E"' --json jobs --columns batch

check 'plan has the keys of the contract' prints '^\{"settled":true,"cycles":\[\{"started":\[\{.*"job":"4\.[0-9]+","schedd":.*"evicted":\[\{.*"reason":"priority","by":"4\.' --json -c 'cycle 2' -c "$QUOTA" -c plan
check 'plan sets its costs against no change' prints '"costs":\{"evictions":8,.*"more_started":8,' --json -c "$QUOTA" -c plan
check 'step stops at breakpoints' lines_are 3 --csv -c 'break job 4.2' -c 'step --by breakpoint --where "kind != \"evict\""'
check 'step gives each stop in detail' prints '"turn":\{.*"candidates":\[\{"place":1,.*"preemption_rank":.*"rejected":\[.*"allocation":\[' --json step --by eviction --detail
check 'nudges undo each other' prints '^MATLAB_LIMIT,100$' --csv -c 'set MATLAB_LIMIT = 100' -c 'nudge MATLAB_LIMIT up' -c 'nudge MATLAB_LIMIT down' -c 'config MATLAB_LIMIT --columns name,staged'

# warns COUNT PATTERN ARGUMENT...: it succeeds, with that many messages.
warns() {
    count=$1 pattern=$2
    shift 2
    pool "$@" 2>&1 >"$scratch/out" | tee "$scratch/err" && [ -s "$scratch/out" ] &&
        [ "$(wc -l <"$scratch/err")" = "$count" ] && [ "$(grep -cE -- "$pattern" "$scratch/err")" = "$count" ]
}
check 'a misspelt attribute in --where' warns 1 'no job here has RequestCpu; did you mean RequestCpus' jobs --where 'RequestCpu > 1 || RequestCpu < 1'
check 'and in --sort and --columns' warns 2 'did you mean (SlotID|memory)' slots --sort -SlotIDs --columns +Memry
check 'and where rows have no ad' warns 1 'no group here has qouta; did you mean quota' groups --where 'qouta > 1'
check 'an attribute that few rows have is no doubt' warns 0 . jobs --where 'RequestGPUs > 0 && QDate < CurrentTime'
check "an edit does not repeat an earlier one's note" warns 1 'restart' -c 'set --on old1* NUM_CPUS = 16' -c "$QUOTA"
check "a misspelt group's knob" warns 1 'GROUP_NAMES lacks .*did you mean GROUP_QUOTA_chem' set GROUP_QUOTA_chme = 3
check 'staged shows the text of a recipe' prints '^    # Refuse a job' -c 'recipe per-group 2' -c staged
check 'and each edit as data' prints '^drain,old1,,fast$' --csv -c 'drain -fast old1' -c staged
check '--help with a command gives its usage' lines_are 3 jobs --help
check 'the map has a CSV form' prints '^old1.example.org,8,8,[a-z]+,false$' --csv pool --machines
check 'so has the history' prints '^[0-9]+,28,28,4,4$' --csv -c 'cycle 2' -c 'pool --history'

check 'an unknown command' fails 2 'no command slost; did you mean slots' slost
check 'an unknown option' fails 2 'no option --wher .usage: jobs' jobs --wher x
check 'an unknown global option' fails 2 'did you mean --json' --jsno pool
check 'a missing argument' fails 2 'FILE is missing' stage
check 'a factor that condor_userprio refuses' fails 2 'not a number of 1 or more' userprio -setfactor a@b 0
check 'a quote that is not closed' fails 2 'not closed' -c "jobs --where 'x"
check 'a count that is not one' fails 2 'not a whole number' plan --cycles 0
check 'a duration that is not one' fails 2 'not a duration' advance soon
check 'flags that exclude each other' fails 2 'do not go together' drain -fast -cancel old1
check 'set without a value' fails 2 'expected a name, = and a value' set START
check 'two sources' fails 2 'only one of' --demo campus pool
check 'a console command in a script' fails 2 'only in the console' pause
check 'a bad expression' fails 1 'column [0-9]+' --json eval '1 +'
check 'a bad filter' fails 1 'in the filter' jobs --where '(('
check 'an unknown column' fails 1 'did you mean quota' groups --sort qouta
check 'an unknown knob' fails 1 'did you mean MATLAB_LIMIT' config MATLAB_LIMT
check 'a sweep of a misspelt knob' fails 1 'did you mean MATLAB_LIMIT' sweep MATLAB_LIMT 1..2
check 'an unknown job' fails 1 'no job 99.0' ad 99.0
check 'a bad config file' fails 1 'bad.conf:2' stage "$scratch/bad.conf"
check 'a missing script' fails 1 'absent' -f "$scratch/absent"
check 'the console without a terminal' fails 1 'needs a terminal'

stops_at_a_bad_line() {
    pool -f "$scratch/bad-script" >"$scratch/out" 2>"$scratch/err"
    [ $? = 2 ] && [ "$(cat "$scratch/out")" = 1 ] && grep -q 'bad-script:2' "$scratch/err"
}
check 'a script ends at its first failure, which names the line' stops_at_a_bad_line
full_disk() { ! pool jobs >/dev/full; }
check 'output that cannot be written is a failure' full_disk
check '--help' prints 'plan \[--cycles N\]' --help
check '--version' prints '^eyrie [0-9]' --version
finish
