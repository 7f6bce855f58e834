"""Runs the commands that the manual shows without output, on the stand-in pool and a capture of it."""

import re
import subprocess
from pathlib import Path

from harness import EYRIE, main

# An example may open the console, name a job that this pool lacks, or wait to be confirmed.
EXCUSED = re.compile("the console needs a terminal|there is no job|confirm the evictions")


def examples():
    """Less the synopsis, and those that would reach for a server."""
    pages = [Path("README.md"), *Path("docs").rglob("*.md")]
    lines = {line for page in pages for line in re.findall(r"(?m)^(?:    |build/)(eyrie\b.*)", page.read_text())}
    return sorted(line for line in lines if not re.search(r"\[SOURCE]|--url|\\$", line))


def test_every_example_runs(pool):
    (pool.folder / "bin" / "eyrie").symlink_to(EYRIE)
    pool.run("capture pool", "capture DIR")
    for name in {name for line in examples() for name in re.findall(r"[\w-]+\.conf", line)}:
        pool.write(name, "GROUP_QUOTA_a = 1\n")
    assert len(examples()) > 10
    for line in examples():
        done = subprocess.run(
            ["/bin/sh", "-c", line],
            env=pool.environment,
            cwd=pool.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode in (0, 3) or done.returncode == 1 and EXCUSED.search(done.stderr), (line, done.stderr)


main(globals())
