#!/bin/sh
# The why and lint commands, as a script sees them.
. tests/support/tap.sh

# gives STATUS PATTERN ARGUMENT...
gives() {
    wanted=$1 pattern=$2
    shift 2
    "$EYRIE" "$@" >"$scratch/out" 2>&1
    status=$?
    cat "$scratch/out"
    [ "$status" = "$wanted" ] && tr '\n' ' ' <"$scratch/out" | grep -Eq -- "$pattern"
}

# cures DEMO RULE ARGUMENT...
cures() {
    demo=$1 rule=$2
    shift 2
    gives 0 "$rule" --demo "$demo" --json lint &&
        gives 0 'Lint finds nothing' --demo "$demo" "$@" -c lint
}

check "recipe condo cures its demo" cures condo rank-copied -c 'recipe condo data gpu2'
check "recipe per-group cures its demo" cures per-group uncounted-slots \
    -c 'unset START' -c 'recipe per-group 2'
check "recipe profiles cures its demo" cures profiles pool-wide-limit \
    -c 'recipe profiles Simulation=1,Rendering=2'
check "recipe protect cures its demo" cures pipelines rank-graded -c 'recipe protect X=20,Y=14 Z'
check "recipe short-long cures its demo" cures short-long scaled-quotas -c 'recipe short-long 75%'

printf '\r\nSTART = Owner ==\r\n' >"$scratch/site.conf"
check "an error gives status 3, with its place" gives 3 'site.conf:2: error: START.*Fix: ' \
    --config "$scratch/site.conf" lint
check "and the same as JSON" gives 3 '^\[\{"severity": ?"error", ?"rule": ?"bad-value".*"line": ?2' \
    --config "$scratch/site.conf" --json lint
check "a plan shows a finding, and keeps its status" gives 0 'Lint error: The schedd does not read RANK' \
    --demo short-long -c 'set --on schedd RANK = 1' -c plan
check "a plan's JSON has the findings" gives 0 '"lint": ?\[.*"staged": ?true' \
    --demo short-long --json -c 'set GROUP_QUOTA_nobody = 1' -c plan

check "a map file that is staged as config is named as one" gives 1 'groups.map is a map file; stage it with --map' \
    --demo condo stage builtin:examples/condo/try/groups.map
check "limits counts the jobs that a consumption policy charges" gives 0 'SimulationJobs,machines,1,11 ' \
    --demo profiles --csv -c 'recipe profiles Simulation=1,Rendering=2' -c apply -c cycle \
    -c 'limits --columns name,scope,running,idle'

printf 'executable = x\nrequirements = HasNothing\nqueue\n' >"$scratch/job.sub"
"$EYRIE" --demo short-long -c "submit $scratch/job.sub" -c 'recipe short-long 75%' -c 'why 2.0' >"$scratch/why"
check "a remedy's command is on one line" grep -Eq "^    condor_qedit 2.0 .{100,}'\$" "$scratch/why"

check "ad shows an imagined job" gives 0 'AcctGroup +"?group_long' \
    --demo short-long -c "submit $scratch/job.sub" -c 'ad 2.0 --search AcctGroup'
check "recipe profiles warns of the time before the restart" gives 0 'starts no job at all' \
    --demo profiles recipe profiles Simulation=1
check "and of limits that still bind" gives 0 'also name concurrency limits' \
    --demo profiles recipe profiles Simulation=1
check "recipe condo warns where START cannot protect the team" gives 0 'Note: ALLOW_PSLOT_PREEMPTION takes' \
    --demo condo -c 'set ALLOW_PSLOT_PREEMPTION = true' -c 'recipe condo bioinfo gpu1'
owner='set --on gpu2 RANK = (AcctGroup =?= "data") * 2000'
small='submit builtin:examples/condo/try/small.sub --as dev'
check "a plan says that retirement only puts evictions off" gives 0 'Evicts no job.*retirement time left' \
    --demo condo -c "$owner" -c "$small" -c 'set MAXJOBRETIREMENTTIME = 86400' -c plan
"$EYRIE" --demo condo -c "$owner" -c "$small" -c plan >"$scratch/plan"
check "and is silent with no retirement" awk '/^Evicts 2/ {seen = 1} /retirement/ {said = 1} END {exit said || !seen}' \
    "$scratch/plan"

mkdir -p "$scratch/many/startd" "$scratch/many/waiting"
printf 'NUM_CPUS = 4\nMEMORY = 8000\n' >"$scratch/many/startd/node.example.org.conf"
printf 'executable = x\nmax_idle = 1\nqueue 50\n' >"$scratch/many/waiting/01-ann.sub"
check "why of a job that max_idle lets in during the plan" gives 0 'Job 1.1 starts in cycle' \
    --scenario "$scratch/many" -c 'why 1.1'
check "and of one that it does not" gives 0 'Job 1.49 is not in the queue yet: .* max_idle of 1' \
    --scenario "$scratch/many" -c 'why 1.49'
check "and of one past the cluster's end" gives 1 'there is no job 1.50' \
    --scenario "$scratch/many" -c 'why 1.50'

pool='--scenario tests/screens/pool'
# shellcheck disable=SC2086
{
    check "why names what binds, and a remedy" gives 0 'limit matlab is reached.*binds:.*set matlab_LIMIT' \
        $pool why 2.4
    check "why as JSON" gives 0 '"verdict": ?"too-big".*"commands": ?\["condor_qedit 5.0.*"binds": ?true' \
        $pool --json why 5.0
    check "why follows what is staged" gives 0 'Job 2.4 waits: every slot' \
        $pool -c 'set matlab_LIMIT = 9' -c 'why 2.4'
    check "why of a group" gives 0 'Group chem ' $pool why chem
    check "why of nothing" gives 1 'there is no job 99.0' $pool why 99.0
}
finish
