#!/usr/bin/env python3
"""record.py SEED COUNT: prints random expressions over the whole language as JSON Lines, with
what HTCondor's Python bindings make of each between my.ads and target.ads.

    TZ=EST5EDT,M3.2.0,M11.1.0 tests/classad/record.py 2 20000 | xz >tests/classad/language.jsonl.xz
"""

import json
import math
import os
import random
import re
import subprocess
import sys
from pathlib import Path

os.environ["CONDOR_CONFIG"] = "ONLY_ENV"
import classad2
import htcondor2  # noqa: F401 (registers the functions that daemons have)


def words(text):
    return [word.strip() for word in text.split("¦")]


def strings(text):
    return [f'"{word}"' for word in text.split("¦")]


ATOMS = {
    "N": words("""0¦1¦2¦3¦-1¦-7¦63¦64¦100¦86461¦-90061¦1700000000¦1720000000¦4294967297¦0.0¦-0.0¦0.5
        ¦2.5¦-1.5¦1e3¦.25¦1e300¦1e-9¦9223372036854775807¦-9223372036854775808¦Count¦Cpus¦true
        ¦99999999999999999999¦real("INF")¦real("NaN")¦123456789.123456789"""),
    "E": words("0¦-90061¦1700000000¦1720000000.5¦4294967297¦true¦undefined"),
    "B": words("true¦FALSE¦undefined¦0¦2.0"),
    "S": strings(
        r"""¦a¦A¦foo¦Foo bar¦a, b,c¦ a ,,b , ¦1, 2, 3.5¦-1,-2¦1;x¦a@b@c¦12¦ 2.5x¦0x1F¦true¦8.10.1"""
        r"""¦8.9¦1.01¦1.001a¦007¦a\tb¦q\"q¦é¦it's¦'a b' c''d ''¦A=1 B='x y' A=2¦A=1;B=x y;;C="""
        r"""¦|B=1;2|A=$$¦$$(X)¦1 + Count¦Both¦a ? 1 : 2 )¦\"a\tb\" \"\101\"¦1+02:03"""
    )
    + ["Text", "Both"],
    "D": strings(",¦ ¦;,¦¦@¦."),
    "P": strings(r"^a¦o+¦(o)(x)?¦(x)?(o)¦\d+¦x*¦(¦^$¦B|c¦\b¦a b¦(?<=a).¦^miss¦cpus$"),
    "R": strings(r"¦x¦<\0>¦\1\1¦\2¦\q"),
    "O": strings("¦i¦I¦g¦f¦fg¦x¦ms"),
    "C": strings("<¦<=¦==¦!=¦>¦>=¦is¦isnt¦=?=¦IS"),
    "F": strings("%Y-%m-%d %H:%M:%S¦%a %j %w %U¦%c¦¦%z¦%s"),
    "L": words("""{}¦{1,2,3}¦{3,1.5,2}¦{true,2}¦{true}¦{1,undefined,0}¦{undefined}¦{1,error}
        ¦{"a","B c","it's",""}¦{"foo",undefined}¦{"a","b"}¦Items¦Names¦TARGET.Names¦AvailableGPUs
        ¦{GPUs_a,undefined,1}¦{Inner,[Id=1]}"""),
    "K": words("""[]¦[b=1;a=b;B=2]¦[long=1;z=Count;'a b'=2]¦Inner¦GPUs_c¦Inner.g
        ¦[Year=2020;Month=2;Day=30]¦[target=[Both=1];x=TARGET.Both]"""),
    "T": words("""absTime("2024-02-29T13:14:15+05:30")¦absTime("20240701 101112")¦absTime("2020")
        ¦absTime("1999-12-31T23:59:59Z")¦absTime("2024-01-15 08:00:00-0800")¦absTime("2024-12-01")
        ¦relTime("1+02:03:04")¦relTime("-5:06.5")¦relTime("2d 3h 4m 5s")¦relTime("7")¦relTime("")
        ¦relTime("90m")¦relTime(93784)¦relTime(-306.5)¦relTime(0)¦relTime(-3600)¦relTime(61)¦relTime("-1h")"""),
    "V": words("""Both¦MY.Both¦TARGET.Both¦target.both¦other.Cpus¦self.Count¦OnlyTheirs¦Theirs
        ¦MY.OnlyTheirs¦TARGET.OnlyMine¦Unscoped¦Swapped¦TARGET.Swapped¦Needs¦RequireGPUs¦Missing
        ¦MY.RequireGPUs¦ScopedNeed¦Items¦Inner¦Inner.b¦Inner.c¦Inner.d¦Inner.e¦Inner.f¦Inner.g.h
        ¦Inner.Count¦GPUs_a.Cpus¦GPUs_c.Capability¦GPUs_c.GlobalMemoryMb¦Id¦Capability¦'odd name'
        ¦.Count¦root.Count¦Text¦Loop¦Ping¦TARGET.TARGET.Both¦MY.MY.Count¦MY["Count"]"""),
    "W": words("a¦b¦c¦d¦x¦z¦Id¦Both¦Cpus¦Year¦Hours¦Seconds¦Type¦Offset"),
    "X": words("+¦-¦*¦/¦%¦&¦|¦^¦<<¦>>¦>>>"),
    "Y": words("<¦<=¦>¦>=¦==¦!=¦=?=¦=!=¦is¦isnt¦&&¦||¦?:"),
    "U": words("undefined¦error"),
}
FORMS = {
    "N": """N X N¦(N X N)¦N X N X N¦-N¦- N¦+A¦~N¦size(A)¦int(A)¦real(A)¦floor(A)¦ceil(N)¦ceiling(A)
        ¦round(A)¦pow(N,N)¦quantize(N,N)¦quantize(A,L)¦sum(L)¦avg(L)¦min(L)¦max(L)¦strcmp(A,A)
        ¦stricmp(S,S)¦versioncmp(S,S)¦stringListSize(S)¦stringListSize(S,D)¦stringListSum(S)
        ¦stringListAvg(S,D)¦stringListAvg(S)¦stringListMin(S)¦stringListMax(S)¦getYear(T)
        ¦getMonth(T)¦getDayOfYear(T)¦getDayOfMonth(T)¦getDayOfWeek(T)¦getDays(T)¦getHours(T)
        ¦getMinutes(T)¦getSeconds(T)¦int(T)¦real(T)¦countMatches(V,L)¦countMatches(B,L)
        ¦countMatches(V,TARGET.AvailableGPUs)¦pow(N;2)
        ¦countMatches(V,L) + size(Both)¦size(strcat(unresolved(V),TARGET.Both))""",
    "B": """A Y A¦N Y N¦(S Y S)¦T Y T¦L Y L¦B Y B Y B¦!A¦isUndefined(A)¦isError(A)¦isString(A)
        ¦isInteger(A)¦isReal(A)¦isBoolean(A)¦isList(A)¦isClassAd(A)¦isAbsTime(A)¦isRelTime(A)
        ¦bool(A)¦member(A,L)¦identicalMember(A,L)¦anyCompare(C,L,A)¦allCompare(C,L,N)¦regexp(P,S)
        ¦regexp(P,S,O)¦regexpMember(P,L)¦regexpMember(P,L,O)¦stringList_regexpMember(P,S)
        ¦stringList_regexpMember(P,S,D,O)¦stringListMember(S,S)¦stringListIMember(S,S,D)
        ¦stringListSubsetMatch(S,S)¦stringListISubsetMatch(S,S,D)¦stringListsIntersect(S,S)
        ¦stringListsIntersect(S,S,D)¦versionLT(S,S)¦versionLE(S,S)¦versionEQ(S,S)¦versionGE(A,S)
        ¦versionGT(S,S)¦versiongt(S,S)¦version_in_range(S,S,S)¦unresolved(V,P)""",
    "S": """string(A)¦string(T)¦string(L)¦string(K)¦strcat()¦strcat(A,A,A)¦join(A)¦join(L)¦join(D,L)
        ¦join(A,A,A)¦toUpper(A)¦toLower(S)¦substr(S,N)¦substr(S,N,N)¦regexps(P,S,R)
        ¦regexps(P,S,R,O)¦replace(P,S,R)¦replaceAll(P,S,R)¦replaceAll(P,S,R,O)¦interval(A)
        ¦formatTime(T)¦formatTime(E,F)¦formatTime(T,F)¦formatTime(K,F)¦unparse(V)¦unresolved(V)
        ¦listToArgs(L)¦listToArgs(L,N)¦envV1ToV2(S)¦mergeEnvironment(S,S)¦userHome(U)¦userHome(S)
        ¦userHome(N,S)¦userMap(S,A)¦userMap(S,A,S,A)""",
    "L": """{A,A}¦{N,N,N}¦split(S)¦split(S,D)¦splitUserName(S)¦splitSlotName(S)¦argsToList(S)
        ¦argsToList(S,N)¦evalInEachContext(V,L)¦evalInEachContext(A,AvailableGPUs)¦L.W""",
    "K": "[a=A;b=a]¦[x=V;Both=N]¦splitTime(T)¦splitTime(E)",
    "T": "(T X T)¦(T + T)¦(T - T)¦(T * N)¦(N * T)¦(T / N)¦-T¦absTime(A)¦absTime(N,A)¦relTime(A)",
    "V": """(A ? A : A)¦B ? A : A¦(A ? : A)¦A ?: A¦ifThenElse(A,A,A)¦L[N]¦L[1]¦K.W¦K["a"]¦eval(S)
        ¦debug(A)¦noSuchFunction(A)¦size()¦substr(A)¦V /* note */""",
}
# Each line is tried as it stands: most are near the edge of what parses.
SYNTAX = words(r"""010¦-010¦0x1F¦1.¦1.e3¦1e¦1e+¦00.5¦0e0¦-.5¦- .5¦1 -1¦1--1¦1 - -1¦1K¦a.5¦{1,}¦{,}
    ¦size("a",)¦[a=1;;b=2;]¦[;a=1].a¦[a=1 b=2]¦[a]¦(1¦1)¦1 2¦Missing ?: -1¦Missing ?: -Count
    ¦Missing ? : -Count¦1 + Missing ?: 2 * 3¦"a" "b"¦"a¦"C:\"¦"a\\"¦"a\\" + 1¦"\""¦'Count'¦''
    ¦1 // note¦1 /* note¦a = 1¦1 =? 1¦1 =! 1¦!!1¦~~1¦is¦MY.true¦'parent'¦'a.b'¦$x¦#¦1 & & 1
    ¦absTime("x")¦absTime("2020-01-01 00:00:00.5")¦relTime("1x")¦true ? 1 : 2 )¦true ? 1""")
