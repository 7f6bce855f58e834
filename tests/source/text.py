"""Users' text stays text: on a terminal, in CSV and Markdown, in written files, and in commands."""

import csv
import json
import os
import re
import subprocess
import sys
from contextlib import closing

from harness import EYRIE, QUOTA_EDIT, main

sys.path.append("tools/bench")
from terminal import Terminal

MARKS = "\x1b]0;T\x07\x9b2J\u202e"
DANGER = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
VIEWS = ["pool", "pool --machines", "slots", "jobs", "jobs --flat --columns +Project", "groups", "users", "limits"]
VIEWS += ["config", "policy", "plan", "step --detail", "decision 4", "why 2.3", "why a", "ad 1.0", "lint", "guards"]
VIEWS += ["about", "sweep GROUP_QUOTA_b 1,3", "forecast 5m --seeds 1 --by user", "eval --job 1.0 Project"]


def rewrite(pool, old, new, names=("slots.ads", "jobs.ads", "accounting.ads", "submitters.ads")):
    for name in names:
        pool.write(f"before/{name}", re.sub(old, lambda _: new, pool.read(f"before/{name}")))


def poison(pool):
    rewrite(pool, r"\bann\b", f"=ann{MARKS}")
    rewrite(pool, r"\bnode1\b", f"+node{MARKS}")
    rewrite(pool, "Project = .*", f'Project = " @SUM(1){MARKS}"\nJobBatchName = "-1{MARKS}"')
    rewrite(pool, "JobUniverse = 5", f"JobUniverse = 5\n'{MARKS}' = 1")
    pool.write("negotiator.running", pool.read("negotiator.running") + f"NOTE = ={MARKS}\n")


def output(pool, *words):
    done = subprocess.run([EYRIE, *words], env=pool.environment, cwd=pool.folder, capture_output=True, check=False)
    assert done.returncode in (0, 1, 2, 3), done.stderr
    said = done.stdout.decode(), done.stderr.decode()
    assert not DANGER.search("".join(said)), (words, said)
    return said


def every_view(pool, *options):
    commands = [*QUOTA_EDIT, "guard never-evict true", *VIEWS, "help"]
    printed, messages = output(pool, *options, *(word for command in commands for word in ("-c", command)))
    assert "ends the run" in printed, messages
    return printed


def test_no_control_reaches_text_or_json(pool):
    poison(pool)
    assert "=ann?]0;T??2J?" in every_view(pool)
    assert len([json.loads(line) for line in every_view(pool, "--json").splitlines()]) > 20
    output(pool, "capture", "saved")
    assert "=ann?]0;T??2J?" in every_view(pool, "--snapshot", "saved")


def test_no_formula_reaches_a_csv_cell(pool):
    poison(pool)
    cells = [cell for row in csv.reader(every_view(pool, "--csv").splitlines()) for cell in row]
    assert {"'=ann?]0;T??2J?", "' @SUM(1)?]0;T??2J?", "'-1?]0;T??2J?"} <= set(cells)
    assert not [cell for cell in cells if re.match(r" *([=+@]|-(?![\d.]+$))", cell)]


def test_no_control_reaches_a_message(pool):
    pool.write(f"bad{MARKS}.conf", f"if {MARKS}\n")
    for words in ([MARKS], [f"-{MARKS}"], ["ad", MARKS], ["stage", f"bad{MARKS}.conf"], ["--snapshot", MARKS, "pool"]):
        assert "?]0;T?" in output(pool, *words)[1]
    assert "bad" not in output(pool, "--complete", "eyrie -c 'stage ba")[0]
    pool.write("bin/condor_q", f"#!/bin/sh\necho '{MARKS}' >&2; exit 1\n")
    assert "?]0;T?" in output(pool, "pool")[1]


def test_no_markup_reaches_markdown(pool):
    rewrite(pool, r"\bann\b", f"[x](www.y.example)<b>|`{MARKS}")
    edits = [word for edit in (*QUOTA_EDIT, "guard never-evict true") for word in ("-c", edit)]
    printed = output(pool, *edits, "plan", "--markdown")[0]
    assert r"\[x\](www<!---->.y.example)\<b\>\|\`?\]0;T?" in printed
    assert not re.search(r"<b>|www\.|\[x\]", printed)


def console(pool):
    return closing(Terminal([EYRIE], pool.environment, float(os.environ.get("PATIENCE", "120"))))


def test_no_control_reaches_the_console(pool):
    poison(pool)
    with console(pool) as terminal:
        sent, feed = [], terminal.screen.feed
        terminal.screen.feed = lambda text: (sent.append(text), feed(text))
        terminal.time("", "TOTAL +IN USE")
        for keys in ("2", "3", "5", "7", ":ad 1.0\r/Project\r", "5e"):
            terminal.time("\x1b1", "TOTAL +IN USE")
            terminal.time(keys, r"\?\]0;T")
        terminal.time("\x15guard never-evict \t", "matches")
    assert not re.search("\x1b]|[\x07\x9b\u202e]", "".join(sent))


def test_a_name_on_a_row_never_becomes_an_option(pool):
    rewrite(pool, r"\ba\.ann\b", "--on=x")
    with console(pool) as terminal:
        terminal.time("5/--on\r", r"--on=x[^@]*1/1")
        terminal.time("+", "Staged 1 change: .*--on=x@example.org")
    assert "no job, slot or group --json" in output(pool, "why", "--", "--json")[1]


def test_no_value_adds_a_line_to_an_export(pool):
    for number, value in enumerate(("1\nSTART = false", "1\rSTART = false", "1 \\", "1\x0bSTART = false")):
        done = pool.attempt(f"set RANK = {value}", "set PREEMPT = false", f"export out{number}")
        assert done.returncode == 1 and not (pool.folder / f"out{number}").exists(), value
    pool.write("block.conf", "NOTE @=x\n1\n@end\nSTART = false\n@x\n")
    files = pool.run("stage --on negotiator block.conf", "export out")["files"]
    pool.options = ["--config", "out/" + next(name for name in files if name.endswith(".conf"))]
    assert [knob["name"] for knob in pool.run("config")] == ["NOTE"]


def test_no_rule_adds_a_line_to_a_file_of_guards(pool):
    done = pool.attempt("guard never-evict true\n|| false", "guard --save kept")
    assert done.returncode == 1 or len(pool.run("guard --load kept")) == 1


def test_no_name_adds_a_line_to_a_recipe(pool):
    name = "x\nSTART = false\n#"
    for words in (
        f"condo '{name}' node1",
        f"condo a node1 --members '{name}'",
        f"profiles '{name}=1'",
        f"profiles a=1 --attribute '{name}'",
        f"profiles a=1 --env '{name}'",
        f"protect a=1 '{name}'",
        f"short-long 75 --short '{name}'",
        f"short-long 75 --attribute '{name}'",
    ):
        done = pool.attempt(f"recipe {words}")
        assert done.returncode in (1, 2) or "\\nSTART = false" not in done.stdout, words


def test_no_string_adds_a_line_to_a_capture(pool):
    (pool.folder / "given").mkdir()
    slot = {"Name": "slot1@x", "Note": 'a"\nInjected = 1\n\nName = "slot2@x', "Last": "\\"}
    pool.write("given/slots.ads", json.dumps([slot]))
    pool.options = ["--snapshot", "given"]
    assert pool.run("capture saved")["left_out"] == ["Note"]
    pool.options = ["--snapshot", "saved"]
    assert pool.run("slots --columns name,Injected,Last") == [{"name": "slot1@x", "Injected": None, "Last": "\\"}]


main(globals())
