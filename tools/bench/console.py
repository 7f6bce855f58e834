"""Times the real console on a pseudo-terminal. Alone: python3 console.py EYRIE SNAPSHOT"""

import os
import shlex
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from terminal import Terminal

Times = dict[str, float]

POSITION = r"(\d+)/(\d+) *$"
VIEWS = [
    ("slots", "2", r"SLOT +KIND"),
    ("jobs", "3", r"JOBS .*OWNER"),
    ("groups", "4", r"GROUP +SET"),
    ("users", "5", r"USER .*PRIORITY"),
    ("limits", "6", r"LIMIT .*SIZE|has no concurrency limit"),
    ("policy", "7", r"KNOB +VALUE"),
    ("pool", "1", r"TOTAL +IN USE"),
    ("lint", ":lint\r", r"Lint finds"),
    ("plan", "8", r"Nothing is staged"),
    ("cycle", "9", r"#1, cycle 1"),
]
# They ignore projections, so every refresh reads whole ads. The negotiator is named for the moment
# that it was asked, and the banner shows that name.
TOOLS = {
    "condor_status": """case $1$2 in
        -long-schedd) echo 'Name = "bench"' ;;
        -long-negotiator) echo "Name = \\"cm-$(date +%s.%N)-\\"" ;;
        -long-submitters) cat submitters.ads ;;
        *) cat slots.ads ;;
        esac""",
    "condor_q": "cat jobs.ads",
    "condor_userprio": "cat accounting.ads",
    "condor_config_val": """echo '# $CondorVersion: $'; [ "$1" != -negotiator ] || cat config/negotiator.conf""",
}
ASKED_AT = r"cm-([\d.]+)- "


def position(terminal: Terminal) -> tuple[int, int]:
    """The selected row, and how many there are."""
    terminal.time("", POSITION)
    found = terminal.find(POSITION)
    assert found
    return int(found[1]), int(found[2])


def time_key(terminal: Terminal) -> float:
    """From a key that moves the selection to the paint that shows it, or a page that has come meanwhile."""
    terminal.rest(0.005)
    row, rows = position(terminal)
    return terminal.time("j" if row < rows else "g", rf" (?!{row}/{rows} )\d+/\d+ *$")


def time_work(terminal: Terminal, keys: str, pattern: str) -> tuple[float, float]:
    """The time until the screen matches, and that of the slowest key that was pressed meanwhile."""
    start = time.perf_counter()
    terminal.time(keys, "")
    presses = [time_key(terminal)]
    while not terminal.find(pattern):
        terminal.rest(min(0.05, (time.perf_counter() - start) / 20))  # so that the keys do not slow the work
        presses.append(time_key(terminal))
    return terminal.heard - start, max(presses)


def idle_share(terminal: Terminal, seconds: float = 3) -> float:
    terminal.rest(0.5)
    before = terminal.cpu_seconds()
    terminal.rest(seconds)
    return (terminal.cpu_seconds() - before) / seconds


def time_steps(terminal: Terminal) -> Times:
    """From the end of the first cycle, on the Cycle view."""
    terminal.time("cN", r"#(?!1,)\d+, cycle 1")
    terminal.rest(0.1)
    row = position(terminal)[0]
    back = [terminal.time("N", rf"#{row - step}, cycle") for step in range(1, 6)]
    forwards = [terminal.time("n", rf"#{row - 5 + step}, cycle") for step in range(1, 6)]
    return {"step back": median(back), "step forwards": median(forwards)}


def time_table(terminal: Terminal) -> Times:
    """On the longest table, which has a row for each job."""
    terminal.time("3t", r" JOB .*STATUS")
    times = {"key to paint": median(time_key(terminal) for _ in range(200))}
    times["sort"], times["slowest key while sorting"] = time_work(terminal, ":sort -job\r", "JOB▼")
    rows = position(terminal)[1]
    fewer = rf"/(?!{rows} )\d+ *$"
    times["filter"], times["slowest key while filtering"] = time_work(terminal, ":filter ProcId % 2 == 0\r", fewer)
    return times


def time_snapshot(eyrie: Path, snapshot: Path, home: Path) -> Times:
    with closing(Terminal([str(eyrie), "--snapshot", str(snapshot)], {"HOME": str(home)})) as terminal:
        times = {"open": terminal.time("", r"TOTAL +IN USE")}
        for name, keys, pattern in VIEWS:
            times[f"{name} view"] = terminal.time(keys, pattern)
        return times | time_steps(terminal) | time_table(terminal) | {"idle CPU share": idle_share(terminal)}


def time_first_why(eyrie: Path, snapshot: Path, job: str) -> float:
    """From Enter to the answer, with the question typed at five keys a second as soon as the pool shows."""
    with (
        tempfile.TemporaryDirectory(prefix="console") as home,
        closing(Terminal([str(eyrie), "--snapshot", str(snapshot)], {"HOME": home})) as terminal,
    ):
        terminal.time("", r"TOTAL +IN USE")
        for key in f":why {job}":
            terminal.time(key, "")
            terminal.rest(0.2)
        return terminal.time("\r", f"Job {job} ")


def asked_at(terminal: Terminal) -> str:
    found = terminal.find(ASKED_AT)
    assert found
    return found[1]


def time_live(eyrie: Path, snapshot: Path, home: Path) -> Times:
    for name, script in TOOLS.items():
        (home / name).write_text(f"#!/bin/sh\ncd {shlex.quote(str(snapshot))}\n{script}\n")
        (home / name).chmod(0o755)
    environment = {"HOME": str(home), "PATH": f"{home}:{os.defpath}", "EYRIE_STATE_DIR": str(home)}
    with closing(Terminal([str(eyrie)], environment | {"EYRIE_REFRESH": "6"})) as terminal:
        terminal.time("2", ASKED_AT)
        times = {"idle CPU share, live": idle_share(terminal)}
        refreshed = rf"cm-(?!{asked_at(terminal)})[\d.]+- "
        times["slowest key while refreshing"] = time_work(terminal, "", refreshed)[1]
        return times | {"live refresh": time.time() - float(asked_at(terminal))}


def time_console(eyrie: Path, snapshot: Path) -> Times:
    """Seconds from the key to the screen, by name; the idle figures are fractions of one core."""
    with tempfile.TemporaryDirectory(prefix="console") as home:
        places = eyrie.resolve(), snapshot.resolve(), Path(home)
        return time_snapshot(*places) | time_live(*places)


if __name__ == "__main__":
    for label, figure in time_console(Path(sys.argv[1]), Path(sys.argv[2])).items():
        print(f"{label:30}{figure:10.5f}")
