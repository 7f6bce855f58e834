"""One run of a case on real daemons. docs/recording-cases.md has the layout of a case."""

import re
import shlex
import shutil
import socket
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import observe
from observe import Placement, Status
from pool import CYCLE_END, CYCLE_START, MAIN_SCHEDD, MANAGER, OutOfStep, Pool, ToolFailed, wait_for

Outcome = dict[str, Any]

MAX_CYCLES = 8
SPREAD_SECONDS = 6  # for an edit's effects to reach the collector, in a timed case
STEPPED_NEGOTIATOR = {"NEGOTIATOR_INTERVAL": "8", "NEGOTIATOR_CYCLE_DELAY": "8"}
PROMPT_UPDATES = {
    "UPDATE_INTERVAL": "6",
    "POLLING_INTERVAL": "3",
    "SCHEDD_INTERVAL": "2",
    "SCHEDD_MIN_INTERVAL": "1",
    "SCHEDD_INTERVAL_TIMESLICE": "1",
    "SCHEDD_SEND_RESCHEDULE": "false",
}
STEPPING_FILE = "99-stepping.conf"
PLUMBING = r"SEC_\w+|ALLOW_[A-Z]+|QUEUE_ALL_\w+|NEGOTIATOR_UPDATE_AFTER_CYCLE|PROCD|PID_SNAPSHOT_INTERVAL|[A-Z]+_DEBUG"
CHATTER = (
    r"Sock|SECMAN|ollector|refetch|Sending|Getting|Got [A-Z]|Waiting on|Send END|NEGOTIATE with"
    r"|seconds so far|session|compute_significant_attrs\(\)$"
)
RUN_FOR_STATED_TIME = ("-append", "arguments = $(MY.RunTime:100000)")


@dataclass
class Recording:
    outcome: Outcome
    files: dict[str, str]  # by path within the case
    logs: dict[str, str]  # the daemons' own, by HOST/NAME


def read_commands(path: Path) -> list[list[str]]:
    lines = path.read_text().splitlines() if path.exists() else []
    return [shlex.split(line) for line in lines if line.strip()]


def config_files(folder: Path) -> dict[tuple[str, str], Path]:
    """The config files of a setup/ or change/ folder, by host and daemon."""
    files = {(MANAGER, "negotiator"): folder / "negotiator.conf", (MAIN_SCHEDD, "schedd"): folder / "schedd.conf"}
    for daemon in ("schedd", "startd"):
        files |= {(path.stem, daemon): path for path in sorted(folder.glob(f"{daemon}/*.conf"))}
    return {where: path for where, path in files.items() if path.exists()}


def knob_lines(knobs: dict[str, str]) -> str:
    return "".join(f"{name} = {value}\n" for name, value in knobs.items())


def digest(log: str) -> str:
    """The negotiator's account of each cycle, less time stamps and network chatter."""
    lines = []
    for number, cycle in enumerate(re.findall(rf"(?s)Phase 2:.*?{CYCLE_END} -+\n", log), 1):
        if "IO: Failed" in cycle:
            raise OutOfStep("a connection failed during a cycle")
        lines.append(f"==== cycle {number}")
        lines += [re.sub(r"^\S+ \d\d:\d\d:\d\d ", "", x) for x in cycle.splitlines() if not re.search(CHATTER, x)]
    return "".join(line + "\n" for line in lines)


