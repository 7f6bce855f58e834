#!/bin/sh
# Files as people save them give the clean file's result, or say how HTCondor would differ.
. tests/support/tap.sh
cases=${EYRIE_CASES:-$PWD/build/cases}

# Each form rewrites the files that it is given.
crlf() { sed -i 's/$/\r/' "$@"; }
bom() { sed -i '1s/^/\xef\xbb\xbf/' "$@"; }
tabs() { sed -i 's/ = /\t=\t/' "$@"; }
padded() { sed -i 's/^./  &/; s/.$/& \t/' "$@"; }
unended() { sed -i -z 's/\n*$//' "$@"; }
commented() { sed -i '1s/^/\n# Zoë, 研究室, caf\xe9\n\n/' "$@"; }
capitals() { sed -i -E 's/^[A-Za-z_+][A-Za-z_0-9]* =/\U&/; s/^(queue|use) /\U&/' "$@"; }
banners() { sed -i -e '1s/^/\n\n-- Schedd: ap.example.org : <127.0.0.1:9618?... @ 01\/05\/26 09:00:00\n/' -e '$a Total for query: 1 jobs; 1 idle' "$@"; }
utf16() { for file; do iconv -t UTF-16 "$file" >"$scratch/wide" && mv "$scratch/wide" "$file"; done; }

# copy FOLDER FORM PATTERN: $pool becomes a copy of FOLDER, with the matching files in that form.
copy() {
    pool="$scratch/a pool, Zoë's"
    rm -rf "$pool" && cp -r "$1" "$pool" || return
    find "$pool" -type f -name "$3" >"$scratch/files"
    [ -s "$scratch/files" ] && while read -r file; do "$2" "$file"; done <"$scratch/files"
}

# The tables, and each cycle's starts and evictions.
result() { "$EYRIE" "$1" "$2" --csv -c slots -c jobs -c users -c 'cycle 3' -c 'guards --columns name,state'; }
# same SOURCE FOLDER FORM PATTERN
same() { copy "$2" "$3" "$4" && result "$1" "$pool" >"$scratch/got" && diff "$scratch/clean" "$scratch/got"; }
# says PATTERN ARGUMENT...
says() {
    pattern=$1
    shift
    "$EYRIE" "$@" 2>&1 | tr -s ' \n' ' ' | grep -E -- "$pattern"
}

site=$scratch/site
cp -r examples/condo "$site"
printf 'keep: never-evict Owner == "ann"\nlost-hours <= 5\n' >"$site/eyrie.guards"
result --scenario "$site" >"$scratch/clean"
for form in crlf tabs padded unended commented capitals; do
    check "a scenario's files, $form" same --scenario "$site" $form '*'
done
for pattern in '*.conf' '*.sub' '*.guards' commands; do
    check "$pattern with a byte order mark" same --scenario "$site" bom "$pattern"
done
for pattern in '*.conf' '*.sub' '*.map' '*.guards'; do
    copy "$site" utf16 "$pattern"
    check "$pattern in UTF-16" says 'if it is UTF-16 text, save it as UTF-8' --scenario "$pool" slots
done

copy "$site" bom '*'
check 'HTCondor refuses a marked config' says 'schedd.conf:1: HTCondor refuses .* byte order mark' --scenario "$pool" plan
check '... staged too' says 'HTCondor refuses .* byte order mark' --demo condo -c "stage \"$pool/try/static.conf\"" -c plan
check '... which exports without it' says Wrote --demo condo -c "stage \"$pool/try/static.conf\"" -c "export $scratch/out"
check '... and a marked submit file' says 'small.sub:1: HTCondor refuses' --demo condo submit "$pool/try/small.sub" --as ann
check "a mark hides a map's first line" says 'groups.map:1.* byte order mark hides' --scenario "$pool" lint
check '... from eyrie too' says '^"guests"' --scenario "$pool" eval --job 1.0 AcctGroup
copy "$site" crlf '*.map'
check "a map's CRs are HTCondor's to keep" says 'groups.map:1.* HTCondor keeps the CR' --scenario "$pool" lint
printf 'executable = a\nqueue from items\n' >"$scratch/a.sub" && echo 1 >"$scratch/items" && bom "$scratch/items"
check 'a mark is part of an item' says 'part of the first item' --demo condo submit "$scratch/a.sub"
printf 'if true\n  A = 1\n  endif' >"$scratch/a.conf"
check 'an indented last line needs its newline' says 'a.conf:3: HTCondor refuses an indented last line' \
    --demo condo -c "stage $scratch/a.conf" -c plan
for line in 'NEGOTIATOR_INTERVAL =\302\24060' 'START\302\240= true' 'START = 1 <\302\2402' 'START = Owner == “ann”'; do
    printf "$line\n" >"$scratch/a.conf"
    check "pasted text: $line" says 'a.conf:1: .*(no-break space|curly quote)' --demo condo stage "$scratch/a.conf"
done

snapshot=$cases/condo-backfill/snapshot
result --snapshot "$snapshot" >"$scratch/clean"
for form in crlf bom tabs padded unended commented capitals banners; do
    check "ads, $form" same --snapshot "$snapshot" $form '*.ads'
done
for form in crlf bom unended; do
    check "config summaries, $form" same --snapshot "$snapshot" $form '*.conf'
done
copy "$snapshot" utf16 '*.ads'
check 'ads in UTF-16' says 'slots.ads:1: this is UTF-16' --snapshot "$pool" slots
empty() { printf '\n\n-- Schedd: ap.example.org : <127.0.0.1:9618>\nAll queues are empty\n' >"$1"; }
copy "$snapshot" empty jobs.ads
check 'an empty queue' says '"settled": ?true' --snapshot "$pool" --json plan

# What HTCondor 10 does not advertise yet.
version_10() {
    sed -i -E '/^(DSlotId|ChildDSlotId|ParentSlotId|RemoteScheddName|DetectedDisk|Floor|ProjectName) /d
               s/(CondorVersion: )25\.7\.2/\110.1.0/' "$@"
}
check 'ads of HTCondor 10' same --snapshot "$snapshot" version_10 '*.ads'
check '... are named in the plan' says 'runs HTCondor 10, whose defaults' --snapshot "$pool" plan
copy "$snapshot" version_10 '*.conf'
check '... as is its config' says 'runs HTCondor 10, whose defaults' --snapshot "$pool" plan
finish
