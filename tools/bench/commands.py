"""Times whole commands, from start to exit and so with loading."""

import tempfile
from pathlib import Path

from htcondor import timed

EDIT = "set GROUP_QUOTA_DYNAMIC_physics = 0.30"
COMMANDS = {
    **{view: [view] for view in ("pool", "slots", "jobs", "groups", "users", "limits", "config", "lint")},
    "slots --flat": ["slots", "--flat"],
    "slots --flat, CSV": ["--csv", "slots", "--flat"],
    "slots --flat, JSON": ["--json", "slots", "--flat"],
    "plan": ["-c", EDIT, "plan"],
    "plan, with slots merged": ["-c", "set ALLOW_PSLOT_PREEMPTION = true", "plan"],
    "step --cycles 1": ["step", "--cycles", "1"],
    "capture": ["capture", "{scratch}/capture"],
    "sweep of 7 values": ["sweep", "GROUP_QUOTA_DYNAMIC_chem", "0.10..0.22", "--step", "0.02"],
    "forecast --seeds 1 24h": ["-c", EDIT, "forecast", "--seeds", "1", "24h"],
}


def time_commands(eyrie: Path, snapshot: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory(prefix="bench") as scratch:
        return {
            label: timed(eyrie, "--snapshot", snapshot, *(word.format(scratch=scratch) for word in words))[0]
            for label, words in COMMANDS.items()
        }
