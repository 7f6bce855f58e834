"""Writes a synthetic pool: `snapshot/` for eyrie, and `setup/` to queue the same idle jobs in a real schedd.

Ads start from recorded ones and are padded to production size, about 550 attributes a slot.
"""

import random
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

Ad = dict[str, Any]

#        machines, idle jobs, submitters, job clusters
SIZES = {
    "lab": (30, 1_000, 8, 30),
    "hall": (100, 4_000, 16, 100),
    "campus": (300, 20_000, 40, 300),
    "site": (2_400, 250_000, 130, 3_000),
    "global": (9_600, 1_000_000, 500, 10_000),
}
TEMPLATE_CASE = "condo-dynamic-same-size"
# The running jobs are of another schedd, which a real collector can be told of by its submitter ads alone.
BUSY_SCHEDD = "busy.example.org"
GROUPS = {
    "physics": 0.40,
    "physics.hep": 0.7,
    "physics.astro": 0.3,
    "bio": 0.25,
    "bio.genomics": 0.6,
    "bio.imaging": 0.4,
    "chem": 0.2,
    "eng": 0.1,
    "guest": 0.05,
}
LEAVES = [g for g in GROUPS if not any(h.startswith(g + ".") for h in GROUPS)]
SITES = [f"hall{n}" for n in range(12)]
RUN_HOURS = [1, 4, 12, 24, 48, 72]
# Each is hours above the run times below it, so that START gives the real negotiator the same answers later.
MAINTENANCE_HOURS = [hours for hours in range(8, 900) if not any(0 <= hours - run < 6 for run in RUN_HOURS)]
NOWHERE = "127.0.0.1:1?"
START = (
    'NodeIsHealthy =?= true && (TARGET.DESIRED_Sites =?= undefined || stringListMember(MY.Site, TARGET.DESIRED_Sites, ",")) '
    "&& (TARGET.MaxRuntime ?: 86400) < MY.MaintenanceStart - time() && (MY.TotalGPUs =?= undefined || (TARGET.RequestGPUs ?: 0) > 0 "
    '|| TARGET.MaxRuntime <= 14400) && TARGET.ProjectName =!= "blocked"'
)
FITS = (
    "(MY.Cpus > 0 && TARGET.RequestCpus <= MY.Cpus && MY.Memory > 0 && TARGET.RequestMemory <= MY.Memory "
    "&& MY.Disk > 0 && TARGET.RequestDisk <= MY.Disk)"
)
ADDED_BY_SUBMIT = (
    ' && (TARGET.Arch == "X86_64") && (TARGET.OpSys == "LINUX") && (TARGET.Disk >= RequestDisk) && (TARGET.Memory >= RequestMemory){gpus}'
    " && ((TARGET.FileSystemDomain == MY.FileSystemDomain) || (TARGET.HasFileTransfer))"
)
NEEDS = [
    "true",
    "TARGET.OpSysMajorVer >= 9",
    'TARGET.Microarch >= "x86_64-v3" && TARGET.HasSingularity =?= true',
    '!regexp("^node0{n}", TARGET.Machine)',
    'TARGET.Machine != "node{n:05}.example.org" && TARGET.HasSoftware{n} =?= true',
    "TARGET.KFlops > 1{n}00000 && TARGET.OpSysMajorVer == 8",
]


@dataclass(frozen=True)
class Shape:
    size: str
    preemption: bool = True
    distinct: bool = False  # every job has its own Requirements, and every slot its own START


def read_ads(path: Path) -> list[Ad]:
    return [
        dict(line.split(" = ", 1) for line in block.splitlines() if line)
        for block in path.read_text().split("\n\n")
        if block.strip()
    ]


def group_of(user: str) -> str:
    """Of a user's or a submitter's name."""
    return LEAVES[int(user.split("user")[1].split("@")[0]) % len(LEAVES)]


def text(ad: Ad) -> str:
    return "".join(f"{k} = {v}\n" for k, v in ad.items()) + "\n"


def quoted(value: object) -> str:
    return f'"{value}"'


def listed(values: Iterable[object]) -> str:
    return "{ " + ",".join(map(str, values)) + " }"


