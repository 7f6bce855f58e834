"""What the tests of live pools share: a stand-in pool for each test, and TAP output."""

import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import stand_in

EYRIE = os.environ.get("EYRIE") or str(Path("build/eyrie").resolve())
DATA = Path(__file__).resolve().parent / "data"
QUOTA_EDIT = ("set GROUP_QUOTA_a = 1", "set GROUP_QUOTA_b = 3")
WIDE_EDIT = (*QUOTA_EDIT, "set RANK = 1", "userprio -setfactor a.ann 50", "stage --map new/groups.map")


def limit_files(size):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


class Pool:
    """Only the stand-in tools are on PATH, so no test can reach a real pool."""

    def __init__(self, folder):
        stand_in.make(folder)
        self.folder = Path(folder)
        self.managed = self.folder / "config.d" / "zz-eyrie.conf"
        self.journal = self.folder / "config.d" / ".eyrie" / "journal.jsonl"
        self.environment = {"PATH": f"{folder}/bin", "HOME": folder, "LANG": "C.UTF-8", "TZ": "UTC"}
        self.options = []

    def write(self, name, text):
        stand_in.write(self.folder / name, text)

    def read(self, name):
        return stand_in.read(self.folder / name)

    def edit(self, name, old, new):
        assert old in self.read(name), old
        self.write(name, self.read(name).replace(old, new))

    def fault(self, text):
        (self.folder / "fault.count").unlink(missing_ok=True)
        self.write("fault", text)

    def running(self, daemon, name):
        macro = stand_in.macros(self.read(f"{daemon}.running"), daemon).get(name.lower())
        return macro and macro[1]

    def attempt(self, *commands, room=None, stdin=subprocess.DEVNULL):
        """`room` is the size past which no file can grow, as on a full disk."""
        words = [EYRIE, "--json", *self.options, *(word for command in commands for word in ("-c", command))]
        return subprocess.run(
            words,
            env=self.environment,
            cwd=self.folder,
            stdin=stdin,
            capture_output=True,
            errors="replace",
            check=False,
            preexec_fn=None if room is None else lambda: limit_files(room),
        )

    def run(self, *commands):
        """The last command's result."""
        done = self.attempt(*commands)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    def refuses(self, message, *commands, status=1, **options):
        done = self.attempt(*commands, **options)
        assert done.returncode == status and message in done.stderr, (done.returncode, done.stderr)
        assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
        return done.stderr


def allow(pool):
    pool.options = ["--allow-apply"]
    (pool.folder / "new").mkdir()
    pool.write("new/groups.map", "* ann b\n")


def state(pool):
    """Whether each part of WIDE_EDIT is in force."""
    return (
        pool.managed.exists(),
        pool.running("negotiator", "GROUP_QUOTA_a") == "1",
        pool.running("startd", "RANK") == "1",
        "PriorityFactor = 50" in pool.read("before/accounting.ads"),
        pool.read("groups.map") == "* ann b\n",
    )


def main(scope):
    """Runs each function of the module that is named test_..., or those named on the command line."""
    tests = [(name, test) for name, test in scope.items() if name.startswith("test_")]
    tests = [(name, test) for name, test in tests if len(sys.argv) == 1 or name in sys.argv]
    failed = False
    for number, (name, test) in enumerate(tests, 1):
        with tempfile.TemporaryDirectory() as folder:
            try:
                test(Pool(folder))
                print("ok", number, "-", name, flush=True)
            except Exception:  # noqa: BLE001 - any failure is this test's alone
                print("not ok", number, "-", name, "\n#", traceback.format_exc().replace("\n", "\n# "), flush=True)
                failed = True
    print(f"1..{len(tests)}")
    sys.exit(failed)
