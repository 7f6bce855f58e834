#!/bin/sh
# Past each limit of docs/limits.md, the optimized program refuses in 1 GB and a few CPU seconds.
. tests/support/tap.sh
program=${EYRIE_OPTIMIZED:-$PWD/build/eyrie}
cd "$scratch" || exit

# ends STATUS PATTERN ARGUMENT...
ends() {
    status=$1 pattern=$2
    shift 2
    (ulimit -v 1000000 && ulimit -t 20 && exec "$program" "$@") >out 2>&1
    got=$?
    echo "status $got" && cut -c1-300 out | head -5
    [ "$got" = "$status" ] && tr '\n' ' ' <out | grep -Eq -- "$pattern"
}

# repeat COUNT TEXT
repeat() { yes -- "$2" | head -n "$1" | tr -d '\n'; }
# A macro BIG of 512 KiB.
big() { echo 'BIG = 12345678' && yes 'BIG = $(BIG)$(BIG)' | head -n 16; }
# ladder FIRST STEPS: attributes that each add the one before to itself.
ladder() { echo "a0 = $1" && seq "$2" | awk '{ print "a" $1 " = a" $1 - 1 " + a" $1 - 1 }'; }

# Each of these takes a pattern, and uses the file `input`.
ads() { mkdir -p pool && mv input pool/slots.ads && ends 1 "$1" --snapshot pool slots; }
config() { mv input a.conf && ends 1 "$1" --config a.conf config; }
machine() { mkdir -p site/startd && mv input site/startd/a.conf && ends 1 "$1" --scenario site slots; }
submit() { ends 1 "$1" --demo short-long submit input; }
guards() { ends 1 "$1" --demo short-long guard --load input; }
# refuses KIND NAME PATTERN
refuses() { check "$1: $2" "$1" "$3"; }

{ printf 'A = "' && repeat 500000 0123456789; } >input
refuses ads 'a long attribute' 'slots.ads:1: an attribute is longer than 4 MiB'
line="A = \"$(repeat 10000 0123456789)\""
yes "$line" | head -n 700 >input
refuses ads 'a large ad' 'an ad is larger than 64 MiB'
seq -f 'A%.0f = 1' 100001 >input
refuses ads 'many names' 'more than 100000 different attribute names'
for opener in '(' '{' '[a=' 'f(' '!' 'a?b:'; do
    { printf 'A = ' && repeat 100000 "$opener"; } >input
    refuses ads "nesting of $opener" 'nests more than 1000 deep'
done
{ printf '[{"A": ' && repeat 100000 '[' && repeat 100000 ']' && echo '}]'; } >input
refuses ads 'nesting in JSON' 'maximum parsing depth'

check 'config: an endless file' ends 1 'larger than the limit of 64 MiB' --config /dev/zero config
{ big && echo 'BIG = $(BIG)$(BIG)$(BIG)'; } >input
refuses config 'a long value' 'a.conf:18: the value is longer than the limit of 1 MiB'
{ big && yes 'BIG = $(BIG)' | head -n 200; } >input
refuses config 'large macros' 'the macros take more than the limit of 64 MiB'
{ big && yes 'warning : $SUBSTR(BIG,0,1)' | head -n 100000; } >input
refuses config 'many expansions' "the file's macros take too many steps"
{ big && seq -f 'A%.0f = $(BIG)' 5000; } >input
refuses config 'many large values to show' 'more than the limit of 64 MiB, or too many steps'
{ big && seq -f 'A%.0f = $SUBSTR(BIG,0,1)' 100000; } >input
refuses config 'many costly values to show' 'more than the limit of 64 MiB, or too many steps'
{ printf 'if ' && repeat 200000 '$(a:'; } >input
refuses config 'references that never close' 'takes too many steps'
{ echo "E = [$(ladder 1 17 | tr '\n' ';')].a17" && echo "if $(repeat 10000 '$INT(E)')"; } >input
refuses config 'costly functions' 'a.conf:2: .*is not an integer'
printf 'A = $(B)\nB = $(A)\nif $(A)\n' >input
refuses config 'a cycle of macros' 'refers back to itself'
echo 'include : a.conf' >input
refuses config 'a cycle of includes' 'nest more than 20 deep'
: >empty.conf
yes 'include : empty.conf' | head -n 10001 >input
refuses config 'many includes' 'more than 10000 files and templates'
yes "#$line" | head -n 10 >large.conf
yes 'include : large.conf' | head -n 10000 >input
refuses config 'large includes' 'what is included comes to more than 64 MiB'
echo "use ROLE : $(repeat 100000 Submit,)" >input
refuses config 'a long list of templates' 'longer than 64 KiB'
yes 'if true' | head -n 64 >input
refuses config 'nested conditions' "'if' nests more than 63 deep"
echo "LOCAL_CONFIG_FILE = $(seq -s, -f 'f%.0f' 100000)" >input
refuses config 'many local files' 'LOCAL_CONFIG_FILE: it names more than 1000 files'

