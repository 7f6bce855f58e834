"""A case while it is being generated, and the files that it becomes."""

import math
import random
from collections import defaultdict
from dataclasses import dataclass, field

from pool import MAIN_SCHEDD

DOMAIN = "example.org"
FOR_EVER = 100000
FACTORS = (1100, 1700, 2900, 5000, 9000, 16000)

LAYOUTS = {
    "static": ["use FEATURE : StaticSlots"],
    "partitionable": ["use FEATURE : PartitionableSlot"],
}
TIMED_NEGOTIATOR = ["NEGOTIATOR_CYCLE_DELAY = 5"]
TIMED_STARTD = ["UPDATE_INTERVAL = 6", "POLLING_INTERVAL = 2"]
TIMED_SCHEDD = [
    "SCHEDD_INTERVAL = 2",
    "SCHEDD_MIN_INTERVAL = 1",
    "SCHEDD_INTERVAL_TIMESLICE = 1",
    "SCHEDD_SEND_RESCHEDULE = false",
    "PERIODIC_EXPR_INTERVAL = 2",
    "PERIODIC_EXPR_TIMESLICE = 1",
]


@dataclass(frozen=True)
class Clock:
    """Every duration in a timed case is a multiple of `unit`.

    The three numbers are chosen so that no cycle, no end of a duration and not the end of the case
    fall within about seven seconds of each other.
    """

    interval: int
    unit: int
    seconds: int


@dataclass
class Machine:
    name: str
    cpus: int
    memory: int
    layout: str  # a key of LAYOUTS, or "custom" where a feature writes the slot types


@dataclass
class Cluster:
    owner: str
    stage: str  # "running" or "waiting"
    share: float  # how much of the pool it asks for
    cpus: int = 1
    memory: int = 256
    schedd: str = MAIN_SCHEDD
    run_time: int | None = None
    nice: bool = False
    lines: list[str] = field(default_factory=list)


