#!/bin/sh
# Input that must be refused with its cause, or previewed with a warning.
. tests/support/tap.sh

# says STATUS PATTERN ARGUMENT...
says() {
    status=$1 pattern=$2
    shift 2
    "$EYRIE" --snapshot "$pool" "$@" >"$scratch/out" 2>&1
    [ $? = "$status" ] && tr '\n' ' ' <"$scratch/out" | grep -E -- "$pattern"
}

# Starts a snapshot of two idle slots and no jobs.
new_pool() {
    pool=$scratch/$1
    mkdir "$pool"
    for slot in 1 2; do
        printf '%s\n' 'MyType = "Machine"' "Name = \"slot$slot@node\"" 'Machine = "node"' "SlotID = $slot" \
            'State = "Unclaimed"' 'Activity = "Idle"' 'Cpus = 1' 'Memory = 1024' 'Disk = 1024' \
            'Start = true' 'Requirements = START' 'MyCurrentTime = 1700000000' ''
    done >"$pool/slots.ads"
}

# add_job CLUSTER STATUS REQUIREMENTS
add_job() {
    printf '%s\n' "ClusterId = $1" 'ProcId = 0' "JobStatus = $2" 'JobUniverse = 5' 'Owner = "ann"' \
        'AccountingGroup = "a.ann"' 'User = "ann@example.org"' 'RequestCpus = 1' "Requirements = $3" '' \
        >>"$pool/jobs.ads"
}

new_pool line-ends
add_job 1 1 true
printf '# a comment\rSTART = false\r' >"$scratch/cr"
for command in stage 'stage --map' submit 'guard --load'; do
    check "$command names bare CR line ends" says 1 'cr: its lines end in a bare CR' -c "$command $scratch/cr"
done
check 'so does a script' says 1 'cr: its lines end in a bare CR' -f "$scratch/cr"
printf 'START = false\r\r\nRANK = 1\r' >"$scratch/crlf"
check 'CRs before a newline or the end are white space' says 0 'Staged 2 changes' stage "$scratch/crlf"
check 'a bare user name is shown its whole form' says 1 'as in a.ann@example.org' userprio -setfactor ann 5
echo "GROUP_NAMES = $(seq -s, -f g%g 5001)" >"$scratch/groups"
check 'too many groups' says 1 'groups:1: GROUP_NAMES: more than the limit of 5000' stage "$scratch/groups"
printf '# a comment\rClusterId = 1\r' >"$pool/jobs.ads"
check 'ads with bare CR line ends' says 1 'jobs.ads:1: its lines end in a bare CR' jobs

new_pool costly
for cluster in 1 2 3 4 5 6; do
    add_job $cluster 1 "regexp(\"(a+)+\$\", strcat(\"$(printf 'a%.0s' $(seq 50))b$cluster\", TARGET.Name, TARGET.Cpus))"
done
add_job 7 1 'regexp("^slot2", TARGET.Name)'
check 'a plan owns up to the work limit' says 0 'more work than eyrie allows, first in matching job 1\.0' plan
check 'so does a forecast' says 0 'more work than eyrie allows' forecast --seeds 1 2m
check 'why does not blame the slots for it' says 0 'waits: its Requirements are too costly' why 6.0
check 'an honest job behind costly ones starts' says 0 'starts in cycle 1 on slot2@node' why 7.0

new_pool missing-slots
add_job 1 2 true
check 'a running job with no slot is an assumption' says 0 'slots were not read \(1\)' plan
: >"$pool/slots.ads"
check 'so is a pool with no slots' says 0 'No slot ad was read' plan
finish