printf 'NUM_CPUS = 10001\nMEMORY = 100000\nNUM_SLOTS = 10001\n' >input
refuses machine 'many slots' 'at most 10000 slots'
echo "MACHINE_RESOURCE_Fans = $(seq -s, -f 'f%.0f' 4097)" >input
refuses machine 'many devices' 'more than 4096 devices'
seq -f 'MACHINE_RESOURCE_R%.0f = 1' 50000 >input
refuses machine 'many resources' 'at most 100 custom resources'
echo "STARTD_ATTRS = $(seq -s, -f 'A%.0f' 100000)" >input
refuses machine 'many attributes' 'at most 2000 listed attributes'
printf 'NUM_CPUS = 600\nNUM_SLOTS = 600\nSTARTD_SLOT_ATTRS = State, Activity, Cpus\n' >input
refuses machine 'many shared attributes' 'STARTD_SLOT_ATTRS: the slots would share more than'
mkdir -p site && seq -f 'A%.0f = 1' 100000 >site/a.inventory
echo 'MACHINE_RESOURCE_INVENTORY_GPUs = /bin/cat a.inventory' >input
refuses machine 'a long inventory' 'more than 10000 lines'
echo 'SCENARIO_MACHINES = 100001' >input
refuses machine 'many copies' 'SCENARIO_MACHINES.*100000'

printf 'executable = a\nmax_idle = 1\nqueue 1000001\n' >input
refuses submit 'many jobs' 'more jobs than the limit of 1000000'
yes '' | head -n 20000000 >items
printf 'executable = a\nqueue from items\n' >input
refuses submit 'many items' 'more items than the limit of 1000000'
echo "queue $(seq -s, -f 'v%.0f' 1001) in a" >input
refuses submit 'many variables' 'more variables than the limit of 1000'
seq -f 'a%.0f = 1' 2001 >input
refuses submit 'many names' 'more names than the limit of 2000'
{ printf '+A = ' && repeat 200000 0123456789; } >input
refuses submit 'a long value' 'longer than the limit of 1 MiB'
{ big && yes 'BIG = $(BIG)' | head -n 200; } >input
refuses submit 'large macros' 'the macros take more than the limit of 64 MiB'
printf 'executable = a\n+A = $(Process)%s\nqueue 20000\n' "$(repeat 20000 '+a')" >input
refuses submit 'large jobs' 'the jobs take more than the limit of 512 MiB'
{ printf 'JOB_TRANSFORM_NAMES = t\nJOB_TRANSFORM_t @=end\n' && seq -f 'COPY /(.+)/ c%.0f_\1' 40 && echo @end; } >schedd.conf
printf 'executable = a\nqueue\n' >input
check 'the schedd refuses a job whose attributes multiply' ends 0 'more than 5000 attributes' \
    --demo short-long -c 'stage schedd.conf --on schedd' -c 'submit input'

seq -f 'lost-hours <= %.0f' 1001 >input
refuses guards 'many guards' '1000'
check 'a long sweep' ends 2 200 --demo short-long sweep NEGOTIATOR_INTERVAL 1..1000000000 --step 1
check 'a long advance' ends 2 'the most is 366 days' --demo short-long advance 367d
check 'many seeds' ends 2 'the most is 100 seeds' --demo short-long forecast --seeds 101
repeat 2000000 0123456789 >script
check 'a long command' ends 2 'script:1: there is no command' --demo short-long -f script

# costly NAME REQUIREMENTS STEPS: Five such jobs, and an honest one behind them, on 2,000 slots.
costly() {
    for cluster in $(seq 5) 21; do
        printf '%s\n' "ClusterId = $cluster" 'ProcId = 0' 'JobStatus = 1' 'User = "ann@example.org"'
        [ "$cluster" = 21 ] && echo 'Requirements = regexp("7$", TARGET.Name)' && break
        echo "Requirements = $2 && a0 < -$cluster" && ladder "size(TARGET.Name) + $cluster" "$3" && echo
    done >pool/jobs.ads
    check "$1 costs its job an error" ends 0 'more work than eyrie allows' --snapshot pool plan
    check '... and the job behind it nothing' ends 0 'starts in cycle 1' --snapshot pool why 21.0
    check '... and why says so' ends 0 'too costly' --snapshot pool why 3.0
}
seq -f 'Name = "slot1@node%.0f"|State = "Unclaimed"|Cpus = 1|Memory = 1|Disk = 1|Requirements = true|' 2000 |
    tr '|' '\n' >pool/slots.ads
costly 'work past the limit' 'a40 > 0' 40
costly 'work just under the limit' 'a17 > 0' 17
costly 'work spread over many clauses' "$(seq -s ' && ' -f 'a9 > -%.0f' 200)" 9
finish
