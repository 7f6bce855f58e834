"""seeds.py BUILD TARGET FOLDER: writes FOLDER/seeds and FOLDER/words from the project's own files."""

import json
import lzma
import re
import sys
from pathlib import Path

BUILD, TARGET, FOLDER = Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])
DIVIDER = "\n%%\n"


def texts(*patterns, root=Path()):
    paths = sorted(path for pattern in patterns for path in root.glob(pattern) if path.is_file())
    return [path.read_text(errors="replace") for path in paths]


def expressions():
    with lzma.open("tests/classad/language.jsonl.xz", "rt") as cases:
        return [json.loads(case)["expr"] for case in cases][::5]


def configs():
    cases = "".join(texts("tests/config/data/*.txt"))
    inventory = texts("tests/config/data/gpus.inventory")[0]
    for case in re.split(r"(?m)^==.*\n", re.sub(r"(?m)^->.*\n", "", cases)):
        yield case.replace("gpus.inventory", "other") + DIVIDER + inventory
    yield from texts("examples/**/*.conf", "tests/config/data/host/**/*")


def submits():
    for case in texts("tests/submit/recorded.txt")[0].split("\n=== ")[1:]:
        pieces = re.split(r"(?m)^--- (.*)\n", case)
        parts = dict(zip(pieces[1::2], pieces[2::2], strict=True))
        name = next((key[5:] for key in parts if key.startswith("file ")), "other")
        files = ["executable = job.sh\n" + parts["submit"], parts.get("config", "")]
        yield DIVIDER.join([*files, parts.get("file " + name, "")]).replace(name, "other")
    yield from texts("examples/**/*.sub")


def lines():
    pages = "\n".join(texts("docs/**/*.md", "tests/tui/*.sh", "tests/recipes/*.sh"))
    quoted = re.findall(r"-c '([^'\n]+)'", pages) + re.findall(r"`([a-z]+ [^`\n]+)`", pages)
    found = {*quoted, *re.findall(r"(?m)^ {4}:?([a-z]+ .*)", pages)}
    return sorted(found | {line.removeprefix("guard ") for line in found})


def commands():
    yield from (line + "\nplan" for line in lines())
    yield from (f"stage other\nlint\nplan{DIVIDER}{text}" for text in texts("examples/*/*/*.conf"))
    yield from (f"submit other\nwhy 2.0{DIVIDER}{text}" for text in texts("examples/*/try/*.sub"))


def snapshots():
    """Small ones: a few ads of each kind, with the attributes that the model reads."""
    known = set(re.findall(r"X\((\w+)\)", texts("core/base/known_names.h")[0]))
    manifest = texts("tests/source/data/capture-1/capture.json")
    for folder in sorted(BUILD.glob("cases/*/snapshot"))[::3]:
        parts = []
        for name in ("slots.ads", "jobs.ads", "accounting.ads"):
            ads = "".join(texts(name, root=folder)).split("\n\n")
            kept = "\n\n".join(ads[:2] + ads[2:][-1:] + ads[2:][-2:-1]).split("\n")
            parts.append("\n".join(s for s in kept if not s or s.split(" ")[0] in known))
        config = "".join(texts("*/negotiator.conf", root=folder.parent))
        yield DIVIDER.join([*parts, config, *manifest])


def files(*patterns):
    return lambda: texts(*patterns)


ADS = "core/classad/*reader*.c core/classad/lexer.c core/classad/parser.c"
COMMANDS = "tui/command*.c core/plan/guard.c core/plan/recipe*.c"
# Each target's seeds, and the sources whose short strings make its dictionary.
TARGETS = {
    "expression": (expressions, "core/classad/*.c"),
    "long": (files("tests/classad/*.ads", "tests/classad/*.long"), ADS),
    "bracketed": (files("tests/classad/*.new"), ADS),
    "json": (files("tests/classad/*.json", "tests/classad/*.jsonl"), ADS),
    "config": (configs, "core/config/*.c"),
    "map": (files("examples/**/*.map"), "core/config/user_map.c tests/config/user_map_test.c"),
    "submit": (submits, "core/submit/*.c"),
    "line": (lines, COMMANDS),
    "commands": (commands, COMMANDS),
    "stored": (
        files("tests/source/data/journal-1/*", "tests/source/data/*.json"),
        "core/source/journal.c core/source/saved_plan.c",
    ),
    "snapshot": (snapshots, "core/pool/*.c core/source/capture.c"),
}

seeds, sources = TARGETS[TARGET]
(FOLDER / "seeds").mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(seeds()):
    (FOLDER / "seeds" / str(number)).write_text(seed)
words = set(re.findall(r'[({ ]"([^"\\%\n]{2,40})"', "\n".join(texts(*sources.split()))))
words |= {r"\x0a%%\x0a", r"\xef\xbb\xbf", "2147483647", "9223372036854775807", "1e308", "-1"}
(FOLDER / "words").write_text("".join(f'"{word}"\n' for word in sorted(words) if word.isascii()))
