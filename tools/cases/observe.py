"""Reads what the jobs of a live pool are doing."""

import re
import time
from dataclasses import dataclass
from enum import IntEnum

from pool import MANAGER, Ad, OutOfStep, Pool

QUIET_SECONDS = 9  # longer than every update interval of a stepped pool
LATE_SECONDS = 3  # the most that a timed case's events may lag
JOB_ATTRIBUTES = (
    "ClusterId,ProcId,GlobalJobId,JobStatus,JobUniverse,RemoteHost,NumShadowStarts,"
    "RunTime,JobCurrentStartDate,CompletionDate"
)
UNMATCHED_UNIVERSES = (7, 12)  # scheduler and local

Event = dict[str, str]


class Status(IntEnum):
    RUNNING = 2
    REMOVED = 3
    FINISHED = 4
    HELD = 5
    SUSPENDED = 7


@dataclass(frozen=True, order=True)
class Placement:
    """One run of a job on a slot. A job that is evicted and comes back has a new `run`."""

    schedd: str
    cluster: int
    proc: int
    slot: str
    run: int

    def event(self) -> Event:
        machine = self.slot.split("@")[-1]
        return {"job": f"{self.cluster}.{self.proc}", "slot": self.slot, "machine": machine, "schedd": self.schedd}


def schedd_of(job: Ad) -> str:
    return str(job["GlobalJobId"]).split("#")[0]


def queued_jobs(pool: Pool) -> list[Ad]:
    hosts = pool.hosts("schedd")
    return [job for host in hosts for job in pool.ads(host, "condor_q", "-allusers", attributes=JOB_ATTRIBUTES)]


def with_history(pool: Pool, queued: list[Ad]) -> list[Ad]:
    """The jobs in `queued`, and those that had left the queues when it was read."""
    jobs: dict[str, Ad] = {}
    for host in pool.hosts("schedd"):
        history = pool.home(host) / "spool" / "history"
        if history.exists():
            left = pool.ads(host, "condor_history", "-file", str(history), attributes=JOB_ATTRIBUTES)
            jobs |= {job["GlobalJobId"]: job for job in left}
    jobs |= {job["GlobalJobId"]: job for job in queued}
    return sorted(jobs.values(), key=lambda job: (schedd_of(job), job["ClusterId"], job["ProcId"]))


def is_on_slot(job: Ad) -> bool:
    active = job["JobStatus"] in (Status.RUNNING, Status.SUSPENDED)
    return active and "RemoteHost" in job and job["JobUniverse"] not in UNMATCHED_UNIVERSES


def placements(jobs: list[Ad]) -> set[Placement]:
    return {
        Placement(schedd_of(job), job["ClusterId"], job["ProcId"], job["RemoteHost"], job.get("NumShadowStarts", 0))
        for job in jobs
        if is_on_slot(job)
    }


def events(runs: set[Placement]) -> list[Event]:
    return [run.event() for run in sorted(runs)]


def by_status(jobs: list[Ad], *statuses: Status) -> dict[str, list[Event]]:
    def name(job: Ad) -> Event:
        return {"job": f"{job['ClusterId']}.{job['ProcId']}", "schedd": schedd_of(job)}

    return {status.name.lower(): [name(job) for job in jobs if job["JobStatus"] == status] for status in statuses}


def check_run_times(jobs: list[Ad]) -> None:
    for job in jobs:
        if job["JobStatus"] == Status.FINISHED:
            took = job["CompletionDate"] - job["JobCurrentStartDate"]
            if abs(took - job.get("RunTime", 0)) > LATE_SECONDS:
                raise OutOfStep(f"a job with RunTime {job.get('RunTime')} finished after {took} s")


def slots_agree(pool: Pool, jobs: list[Ad]) -> bool:
    """Whether the collector's slots are at rest, and hold just the jobs that the schedds say."""
    slots = pool.ads(MANAGER, "condor_status", attributes="State,Activity,GlobalJobId")
    if any(slot["State"] in ("Preempting", "Matched") for slot in slots):
        return False
    hosted = {slot["GlobalJobId"]: slot["Activity"] == "Suspended" for slot in slots if "GlobalJobId" in slot}
    return hosted == {job["GlobalJobId"]: job["JobStatus"] == Status.SUSPENDED for job in jobs if is_on_slot(job)}


def wait_until_quiet(pool: Pool) -> set[Placement]:
    """Waits until no slot changes any more. It watches logs, which is far cheaper than asking."""
    logs = [pool.log(host, "StartLog") for host in pool.hosts("startd")]
    began = last_change = time.monotonic()
    while time.monotonic() < began + 90:
        if re.search("Changing (state|activity)", "".join(log.new_text() for log in logs)):
            last_change = time.monotonic()
        elif time.monotonic() > last_change + QUIET_SECONDS:
            jobs = queued_jobs(pool)
            if slots_agree(pool, jobs):
                return placements(jobs)
            time.sleep(2)
        time.sleep(0.5)
    raise OutOfStep("the pool never went quiet")
