"""Runs eyrie against real HTCondor daemons on loopback, and prints TAP. See docs/live.md.

real_pool.py EYRIE [ARCHIVE] also records the pool's replies, for the tests in tests/source.
"""

import importlib.util
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
import urllib.request
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "cases"))
from pool import MANAGER, Pool, free_port, program, wait_for

NODE = "node1.example.org"
MANAGER_CONFIG = """\
GROUP_NAMES = a, b, c
GROUP_QUOTA_a = 3
GROUP_QUOTA_b = 1
GROUP_QUOTA_c = 2
NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION = true
PREEMPTION_REQUIREMENTS = SubmitterGroupResourcesInUse < SubmitterGroupQuota && \
RemoteGroupResourcesInUse > RemoteGroupQuota
NEGOTIATOR_INTERVAL = 10
NEGOTIATOR_CYCLE_DELAY = 5
SCHEDD_INTERVAL = 3
SCHEDD_CLASSAD_USER_MAP_NAMES = Groups
CLASSAD_USER_MAPFILE_Groups = $(LOCAL_DIR)/groups.map
"""
NODE_CONFIG = """\
NUM_CPUS = 4
MEMORY = 4096
SLOT_TYPE_1 = cpus=1, memory=1024
SLOT_TYPE_1_PARTITIONABLE = false
NUM_SLOTS_TYPE_1 = 4
UPDATE_INTERVAL = 3
ENABLE_PERSISTENT_CONFIG = true
PERSISTENT_CONFIG_DIR = $(LOCAL_DIR)/spool
SETTABLE_ATTRS_ADMINISTRATOR = RANK, START
"""
QUOTA_EDIT = ("set GROUP_QUOTA_a = 1", "set GROUP_QUOTA_b = 3")
REPLIES = {
    "slots.ads": "condor_status -long",
    "schedds.ads": "condor_status -long -schedd",
    "negotiator.ads": "condor_status -long -negotiator",
    "submitters.ads": "condor_status -long -submitters",
    "jobs.ads": "condor_q -long -allusers",
    "accounting.ads": "condor_userprio -long -modular -allusers",
    "negotiator.conf": "condor_config_val -negotiator -summary",
    "schedd.conf": "condor_config_val -schedd -summary",
    "startd.conf": f"condor_config_val -startd -name {NODE} -summary",
}
REST_REPLIES = {
    **{name: f"status?query={name}" for name in ("startd", "schedd", "negotiator", "submitter", "accounting")},
    "jobs": f"jobs/{MANAGER}",
    "config": "config?daemon=negotiator",
}


