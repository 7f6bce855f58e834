"""A small real HTCondor pool on loopback, whose negotiator can be run one cycle at a time."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Ad = dict[str, Any]

MANAGER = "cm.example.org"
MAIN_SCHEDD = "ap.example.org"
USUAL_PATIENCE = 90
CYCLE_START = "Started Negotiation Cycle"
CYCLE_END = "Finished Negotiation Cycle"


class OutOfStep(Exception):
    """The run cannot be trusted, most often because the machine was too busy. Run it again."""


class ToolFailed(Exception):
    """One of HTCondor's tools exited with an error; the argument is what it printed."""


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


def wait_for(what: str, done: Callable[[], object], pause: float = 1, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() > deadline:
            raise OutOfStep(f"timed out waiting for {what}")
        time.sleep(pause)


def program(name: str) -> Path:
    path = shutil.which(name)
    if not path:
        raise FileNotFoundError(f"{name} is not on PATH")
    return Path(path)


class Log:
    """Follows a daemon's log file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.offset = 0

    def new_text(self) -> str:
        """The whole lines written since the last call."""
        if not self.path.exists():
            return ""
        with self.path.open("rb") as file:
            file.seek(self.offset)
            data = file.read()
        data = data[: data.rfind(b"\n") + 1]
        self.offset += len(data)
        return data.decode(errors="replace")


class Pool:
    """Each host is a folder under `scratch`. Every daemon binds 127.0.0.1 alone."""

    def __init__(self, scratch: Path, patience: float = USUAL_PATIENCE) -> None:
        self.scratch = scratch
        self.patience = patience  # seconds that a tool or a cycle may take
        self.port = free_port()
        self.sbin = program("condor_negotiator").parent
        self.daemons: dict[tuple[str, str], subprocess.Popen[bytes]] = {}
        self.negotiator_log = self.log(MANAGER, "NegotiatorLog")

    def home(self, host: str) -> Path:
        home = self.scratch / host
        if not home.exists():
            for folder in ("log", "spool", "execute", "config.d"):
                (home / folder).mkdir(parents=True)
            template = Path(__file__).with_name("plumbing.conf").read_text()
            programs = {"sbin": self.sbin, "release": self.sbin.parent, "procd": program("condor_procd")}
            (home / "condor_config").write_text(template.format(home=home, host=host, port=self.port, **programs))
        return home

    def config_file(self, host: str, name: str) -> Path:
        return self.home(host) / "config.d" / name

    def log(self, host: str, name: str) -> Log:
        return Log(self.home(host) / "log" / name)

    def hosts(self, daemon: str) -> list[str]:
        return [host for host, running in self.daemons if running == daemon]

    def environment(self, host: str) -> dict[str, str]:
        config = self.home(host) / "condor_config"
        return {"PATH": os.environ["PATH"], "HOME": str(self.scratch), "CONDOR_CONFIG": str(config)}

    def start(self, host: str, daemon: str) -> None:
        port = ["-p", str(self.port)] if daemon == "collector" else []
        self.daemons[host, daemon] = subprocess.Popen(
            [f"condor_{daemon}", "-f", *port],
            env=self.environment(host),
            cwd=self.home(host),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def reconfig(self, host: str, daemon: str) -> None:
        self.daemons[host, daemon].send_signal(signal.SIGHUP)

    def remove_local_jobs(self) -> None:
        """A schedd that shuts down fast leaves its local-universe jobs running."""
        for host in self.hosts("schedd"):
            with contextlib.suppress(ToolFailed, subprocess.TimeoutExpired):  # it fails where there are none
                self.tool(host, "condor_rm", "-constraint", "JobUniverse == 12")
                time.sleep(3)

    def close(self) -> None:
        self.remove_local_jobs()
        for process in reversed(self.daemons.values()):
            process.send_signal(signal.SIGQUIT)
            process.send_signal(signal.SIGCONT)
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def tool(self, host: str, *args: str, user: str | None = None) -> str:
        identity = {"_CONDOR_SEC_CLAIMTOBE_USER": user} if user else {}
        environment = self.environment(host) | identity
        run = subprocess.run(
            args, env=environment, cwd=self.scratch, capture_output=True, text=True, timeout=self.patience, check=False
        )
        if run.returncode:
            raise ToolFailed((run.stderr or run.stdout).strip())
        return run.stdout

    def ads(self, host: str, *args: str, attributes: str) -> list[Ad]:
        text = self.tool(host, *args, "-json", "-attributes", attributes)
        return list(json.loads(text.strip() or "[]"))

    def resume_negotiator(self) -> str:
        """Lets the negotiator run, and returns its log once it has finished a cycle."""
        if (MANAGER, "negotiator") not in self.daemons:
            self.start(MANAGER, "negotiator")
        self.daemons[MANAGER, "negotiator"].send_signal(signal.SIGCONT)
        log = ""

        def finished() -> bool:
            nonlocal log
            log += self.negotiator_log.new_text()
            return CYCLE_END in log

        wait_for("a negotiation cycle", finished, pause=0.1, seconds=self.patience)
        if log.find("Got SIGHUP") > log.find(CYCLE_START):
            raise OutOfStep("the negotiator began a cycle before it read its config")
        return log

    def negotiate(self, then: Callable[[], None] = lambda: None) -> str:
        """Runs exactly one cycle, then `then()` while the negotiator still answers; returns the log.

        The negotiator is paused between cycles, not restarted: it carries state, such as each
        group's quota, from one cycle into the next.
        """
        log = self.resume_negotiator()
        time.sleep(1)  # it goes on to send its ads to the collector
        then()
        self.daemons[MANAGER, "negotiator"].send_signal(signal.SIGSTOP)
        log += self.negotiator_log.new_text()
        if log.count(CYCLE_START) != 1:
            raise OutOfStep("the negotiator ran a second cycle")
        return log


@contextlib.contextmanager
def temporary_pool(patience: float = USUAL_PATIENCE) -> Iterator[Pool]:
    """An empty pool, whose daemons and folder are gone when the block ends."""
    with (
        tempfile.TemporaryDirectory(prefix="pool", ignore_cleanup_errors=True) as scratch,
        contextlib.closing(Pool(Path(scratch), patience)) as pool,
    ):
        yield pool