class Run:
    def __init__(self, case: Path, pool: Pool) -> None:
        self.case, self.pool = case, pool
        self.setup, self.change = case / "setup", case / "change"
        advance = self.change / "advance"
        self.seconds = int(advance.read_text()) if advance.exists() else None
        self.submitted: list[dict[str, object]] = []
        self.files: dict[str, str] = {}

    def run_commands(self, commands: list[list[str]]) -> None:
        for command in commands:
            self.pool.tool(MANAGER, *command)

    def install(self, folder: Path, name: str) -> list[tuple[str, str]]:
        files = config_files(folder)
        for (host, _), path in files.items():
            shutil.copyfile(path, self.pool.config_file(host, name))
        return list(files)

    def equip(self, host: str) -> None:
        for path in (*self.setup.glob("*.map"), *self.setup.glob("*.inventory")):
            shutil.copyfile(path, self.pool.home(host) / path.name)
        if host == MANAGER or not self.seconds:
            stepping = STEPPED_NEGOTIATOR if host == MANAGER else PROMPT_UPDATES
            self.pool.config_file(host, STEPPING_FILE).write_text(knob_lines(stepping))

    def start_daemons(self) -> None:
        pool = self.pool
        configured = [where for where in self.install(self.setup, "10-site.conf") if where[0] != MANAGER]
        self.equip(MANAGER)
        pool.start(MANAGER, "collector")
        wait_for("the collector", pool.log(MANAGER, "CollectorLog").new_text)
        time.sleep(1)
        for host, daemon in dict.fromkeys([(MAIN_SCHEDD, "schedd"), *configured]):
            self.equip(host)
            pool.start(host, daemon)
        wait_for("the startds", lambda: self.advertised("startd"), pause=2)
        wait_for("the schedds", lambda: self.advertised("schedd", "-schedd"), pause=2)

    def advertised(self, daemon: str, *query: str) -> bool:
        ads = self.pool.ads(MANAGER, "condor_status", *query, attributes="Machine")
        return {ad["Machine"] for ad in ads} == set(self.pool.hosts(daemon))

    def submit(self, folder: Path) -> None:
        for path in sorted(folder.glob("*.sub")):
            owner, _, host = path.stem.split("-", 1)[1].partition("@")
            command = ("condor_submit", "-terse", *RUN_FOR_STATED_TIME, str(path))
            result: dict[str, object] = {"file": f"{folder.name}/{path.name}"}
            try:
                result["cluster"] = int(self.pool.tool(host or MAIN_SCHEDD, *command, user=owner).split(".")[0])
            except ToolFailed as refusal:
                result["refused"] = str(refusal)
            self.submitted.append(result)

    def settle(self, state: set[Placement], calm_cycles: int) -> Outcome:
        """Cycles until `calm_cycles` in a row change nothing; lists them up to the last change."""
        cycles: list[dict[str, list[observe.Event]]] = []
        log, calm = "", 0
        while len(cycles) < MAX_CYCLES and calm < calm_cycles:
            log += self.pool.negotiate()
            now = observe.wait_until_quiet(self.pool)
            calm = calm + 1 if now == state else 0
            cycles.append({"started": observe.events(now - state), "evicted": observe.events(state - now)})
            state = now
        self.files["negotiator.log"] = digest(log)
        return {"settled": calm == calm_cycles, "cycles": cycles[: len(cycles) - calm]}

    def read_priorities(self) -> None:
        command = ("condor_userprio", "-negotiator", "-allusers", "-long", "-modular")
        self.files["snapshot/accounting.ads"] = self.pool.tool(MANAGER, *command)

    def read_then_set_priorities(self) -> None:
        """Priorities can be read and set only while the negotiator runs, so both happen a cycle early."""
        self.read_priorities()
        self.run_commands([c for c in read_commands(self.change / "commands") if c[0] == "condor_userprio"])

    def build_pool(self) -> set[Placement]:
        self.start_daemons()
        self.pool.negotiate(then=lambda: self.run_commands(read_commands(self.setup / "commands")))
        for folder in sorted(self.setup.glob("running*")):
            self.submit(folder)
            self.settle(observe.wait_until_quiet(self.pool), calm_cycles=1)
        self.pool.negotiate(then=self.read_then_set_priorities)
        self.submit(self.setup / "waiting")
        state = observe.wait_until_quiet(self.pool)
        if self.seconds:
            self.pool.config_file(MANAGER, STEPPING_FILE).unlink()
        return state

    def config_summary(self, host: str) -> str:
        """The host's non-default config, less the knobs that only make this pool recordable."""
        hidden = [PLUMBING] if self.seconds else [PLUMBING, *STEPPED_NEGOTIATOR, *PROMPT_UPDATES]
        text = self.pool.tool(host, "condor_config_val", "-summary")
        return re.sub(rf"(?m)^({'|'.join(hidden)}) =.*\n", "", text)

    def take_snapshot(self) -> None:
        pool = self.pool
        files = {"config/negotiator.conf": self.config_summary(MANAGER)}
        for daemon in ("schedd", "startd"):
            files |= {f"config/{daemon}/{host}.conf": self.config_summary(host) for host in pool.hosts(daemon)}
        files |= {f"maps/{path.name}": path.read_text() for path in self.setup.glob("*.map")}
        files["slots.ads"] = pool.tool(MANAGER, "condor_status", "-long")
        for kind in ("submitters", "negotiator"):
            files[f"{kind}.ads"] = pool.tool(MANAGER, "condor_status", f"-{kind}", "-long")
        files["jobs.ads"] = "".join(pool.tool(host, "condor_q", "-allusers", "-long") for host in pool.hosts("schedd"))
        self.files |= {f"snapshot/{name}": text for name, text in files.items()}

    def make_change(self) -> bool:
        """Returns whether the change needs time to take effect."""
        edited = self.install(self.change, "90-change.conf")
        for host, daemon in edited:
            self.pool.reconfig(host, daemon)
        commands = [c for c in read_commands(self.change / "commands") if c[0] != "condor_userprio"]
        self.run_commands(commands)
        return bool(commands) or any(host != MANAGER for host, _ in edited)

    def play_cycles(self, state: set[Placement]) -> Outcome:
        if self.make_change():
            observe.wait_until_quiet(self.pool)
        outcome = self.settle(state, calm_cycles=2)
        jobs = observe.with_history(self.pool, observe.queued_jobs(self.pool))
        return outcome | observe.by_status(jobs, Status.HELD, Status.REMOVED, Status.SUSPENDED)

    def play_time(self, seconds: int) -> Outcome:
        pool = self.pool
        if observe.with_history(pool, []):
            raise OutOfStep("a job left the queue before the snapshot")
        if self.make_change():
            time.sleep(SPREAD_SECONDS)
        interval = int(pool.tool(MANAGER, "condor_config_val", "NEGOTIATOR_INTERVAL"))
        pool.reconfig(MANAGER, "negotiator")  # from here on it keeps the case's own interval
        began = time.monotonic()
        log = pool.resume_negotiator()
        first_cycle_took = time.monotonic() - began
        time.sleep(max(0, seconds - first_cycle_took))
        queued = observe.queued_jobs(pool)
        lag = max(first_cycle_took, time.monotonic() - began - seconds)
        log += pool.negotiator_log.new_text()
        if lag > observe.LATE_SECONDS or log.count(CYCLE_START) != seconds // interval + 1:
            raise OutOfStep("the negotiator or the recorder fell behind the clock")
        self.files["negotiator.log"] = digest(log)
        jobs = observe.with_history(pool, queued)
        observe.check_run_times(jobs)
        others = observe.by_status(jobs, Status.FINISHED, Status.HELD, Status.REMOVED, Status.SUSPENDED)
        return {"advance": {"seconds": seconds, "running": observe.events(observe.placements(jobs)), **others}}

    def neutral(self, text: str) -> str:
        """The text without this machine's paths and name."""
        paths = {self.pool.scratch: "/var/lib/condor", self.case: "/home/case", self.pool.sbin.parent: "/usr"}
        for local, neutral in paths.items():
            text = text.replace(str(local), neutral)
        return re.sub(rf"\b{re.escape(socket.gethostname())}\b", "localhost", text)

    def daemon_logs(self) -> dict[str, str]:
        paths = self.pool.scratch.glob("*/log/*Log*")
        return {f"{path.parent.parent.name}/{path.name}": path.read_text(errors="replace") for path in paths}

    def record(self) -> Recording:
        state = self.build_pool()
        self.take_snapshot()
        played = self.play_time(self.seconds) if self.seconds else self.play_cycles(state)
        logs = self.daemon_logs()
        if any(re.search("timeout reading|Failed to unwrap", logs[f"{x}/SchedLog"]) for x in self.pool.hosts("schedd")):
            raise OutOfStep("a connection of a schedd failed")
        version = self.pool.tool(MANAGER, "condor_version").split()[1]
        submitted = [{k: self.neutral(v) if isinstance(v, str) else v for k, v in x.items()} for x in self.submitted]
        files = {name: self.neutral(text) for name, text in self.files.items()}
        return Recording({"htcondor": version, "submitted": submitted, **played}, files, logs)