class Draft:
    """Features add to a draft. While `editing` is set, config and commands go to change/."""

    def __init__(self, rng: random.Random, clock: Clock | None) -> None:
        self.rng, self.clock = rng, clock
        self.editing = False
        self.text: defaultdict[str, list[str]] = defaultdict(list)
        self.schedds = [MAIN_SCHEDD]
        self.groups: dict[str, str] = {}
        self.groups_are_mapped = False
        self.users = ["ann", "bob", "cat", "dev"][: rng.randint(3, 4)]
        self.machines = [self.new_machine(index) for index in range(rng.randint(2, 4))]
        owners = rng.sample(self.users, len(self.users))
        residents = rng.choice((1, 1, 2, 2))
        self.clusters = [self.new_cluster(x, "running", rng.uniform(0.3, 0.6) / residents) for x in owners[:residents]]
        for owner in owners[residents:] + rng.sample(owners, rng.randint(0, 1)):
            self.clusters.append(self.new_cluster(owner, "waiting", rng.uniform(0.2, 0.7)))

    def new_machine(self, index: int) -> Machine:
        """No two machines have the same memory for a core, so that the negotiator meets no tie."""
        cpus = self.rng.choice((3, 4, 4, 5, 6, 8) if index < 2 else (2, 3, 4, 6))
        layout = self.rng.choice(("static", "partitionable", "partitionable"))
        return Machine(f"node{index + 1}.{DOMAIN}", cpus, cpus * (2048 + 136 * index), layout)

    def home(self, owner: str) -> str:
        """The negotiator takes one user's schedds in a random order, so a user's jobs wait on just one."""
        return self.schedds[self.users.index(owner) % len(self.schedds)]

    def new_cluster(self, owner: str, stage: str, share: float) -> Cluster:
        cpus = self.rng.choice((1, 1, 1, 1, 1, 2, 2, 3))
        return Cluster(owner, stage, share, cpus, self.rng.choice((256, 256, 700, 1500)), self.home(owner))

    def add_cluster(self, stage: str, share: float, owner: str | None = None) -> Cluster:
        self.clusters.append(self.new_cluster(owner or self.rng.choice(self.users), stage, share))
        return self.clusters[-1]

    @property
    def unit(self) -> int:
        assert self.clock
        return self.clock.unit

    @property
    def cpus(self) -> int:
        return sum(machine.cpus for machine in self.machines)

    def staged(self, stage: str) -> list[Cluster]:
        return [cluster for cluster in self.clusters if cluster.stage == stage]

    def resident(self) -> str:
        return self.rng.choice(self.staged("running")).owner

    def newcomer(self) -> str:
        return self.staged("waiting")[0].owner

    def crowd(self) -> None:
        """Makes the running jobs fill most of the pool, so that there is something to evict."""
        residents = self.staged("running")
        residents[0].cpus = self.staged("waiting")[0].cpus = 1
        for cluster in residents:
            cluster.share = self.rng.uniform(0.75, 1.05) / len(residents)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def some_machines(self) -> list[Machine]:
        return self.rng.sample(self.machines, self.rng.randint(1, len(self.machines)))

    def some_clusters(self) -> list[Cluster]:
        return self.rng.sample(self.clusters, self.rng.randint(1, len(self.clusters) - 1))

    def submitter(self, cluster: Cluster) -> str:
        group = "nice-user" if cluster.nice else self.groups.get(cluster.owner)
        return f"{group}.{cluster.owner}@{DOMAIN}" if group else f"{cluster.owner}@{DOMAIN}"

    def write(self, path: str, lines: tuple[str, ...], now: bool) -> None:
        """`now` puts the lines in setup/ even while editing."""
        if lines:
            self.text[f"{'change' if self.editing and not now else 'setup'}/{path}"] += lines

    def negotiator(self, *lines: str, now: bool = False) -> None:
        self.write("negotiator.conf", lines, now)

    def startd(self, machine: Machine, *lines: str, now: bool = False) -> None:
        self.write(startd_file(machine), lines, now)

    def has_policy(self, machine: Machine) -> bool:
        return f"setup/{startd_file(machine)}" in self.text

    def schedd(self, *lines: str) -> None:
        """Configures the main schedd, and most of the others."""
        for host in self.schedds:
            if host == MAIN_SCHEDD or self.chance(0.7):
                self.write(schedd_file(host), lines, now=True)

    def command(self, line: str) -> None:
        self.write("commands", (line,), now=False)

    def submit_file(self, cluster: Cluster) -> list[str]:
        lines = [
            "executable = /bin/sleep",
            f"arguments = {cluster.run_time or FOR_EVER}",
            "transfer_executable = false",
            f"request_cpus = {cluster.cpus}",
            f"request_memory = {cluster.memory}",
            "request_disk = 1024",
        ]
        if cluster.nice:
            lines += [f"accounting_group_user = {cluster.owner}", "nice_user = true"]
        elif (group := self.groups.get(cluster.owner)) and not self.groups_are_mapped:
            lines += [f"accounting_group = {group}", f"accounting_group_user = {cluster.owner}"]
        if cluster.run_time:
            lines.append(f"+RunTime = {cluster.run_time}")
        return [*lines, *cluster.lines, f"queue {max(1, math.ceil(cluster.share * self.cpus / cluster.cpus))}"]

    def base_config(self) -> dict[str, list[str]]:
        timed = self.clock is not None
        files = {"setup/negotiator.conf": list[str]()}
        if self.clock:
            files["setup/negotiator.conf"] = [f"NEGOTIATOR_INTERVAL = {self.clock.interval}", *TIMED_NEGOTIATOR]
            files["change/advance"] = [str(self.clock.seconds)]
        files |= {f"setup/{schedd_file(host)}": TIMED_SCHEDD * timed for host in self.schedds}
        for machine in self.machines:
            hardware = [f"NUM_CPUS = {machine.cpus}", f"MEMORY = {machine.memory}", *LAYOUTS.get(machine.layout, [])]
            files[f"setup/{startd_file(machine)}"] = hardware + TIMED_STARTD * timed
        submitters = sorted({self.submitter(cluster) for cluster in self.clusters if not cluster.nice})
        factors = zip(submitters, self.rng.sample(FACTORS, len(submitters)), strict=True)
        files["setup/commands"] = [f"condor_userprio -setfactor {name} {factor}" for name, factor in factors]
        return files

    def files(self) -> dict[str, str]:
        files = self.base_config()
        for path, lines in self.text.items():
            files[path] = files.get(path, []) + lines
        for number, cluster in enumerate(self.staged("running") + self.staged("waiting"), 1):
            host = "" if cluster.schedd == MAIN_SCHEDD else f"@{cluster.schedd}"
            files[f"setup/{cluster.stage}/{number:02}-{cluster.owner}{host}.sub"] = self.submit_file(cluster)
        return {path: "".join(line + "\n" for line in lines) for path, lines in files.items()}


def schedd_file(host: str) -> str:
    return "schedd.conf" if host == MAIN_SCHEDD else f"schedd/{host}.conf"


def startd_file(machine: Machine) -> str:
    return f"startd/{machine.name}.conf"


def jobs_of(owner: str) -> str:
    """An expression for a startd's policy."""
    return f'TARGET.Owner == "{owner}"'