class Trial:
    def __init__(self, pool, binary):
        self.pool, self.binary = pool, binary
        self.source = ("--pool", f"127.0.0.1:{pool.port}")
        self.recorded = {}
        self.checks = self.failures = 0

    def check(self, passed, what):
        self.checks += 1
        self.failures += not passed
        print("ok" if passed else "not ok", self.checks, "-", what, flush=True)

    def attempt(self, *commands, source=None):
        words = [self.binary, *(self.source if source is None else source), "--json", "--allow-apply"]
        words += [word for command in commands for word in ("-c", command)]
        environment = self.pool.environment(MANAGER) | {"EYRIE_REFRESH": "3"}
        options = {"cwd": self.pool.scratch, "stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(words, env=environment, check=False, **options)

    def eyrie(self, *commands, source=None):
        run = self.attempt(*commands, source=source)
        if run.returncode:
            raise RuntimeError(run.stderr)
        return [json.loads(line) for line in run.stdout.splitlines()]

    def value(self, *words):
        return self.pool.tool(MANAGER, "condor_config_val", *words).strip()

    def running(self):
        jobs = self.pool.ads(MANAGER, "condor_q", "-allusers", attributes="ClusterId,ProcId,JobStatus")
        return {f"{job['ClusterId']}.{job['ProcId']}" for job in jobs if job["JobStatus"] == 2}

    def settle(self):
        def full():
            slots = self.pool.ads(MANAGER, "condor_status", attributes="JobId,Activity")
            busy = {slot.get("JobId") for slot in slots if slot["Activity"] == "Busy"}
            return len(busy) == 4 and busy == self.running()

        wait_for("four running jobs", full)
        time.sleep(12)  # one more cycle, for the accountant to catch up

    def submit(self, user, group, count, seconds=100000):
        (self.pool.scratch / "job.sub").write_text(
            f"executable = /bin/sleep\narguments = {seconds}\nenvironment = SECRET=hunter2\n"
            f'accounting_group = {group}\naccounting_group_user = {user}\nrequest_memory = 128\n+Project = "of {user}"\nqueue {count}\n'
        )
        self.pool.tool(MANAGER, "condor_submit", "job.sub", user=user)

    def start(self):
        pool = self.pool
        pool.config_file(MANAGER, "10-site.conf").write_text(MANAGER_CONFIG)
        pool.config_file(NODE, "10-site.conf").write_text(NODE_CONFIG)
        (pool.home(MANAGER) / "groups.map").write_text("* ann a\n* bob b\n")
        pool.start(MANAGER, "collector")
        wait_for("the collector", pool.log(MANAGER, "CollectorLog").new_text)
        time.sleep(1)
        pool.start(MANAGER, "schedd")
        pool.start(NODE, "startd")
        wait_for("the slots", lambda: len(pool.ads(MANAGER, "condor_status", attributes="Name")) == 4)
        wait_for("the schedd", lambda: pool.ads(MANAGER, "condor_status", "-schedd", attributes="Name"))
        self.submit("ann", "a", 4)
        self.submit("bob", "b", 4)
        pool.start(MANAGER, "negotiator")
        self.settle()

    def record(self, phase):
        for name, command in REPLIES.items():
            self.recorded[f"{phase}/{name}"] = self.pool.tool(MANAGER, *command.split())

    def check_counts(self, what, source):
        slots, jobs, users = self.eyrie("slots", "jobs", "users", source=source)
        real_slots = self.pool.ads(MANAGER, "condor_status", attributes="Name")
        real_jobs = self.pool.ads(MANAGER, "condor_q", "-allusers", attributes="ClusterId,ProcId,JobStatus")
        self.check(
            (len(slots), len(jobs)) == (len(real_slots), len(real_jobs)),
            f"{what}: {len(slots)} slots and {len(jobs)} jobs, as condor_status and condor_q count",
        )
        lines = self.pool.tool(MANAGER, "condor_userprio", "-allusers", "-af", "Name", "WeightedResourcesUsed")
        real_use = {name: float(use) for name, use in map(str.split, lines.splitlines()) if "@" in name}
        use = {user["submitter"]: user["in_use"] for user in users}
        self.check(use == real_use, f"{what}: use is {use}, as condor_userprio says")

    def check_effect(self, what, *commands):
        """The last command changes the pool; the schedd itself says who was evicted."""
        before = self.running()
        *_, score, journal = self.eyrie(*commands, "score --wait", "journal")
        evicted, predicted = before - self.running(), journal[0]["evictions"]
        self.check(len(evicted) == predicted > 0, f"{what}: predicted {predicted} evictions, saw {sorted(evicted)}")
        self.check(score["missed"] == 0 < score["agreed"], f"{what}: scored {score['scores'][0]}")

    def check_restd(self):
        if not importlib.util.find_spec("condor_restd"):
            self.check(True, "htcondor-restd # SKIP it is not on PYTHONPATH")
            return
        self.with_restd({}, self.check_whole_restd)
        limits = {"_CONDOR_RESTD_MAX_JOBS": "6", "_CONDOR_RESTD_HIDE_JOB_ATTRS": "Project"}
        self.with_restd(limits, self.check_limited_restd)

    def with_restd(self, knobs, then):
        port = free_port()
        environment = self.pool.environment(MANAGER) | knobs | {"PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        words = [sys.executable, "-B", Path(__file__).with_name("restd.py"), str(port)]
        with (self.pool.scratch / "restd.log").open("w") as log:
            server = subprocess.Popen(words, env=environment, stdout=subprocess.DEVNULL, stderr=log)
        source = ("--url", f"http://127.0.0.1:{port}")
        try:
            wait_for("htcondor-restd", lambda: self.attempt("pool", source=source).returncode == 0)
            then(source)
        finally:
            server.terminate()
            server.wait()

    def check_whole_restd(self, source):
        self.check_counts("restd", source)
        plans = [self.eyrie(*QUOTA_EDIT, "plan", source=each)[-1] for each in (source, self.source)]
        costs = [(plan["evictions"], plan["starts"]) for plan in plans]
        self.check(costs[0] == costs[1], f"restd: the quota edit evicts and starts {costs[0]}, as through the tools")
        self.check_projected_restd(source)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for name, path in REST_REPLIES.items():
            self.recorded[f"rest/{name}.json"] = opener.open(f"{source[1]}/v1/{path}").read().decode()

    def check_projected_restd(self, source):
        """Waiting for a score makes eyrie refresh."""
        before, _, after, _, _, plan = self.eyrie("jobs", "score --wait", "jobs", *QUOTA_EDIT, "plan", source=source)
        statuses = re.findall(r"projection=\S+ HTTP\S+ (\d+)", (self.pool.scratch / "restd.log").read_text())
        same = [job["status"] for job in before] == [job["status"] for job in after]
        self.check(set(statuses) == {"200"} and same, f"restd: {len(statuses)} projected queries give the same jobs")
        self.check(plan["costs"]["evictions"] == 2, "restd: and the plan after them is the same")

    def check_limited_restd(self, source):
        said = self.attempt("set RANK = Project == 1", source=source).stderr
        self.check("gave 6 jobs" in said, "restd: a list that RESTD_MAX_JOBS cut is reported")
        self.check("was left out" in said, "restd: an edit that reads a redacted attribute is refused")

    def check_quota(self):
        managed = self.pool.config_file(MANAGER, "zz-eyrie.conf")
        self.eyrie(*QUOTA_EDIT, "plan --out quota.plan")
        self.check_effect("quota edit", "apply --yes quota.plan")
        self.check(self.value("-negotiator", "GROUP_QUOTA_a") == "1", "the negotiator has the new quota")
        self.settle()
        self.record("after")
        self.check_effect("quota undo", "undo --yes")
        self.check(self.value("-negotiator", "GROUP_QUOTA_a") == "3" and not managed.exists(), "the old quota is back")

    def check_rank(self):
        self.submit("cat", "c", 2)
        self.settle()
        self.check_effect("RANK edit on another host", 'set RANK = Owner == "cat"', "apply --yes")
        self.eyrie("undo --yes")
        self.check("RANK =" not in self.value("-startd", "-name", NODE, "-summary"), "the RANK edit is undone")

    def check_all_or_none(self):
        override = self.pool.config_file(MANAGER, "zzz-late.conf")
        override.write_text("GROUP_QUOTA_a = 3\n")
        said = self.attempt(*QUOTA_EDIT, "apply --yes").stderr
        self.check("zzz-late.conf" in said and "rolled back" in said, "a file that overrides an edit is named")
        override.unlink()
        said = self.attempt("set GROUP_QUOTA_c = 1", "set MAXJOBRETIREMENTTIME = 5", "apply --yes").stderr
        kept = self.value("GROUP_QUOTA_c") == "2"
        self.check("rolled back" in said and kept, "a knob that the startd refuses takes the rest back with it")

    def check_other_edits(self):
        (self.pool.scratch / "groups.map").write_text("* ann b\n")
        (self.pool.scratch / "rule.conf").write_text("JOB_TRANSFORM_Tag @=end\n  SET Tag 1\n  SET Tag2 2\n@end\n")
        edits = ("userprio -setfactor a.ann 77", "userprio -setceil b.bob 3", "stage --map groups.map")
        edits += ("stage rule.conf --on schedd", "set --on negotiator Helper = 5", f"drain -fast {NODE}")

        def state():
            lines = self.pool.tool(MANAGER, "condor_userprio", "-allusers", "-af", "Name", "PriorityFactor")
            slots = self.pool.ads(MANAGER, "condor_status", attributes="Draining,Name")
            return (
                "a.ann@example.org 77" in lines,
                (self.pool.home(MANAGER) / "groups.map").read_text() == "* ann b\n",
                "SET Tag2 2" in self.value("-schedd", "-summary"),
                "Helper = 5" in self.value("-negotiator", "-summary"),
                all(slot.get("Draining") for slot in slots),
            )

        self.eyrie(*edits, "apply --yes")
        wait_for("the edits", lambda: all(state()))
        self.check("Helper" not in self.value("-schedd", "-summary"), "priorities, a map, a transform and a drain")
        self.eyrie("undo --yes")
        wait_for("the undo", lambda: not any(state()))
        self.check(self.eyrie("journal")[0][0]["outcome"] == "applied", "and their undo")

    def check_history(self):
        self.pool.tool(MANAGER, "condor_rm", "-all")
        self.submit("dan", "a", 6, seconds=2)

        def finished():
            return self.pool.tool(MANAGER, "condor_history", "-af", "JobStatus").split().count("4")

        wait_for("six finished jobs", lambda: finished() == 6, seconds=180)
        live, _ = self.eyrie("forecast 10m", "capture --anonymize saved")
        (saved,) = self.eyrie("forecast 10m", source=("--snapshot", "saved"))
        self.check("the 6 finished jobs" in live["model"][0], f"history: {' '.join(live['model'])}")
        self.check(saved["model"][0] == live["model"][0], "history: a capture has the same run times")
        text = (self.pool.scratch / "saved" / "history.ads").read_text()
        leaks = re.findall(r"\b(?:dan|node1|example\.org|hunter2|127\.0\.0\.1)\b", text)
        self.check(not leaks, f"history: an anonymized capture keeps no name or secret {leaks}")

    def run(self):
        self.start()
        self.record("before")
        self.check_counts("--pool", self.source)
        self.check_counts("no source", ())
        self.check_restd()
        self.check_all_or_none()
        self.check_quota()
        self.check_rank()
        self.check_other_edits()
        self.check_history()
        print(f"1..{self.checks}")

    def save(self, path):
        places = {
            self.pool.scratch: "/pool",
            program("condor_procd").parent: "/usr/sbin",
            self.pool.sbin.parent: "/usr",
        }
        with tarfile.open(path, "w:xz") as archive:
            for name, text in self.recorded.items():
                for place, usual in places.items():
                    text = text.replace(str(place), usual)
                member = tarfile.TarInfo(name)
                member.size = len(text.encode())
                archive.addfile(member, io.BytesIO(text.encode()))


def main(binary, archive=None):
    if os.geteuid() == 0:
        sys.exit("Run this as an ordinary user: as root, HTCondor's daemons switch accounts.")
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(Pool(Path(scratch)), str(Path(binary).resolve()))
        try:
            trial.run()
        finally:
            if archive:
                trial.save(archive)
            trial.pool.close()
    sys.exit(trial.failures > 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
