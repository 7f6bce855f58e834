#!/bin/sh
# The recipe command: bad words, and how recipes fit what a pool already has.
. tests/support/tap.sh

out=$scratch/out
newline='
'

# refuses STATUS MESSAGE DEMO WORD...
refuses() {
    status=$1 message=$2 demo=$3
    shift 3
    "$EYRIE" --demo "$demo" recipe "$@" >"$out" 2>"$scratch/err"
    [ $? = "$status" ] && [ ! -s "$out" ] && grep -F -- "$message" "$scratch/err"
}

# prints TEXT DEMO COMMAND...; `lacks` is the same, and wants no such text.
run() {
    demo=$1
    shift
    printf '%s\n' "$@" | "$EYRIE" --demo "$demo" -f - >"$out"
}
prints() { text=$1 && shift && run "$@" && tr '\n' ' ' <"$out" | grep -qF -- "$text"; }
lacks() { text=$1 && shift && run "$@" && ! grep -F -- "$text" "$out"; }

check "lists the recipes" prints "recipe short-long" condo recipe
check "a new group with running jobs needs a restart" prints "condor_restart -negotiator" pipelines "recipe protect X=20,Y=14 Z"
check "a group that exists needs none" lacks "condor_restart" short-long "recipe short-long 75%"
check "an unknown recipe" refuses 2 "there is no recipe soup" condo soup
check "a missing word" refuses 2 "MACHINES is missing (usage: recipe condo" condo condo data
check "another recipe's option" refuses 2 "no option --env" condo per-group 1 --env A
check "a count of none" refuses 2 "0 is not a whole number" condo per-group 0
check "a count past the limit" refuses 1 "from 1 to 256" condo per-group 257
check "an unknown machine" refuses 1 "gpu9 is no machine" condo condo data gpu1,gpu9
check "a daemon for a machine" refuses 1 "schedd is no machine" condo condo data schedd
check "a share with no %" refuses 1 "such as 75%" short-long short-long 0.75
check "a share of no core" refuses 1 "less than one core" short-long short-long 1%
check "quotas past the pool" refuses 1 "come to 41, and the pool has 40" pipelines protect X=30,Y=11 Z
check "a group on both sides" refuses 1 "both protected and evicted" pipelines protect X=3 x
check "a name twice" refuses 1 "a is given twice" profiles profiles A=1,a=2
check "a name with no number" refuses 1 "B is not NAME=N" profiles profiles A=1,B

for word in "'a${newline}use POLICY:Desktop'" 'a$(B)' "'a\"b'" "'a\\'" "'a b'" 'a#' 'a@end' 'aé'; do
    name=$(printf %s "$word" | tr '\n#' '~~')
    check "$name as a team" refuses 1 "cannot be a team" condo condo "$word" gpu1
    check "$name as a member" refuses 1 "cannot be a user" condo condo a gpu1 --members "b,$word"
    check "$name as a profile" refuses 1 "cannot be a profile" profiles profiles "$word=1"
    check "$name as an attribute" refuses 1 "cannot be an attr" profiles profiles A=1 --attribute "$word"
    check "$name as a variable" refuses 1 "cannot be a variable" profiles profiles A=1 --env "$word"
    check "$name as a victim" refuses 1 "cannot be a top-level" pipelines protect X=1 "$word"
    check "$name as a mark" refuses 1 "cannot be a short" short-long short-long 75% --short "$word"
done

check "a second run sets the new limit" prints "PER_GROUP_MOST = 3" per-group \
    "recipe per-group 2" "recipe per-group 3"
check "a second run leaves START as it is" test "$(grep -c '^START =' "$out")" = 2
check "a slot type's own START is restricted too" \
    prints 'SLOT_TYPE_2_START = ($(SLOT_TYPE_2_START)) && $(PER_GROUP_START)' campus \
    "recipe per-group 4 --on cryo*"
check "--on leaves other machines alone" lacks "PER_GROUP_STATIC" per-group "recipe per-group 2 --on part*"
check "protect keeps the rule among other groups" prints '&& ($(PREEMPTION_REQUIREMENTS))' campus \
    "recipe protect chemistry=700 teaching"
check "protect builds on an empty rule" prints 'guard protect' pipelines \
    "set PREEMPTION_REQUIREMENTS =" "recipe protect X=20 Z"
check "protect will not let RANK join slots" prints "ALLOW_PSLOT_PREEMPTION = false" condo \
    "set ALLOW_PSLOT_PREEMPTION = true" "recipe protect data=16 bioinfo"
check "short-long keeps a tree of groups" lacks "GROUP_" campus "recipe short-long 75%"
check "--backfill where RANK would do" prints "SLOT_TYPE_2_BACKFILL = true" pipelines \
    "recipe condo X node1 --backfill"
check "discard drops the files" prints "Nothing is staged" condo "recipe condo data gpu2" discard plan
finish
