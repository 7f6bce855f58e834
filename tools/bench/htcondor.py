"""Times HTCondor's own tools and negotiator on a synthetic pool. The daemons run on loopback."""

import os
import re
import socket
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from pool import MAIN_SCHEDD, MANAGER, Pool, wait_for
from synthetic import NOWHERE, group_of

Figures = dict[str, Any]

MANAGER_CONFIG = """
CLASSAD_LIFETIME = 86400
NEGOTIATOR_TIMEOUT = 600
QUERY_TIMEOUT = 600
CONDOR_FSYNC = false
NEGOTIATOR_INTERVAL = 40
NEGOTIATOR_CYCLE_DELAY = 40
NEGOTIATOR_DEBUG = D_MATCH
MAX_NEGOTIATOR_MATCH_LOG = 1000000000
MAX_NEGOTIATOR_LOG = 1000000000
"""
SCHEDD_CONFIG = """
MAX_JOBS_PER_OWNER = 10000000
MAX_JOBS_RUNNING = 10000000
CONDOR_FSYNC = false
SCHEDD_INTERVAL = 60
SCHEDD_SEND_RESCHEDULE = false
SCHEDD_DEBUG =
MAX_PENDING_STARTD_CONTACTS = 1
STARTD_CONTACT_TIMEOUT = 86400
REQUEST_CLAIM_TIMEOUT = 86400
"""


def timed(*command: str | Path) -> tuple[float, float]:
    """The seconds that a command takes, and its peak memory in MiB."""
    start = time.monotonic()
    environment = os.environ | {"CONDOR_CONFIG": "ONLY_ENV"}
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return time.monotonic() - start, usage.ru_maxrss / 1024


def time_tools(snapshot: Path, job: str | None) -> Figures:
    slots, jobs = snapshot / "slots.ads", snapshot / "jobs.ads"
    # With -total it keeps whole ads, as eyrie does, and prints little.
    status, queue = timed("condor_status", "-total", "-ads", slots), timed("condor_q", "-allusers", "-jobads", jobs)
    figures = {"load": status[0] + queue[0], "load_mib": status[1] + queue[1]}
    if job:
        analysis = timed("condor_q", "-better-analyze", job, "-jobads", jobs, "-slotads", slots)[0]
        figures |= dict.fromkeys(("why", "why_console", "why_run", "why_remedy"), analysis)
    return figures


def queue_jobs(pool: Pool, folder: Path) -> None:
    pool.start(MAIN_SCHEDD, "schedd")
    wait_for("the schedd", lambda: pool.tool(MANAGER, "condor_status", "-schedd", "-af", "Name"))
    idle = 0
    for file in sorted(folder.glob("setup/waiting/*.sub")):
        pool.tool(MAIN_SCHEDD, "condor_submit", str(file), user=file.stem.split("-")[1])
        idle += int(file.read_text().split()[-1])

    def advertised() -> int:
        return sum(map(int, pool.tool(MANAGER, "condor_status", "-submitters", "-af", "IdleJobs").split()))

    wait_for("submitter ads", lambda: advertised() == idle, seconds=600)


def advertise(pool: Pool, file: Path, port: int, *command: str) -> None:
    copy = pool.scratch / file.name
    with file.open() as ads, copy.open("w") as output:
        output.writelines(line.replace(NOWHERE, f"127.0.0.1:{port}?") for line in ads)
    pool.tool(MANAGER, "condor_advertise", "-tcp", "-multiple", *command, str(copy))
    copy.unlink()


def run_cycle(pool: Pool, folder: Path, silent: int, refusing: int) -> Figures:
    policy = (folder / "snapshot/config/negotiator.conf").read_text()
    pool.config_file(MANAGER, "10-site.conf").write_text(policy + MANAGER_CONFIG)
    pool.config_file(MAIN_SCHEDD, "10-site.conf").write_text(SCHEDD_CONFIG)
    pool.start(MANAGER, "collector")
    time.sleep(2)

    def set_priorities() -> None:
        for line in (folder / "setup/commands").read_text().splitlines():
            pool.tool(MANAGER, *line.split())

    pool.negotiate(then=set_priorities)
    advertise(pool, folder / "snapshot/slots.ads", silent, "-fake-private-ad", "UPDATE_STARTD_AD")
    pool.negotiate(then=lambda: time.sleep(10))  # with no jobs yet, this cycle sets the quotas
    queue_jobs(pool, folder)
    advertise(pool, folder / "setup/busy-submitters.ads", refusing, "UPDATE_SUBMITTOR_AD")
    pool.negotiate(then=lambda: time.sleep(15))
    cpu_time = pool.tool(MANAGER, "condor_status", "-negotiator", "-af", "LastNegotiationCyclePhase4CpuTime0")
    matches = re.findall(
        r"Matched (\S+) (\S+) .* preempting (\S+) .* (\S+)\n", pool.log(MANAGER, "MatchLog").new_text()
    )
    (folder / "matches.txt").write_text("".join(" ".join(match) + "\n" for match in matches))
    preemptions = [(gainer, loser) for _, gainer, loser, _ in matches if loser != "none"]
    return {
        "cycle": float(cpu_time),
        "matches": len(matches),
        "gained": Counter(group_of(gainer) for gainer, _ in preemptions),
        "lost": Counter(group_of(loser) for _, loser in preemptions),
    }


def time_negotiator(folder: Path) -> Figures:
    """The CPU time that one cycle spends matching, and what it decided."""
    # The startds' address never answers. Were claims refused, the schedd would offer matched jobs again.
    with (
        socket.create_server(("127.0.0.1", 0)) as startds,
        socket.socket() as busy_schedd,
        tempfile.TemporaryDirectory(prefix="pool", ignore_cleanup_errors=True) as scratch,
    ):
        busy_schedd.bind(("127.0.0.1", 0))
        pool = Pool(Path(scratch), patience=4 * 3600)
        try:
            return run_cycle(pool, folder, startds.getsockname()[1], busy_schedd.getsockname()[1])
        finally:
            pool.close()