# What HTCondor prints for a duration or a year past 32 bits, partly from uninitialized memory.
OVERFLOWED_TIME = r"24855\+|2192\d{5}"


def make(kind, depth):
    if kind == "A" or (kind in "NBSLKTDPO" and random.random() < 0.06):
        kind = random.choice("NNBSSLKTVVU")
    if kind not in FORMS or not depth:
        return random.choice(ATOMS[kind])
    form = random.choice(words(FORMS[kind]))
    return re.sub(
        r"\b[A-Z]\b",
        lambda m: make(m[0], random.randrange(depth) if depth else 0),
        form,
    )


def read_ad(name, *more):
    """The old syntax has no quoted names, so the bindings are given that one apart."""
    lines = Path(__file__).with_name(name).read_text().splitlines()
    text = "".join(f"{line}\n" for line in [*lines, *more] if line != "'odd name' = 4")
    ad = classad2.parseNext(text, classad2.ParserType.Old)
    if name == "my.ads":
        ad["odd name"] = 4
    return ad


def parses(source):
    """The bindings ignore what follows an expression; the tools do not."""
    tool = Path(sys.executable).with_name("condor_status")
    ads = Path(__file__).with_name("target.ads")
    command = [tool, "-ads", ads, "-af", f" {source}"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def describe(source):
    if source in SYNTAX and not parses(source):
        return {}
    try:
        alone = classad2.parseNext(f"x = {source}\n", classad2.ParserType.Old)
    except classad2.ClassAdException:
        return {}
    if not alone:
        return {}
    case = {"unparsed": alone.printOld().removeprefix("x = ").removesuffix("\n")}
    my = read_ad("my.ads", f"Recorded = {source}")
    try:
        value = classad2.ExprTree("Recorded").eval(my, read_ad("target.ads"))
        is_time = classad2.ExprTree("isRelTime(Recorded)").eval(my, read_ad("target.ads"))
    except classad2.ClassAdException:
        value, is_time = classad2.Value.Error, False
    names = {bool: "boolean", int: "integer", float: "real", str: "string"}
    if isinstance(value, classad2.Value):
        return case | {"type": value.name.lower()}
    if is_time or type(value) not in names:
        return case
    if isinstance(value, float) and not math.isfinite(value):
        return case
    if re.search(OVERFLOWED_TIME, str(value)):
        return case
    return case | {"type": names[type(value)], "value": value}


def record(source):
    """In a child, since some expressions crash HTCondor."""
    if not os.fork():
        try:
            print(json.dumps({"expr": source} | describe(source)), flush=True)
        finally:
            os._exit(0)
    os.wait()


def main():
    random.seed(int(sys.argv[1]))
    sources = dict.fromkeys(SYNTAX + [atom for kind in "SLKTV" for atom in ATOMS[kind]])
    while len(sources) < int(sys.argv[2]):
        kind = random.choice("NNBBBSSSVVLKT")
        source = make(kind, random.choice([1, 1, 2, 3]))
        sources[f"string({source})" if kind in "LKT" else source] = None
    for source in sources:
        record(source)


main()