class Builder:
    def __init__(self, shape: Shape, seed: int, cases: Path, out: Path) -> None:
        self.shape, self.recorded = shape, cases / TEMPLATE_CASE / "snapshot"
        self.machines, self.idle, users, clusters = SIZES[shape.size]
        self.r, self.now, self.out = random.Random(seed), int(time.time()), out
        self.users = [(f"user{n:03}", LEAVES[n % len(LEAVES)]) for n in range(users)]
        self.clusters = [self.cluster(n + 1) for n in range(clusters)]
        self.pslot, self.dslot = read_ads(self.recorded / "slots.ads")[:2]
        jobs = read_ads(self.recorded / "jobs.ads")
        self.running_job, self.idle_job = jobs[0], jobs[-1]
        self.site_attrs: dict[str, Ad] = {
            s: {
                f"Site{kind}{n}": self.r.choice(["true", quoted(f"/sw/{s}/{kind}/{self.r.getrandbits(96):x}"), n])
                for kind in ("Probe", "Mount", "Tool")
                for n in range(110)
            }
            for s in SITES
        }
        self.use = {u: [0, 0, 0, 0] for u, _ in self.users}  # running, running cores, idle, idle cores

    def cluster(self, number: int) -> Ad:
        r = self.r
        user, group = self.users[
            min(int(r.expovariate(2.5) * len(self.users)), len(self.users) - 1)
            if number > len(self.users)
            else number - 1
        ]
        cpus = r.choice([1] * 6 + [2, 4, 8, 8])
        custom: Ad = {"MaxRuntime": r.choice(RUN_HOURS) * 3600, "ProjectName": quoted(f"{group}-{user}")}
        if r.random() < 0.3:
            custom["DESIRED_Sites"] = quoted(",".join(r.sample(SITES, r.randint(1, 5))))
        return {
            "id": number,
            "user": user,
            "group": group,
            "cpus": cpus,
            "memory": cpus * r.randrange(500, 4500, 50),
            "procs": 0,
            "disk": r.randrange(1, 40) * 500_000,
            "gpus": int(r.random() < 0.03),
            "custom": custom,
            "needs": r.choice(NEEDS).format(n=r.randrange(10)),
            "rank": r.choice(["0.0"] * 4 + ["KFlops"]),
            "limit": r.choice([None] * 30 + ["matlab", "db:2"]),
        }

    def needs(self, c: Ad, proc: object) -> str:
        own = f" && TARGET.KFlops != {c['id']} * 100000 + {proc}" if self.shape.distinct else ""
        return f"{c['needs']}{own}"

    def own_start(self, slot: str) -> Ad:
        return {"Start": f'{START} && TARGET.ProjectName =!= "{slot}"'} if self.shape.distinct else {}

    def job(self, c: Ad, slot: str | None, since: int) -> tuple[str, str]:
        proc, user = c["procs"], c["user"]
        c["procs"] += 1
        ad = {
            k: v
            for k, v in (self.running_job if slot else self.idle_job).items()
            if not k.startswith(("AutoCluster", "JobSubmitFile"))
        }
        ad |= c["custom"] | {
            "ClusterId": c["id"],
            "ProcId": proc,
            "Owner": quoted(user),
            "User": quoted(f"{user}@example.org"),
            "AcctGroup": quoted(c["group"]),
            "AcctGroupUser": quoted(user),
            "AccountingGroup": quoted(f"{c['group']}.{user}"),
            "RequestCpus": c["cpus"],
            "Rank": c["rank"],
            "RequestMemory": c["memory"],
            "RequestDisk": c["disk"],
            "QDate": self.now - 200_000 + c["id"],
            "ServerTime": self.now,
            "Requirements": f"({self.needs(c, proc)})"
            + ADDED_BY_SUBMIT.format(gpus=" && (TARGET.GPUs >= RequestGPUs)" * c["gpus"]),
            "GlobalJobId": quoted(f"{BUSY_SCHEDD if slot else 'ap.example.org'}#{c['id']}.{proc}#{self.now - 200_000}"),
            "EnteredCurrentStatus": since,
            "Out": quoted(f"out/{c['id']}.{proc}.txt"),
            "Args": quoted(f"--part {proc}"),
        }
        ad |= ({"RequestGPUs": 1} if c["gpus"] else {}) | (
            {"ConcurrencyLimits": quoted(c["limit"])} if c["limit"] else {}
        )
        if slot:
            ad |= {"RemoteHost": quoted(slot)} | dict.fromkeys(
                ("JobCurrentStartDate", "JobCurrentStartExecutingDate", "JobStartDate", "ShadowBday"), since
            )
        use = self.use[user]
        use[0 if slot else 2] += 1
        use[1 if slot else 3] += c["cpus"]
        return ad["GlobalJobId"], text(ad)

    def machine(self, number: int, slots: TextIO, jobs: TextIO) -> None:
        r, name, site = self.r, f"node{number:05}.example.org", self.r.choice(SITES)
        cores = r.choice([32, 48, 64, 96])
        left = {
            "Cpus": cores,
            "Memory": cores * r.choice([3000, 4000]) - r.randrange(900),
            "Disk": cores * 20_000_000 - r.randrange(10**6),
        }
        address = quoted(f"<{NOWHERE}alias={name}>")
        common: Ad = (
            self.site_attrs[site]
            | {f"NodeCounter{n}": r.randrange(10**6) for n in range(40)}
            | {f"HasSoftware{n}": "true" for n in r.sample(range(10), 6)}
            | {
                "Machine": quoted(name),
                "PrivateNetworkName": quoted(name),
                "MyAddress": address,
                "StartdIpAddr": address,
                "AddressV1": quoted(name),
                "Site": quoted(site),
                "Start": START,
                "WithinResourceLimits": FITS,
                "KFlops": r.randrange(900_000, 2_200_000),
                "TotalCpus": float(cores),
                "TotalMemory": left["Memory"],
                "TotalDisk": left["Disk"],
                "NodeIsHealthy": str(r.random() < 0.98).lower(),
                "HasSingularity": str(r.random() < 0.8).lower(),
                "OpSysMajorVer": r.choice([8, 9, 9]),
                "Microarch": quoted(f"x86_64-v{r.choice([2, 3, 4])}"),
                "MaintenanceStart": self.now + r.choice(MAINTENANCE_HOURS) * 3600,
                "Rank": f'(AcctGroup =?= "{r.choice(LEAVES)}") * 10' if r.random() < 0.05 else "0.0",
                "MyCurrentTime": self.now,
                "LastHeardFrom": self.now,
            }
        )
        if r.random() < 0.04:
            common |= {"TotalGPUs": 4, "GPUs": 0, "MachineResources": quoted("Cpus Memory Disk Swap GPUs")}
        total, spare = dict(left), r.choice([0] * 7 + [1, 4, 12])
        children: list[Ad] = []
        for _ in range(200):
            c = r.choice(self.clusters)
            size = {"Cpus": c["cpus"], "Memory": -(-c["memory"] // 128) * 128, "Disk": -(-c["disk"] // 1024) * 1024}
            if c["gpus"] or c["limit"] or size["Cpus"] > left["Cpus"] - spare or any(size[k] > left[k] for k in size):
                continue
            left = {k: left[k] - size[k] for k in left}
            slot, since, user = (
                f"slot1_{len(children) + 1}@{name}",
                self.now - r.randrange(60, 100_000),
                quoted(f"{c['user']}@example.org"),
            )
            job_id = quoted(f"{c['id']}.{c['procs']}")
            global_id, job = self.job(c, slot, since)
            jobs.write(job)
            children.append(
                self.dslot
                | common
                | self.own_start(slot)
                | size
                | {f"TotalSlot{k}": v for k, v in size.items()}
                | {f"SlotCounter{n}": r.randrange(10**6) for n in range(10)}
                | {
                    "Name": quoted(slot),
                    "DSlotId": len(children) + 1,
                    "RemoteUser": user,
                    "RemoteOwner": user,
                    "JobId": job_id,
                    "GlobalJobId": global_id,
                    "AccountingGroup": quoted(f"{c['group']}.{c['user']}@example.org"),
                    "RemoteGroup": quoted(c["group"]),
                    "RemoteNegotiatingGroup": quoted(c["group"]),
                    "CurrentRank": 10.0 * (f'"{c["group"]}"' in common["Rank"]),
                    "TotalJobRunTime": self.now - since,
                    "TotalClaimRunTime": self.now - since,
                    "JobStart": since,
                    "EnteredCurrentState": since,
                    "EnteredCurrentActivity": since,
                }
            )
        rollup = {k: listed(child[k[5:]] for child in children) for k in self.pslot if k.startswith("Child")}
        slots.write(
            text(
                self.pslot
                | common
                | self.own_start(name)
                | left
                | rollup
                | {f"TotalSlot{k}": v for k, v in total.items()}
                | ({"GPUs": 4} if "GPUs" in common else {})
                | {"Name": quoted(f"slot1@{name}"), "NumDynamicSlots": len(children)}
            )
        )
        slots.writelines(map(text, children))

    def queue(self, jobs: TextIO) -> None:
        weights = [self.r.expovariate(1) for _ in self.clusters]
        scale = self.idle / sum(weights)
        for c, weight in zip(self.clusters, weights, strict=True):
            count = max(1, round(weight * scale))
            jobs.writelines(self.job(c, None, self.now - 3600)[1] for _ in range(count))
            lines = [
                "executable = /bin/sleep",
                "transfer_executable = false",
                f"accounting_group = {c['group']}",
                f"accounting_group_user = {c['user']}",
                f"request_cpus = {c['cpus']}",
                f"request_memory = {c['memory']}",
                f"request_disk = {c['disk']}",
                f"requirements = {self.needs(c, '$(Process)')}",
                f"rank = {c['rank']}",
            ]
            lines += (
                [f"+{k} = {v}" for k, v in c["custom"].items()]
                + ["request_gpus = 1"] * c["gpus"]
                + [f"concurrency_limits = {c['limit']}"] * bool(c["limit"])
            )
            self.write(f"setup/waiting/{c['id']:05}-{c['user']}.sub", "\n".join(lines) + f"\nqueue {count}\n")

    def accounts(self) -> None:
        submitter, account = (
            read_ads(self.recorded / "submitters.ads")[0],
            read_ads(self.recorded / "accounting.ads")[-1],
        )
        submitters = busy = accounts = commands = ""
        nowhere = quoted(f"<{NOWHERE}alias={BUSY_SCHEDD}>")
        for user, group in self.users:
            name, (running, cores, idle, idle_cores) = f"{group}.{user}@example.org", self.use[user]
            real_priority = round(max(0.5, cores * self.r.uniform(0.3, 1.5)), 3)
            own = submitter | {"Name": quoted(name), "MyCurrentTime": self.now, "LastHeardFrom": self.now}
            submitters += text(
                own | {"RunningJobs": 0, "WeightedRunningJobs": 0, "IdleJobs": idle, "WeightedIdleJobs": idle_cores}
            )
            busy += text(
                own
                | {"RunningJobs": running, "WeightedRunningJobs": cores, "IdleJobs": 0, "WeightedIdleJobs": 0}
                | {
                    "ScheddName": quoted(BUSY_SCHEDD),
                    "ScheddIpAddr": nowhere,
                    "MyAddress": nowhere,
                    "AddressV1": quoted(BUSY_SCHEDD),
                }
            )
            accounts += text(
                account
                | {
                    "Name": quoted(name),
                    "AccountingGroup": quoted(group),
                    "Priority": real_priority * 1000,
                    "ResourcesUsed": running,
                    "WeightedResourcesUsed": float(cores),
                    "LastUsageTime": self.now,
                }
            )
            commands += f"condor_userprio -setprio {name} {real_priority}\n"
        self.write("snapshot/submitters.ads", submitters + busy)
        self.write("setup/busy-submitters.ads", busy)
        self.write("snapshot/accounting.ads", accounts)
        self.write("setup/commands", commands)

    def write(self, name: str, content: str) -> None:
        (self.out / name).parent.mkdir(parents=True, exist_ok=True)
        (self.out / name).write_text(content)

    def build(self) -> None:
        policy = f"UID_DOMAIN = example.org\nGROUP_NAMES = {', '.join(GROUPS)}\nGROUP_ACCEPT_SURPLUS = true\nMATLAB_LIMIT = 40\nDB_LIMIT = 100\n"
        # The real negotiator runs minutes later, so nothing here may depend on the clock.
        policy += "PRIORITY_HALFLIFE = 1e12\n"
        policy += "".join(f"GROUP_QUOTA_DYNAMIC_{g} = {share}\n" for g, share in GROUPS.items())
        policy += "".join(
            f"NEGOTIATOR_MAX_TIME_PER_{part} = 86400\n" for part in ("CYCLE", "SUBMITTER", "SCHEDD", "PIESPIN")
        )
        policy += (
            "PREEMPTION_REQUIREMENTS = SubmitterGroupResourcesInUse < SubmitterGroupQuota && RemoteGroupResourcesInUse > RemoteGroupQuota"
            " && TotalJobRunTime > 3600\n"
            if self.shape.preemption
            else "NEGOTIATOR_CONSIDER_PREEMPTION = false\n"
        )
        self.write("snapshot/config/negotiator.conf", policy)
        with open(self.out / "snapshot/slots.ads", "w") as slots, open(self.out / "snapshot/jobs.ads", "w") as jobs:
            for number in range(self.machines):
                self.machine(number, slots, jobs)
            self.queue(jobs)
        self.accounts()
