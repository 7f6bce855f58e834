"""Applying, undoing and scoring, with the faults that they must survive."""

import fcntl
import json
import os
import re

from harness import QUOTA_EDIT, WIDE_EDIT, allow, main, state

CHANGES = r"-set|-unset|condor_reconfig|condor_drain"


def assert_untouched(pool):
    assert not any(state(pool)) and not re.search(CHANGES, pool.read("calls"))


def test_a_pool_is_read_only_unless_allowed(pool):
    pool.refuses("read-only", *QUOTA_EDIT, "apply --yes")
    pool.refuses("read-only", "undo --yes")
    assert_untouched(pool)
    assert not pool.journal.exists()


def test_the_evictions_must_be_confirmed(pool):
    allow(pool)
    assert "Evicts 2 jobs" in pool.refuses("add --evictions 2", *QUOTA_EDIT, "apply")
    pool.refuses("evicts 2, not 1", *QUOTA_EDIT, "apply --evictions 1")
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\n")
    pool.refuses("that is not the number", *QUOTA_EDIT, "apply", stdin=terminal)
    assert_untouched(pool)
    os.write(keyboard, b"2\n")
    assert pool.attempt(*QUOTA_EDIT, "apply", stdin=terminal).returncode == 0 and pool.managed.exists()


def test_every_part_is_applied_journalled_and_undone(pool):
    allow(pool)
    os.chmod(pool.folder / "groups.map", 0o640)
    entry = pool.run(*WIDE_EDIT, "apply --yes", "journal")[0]
    assert all(state(pool)) and (pool.folder / "groups.map").stat().st_mode & 0o777 == 0o640
    assert (entry["outcome"], entry["evictions"]) == ("applied", 4) and "GROUP_QUOTA_a = 1" in entry["changes"]
    assert isinstance(entry["time"], int)
    assert re.search("GROUP_QUOTA_a +1 → 3", pool.refuses("confirm the evictions", "undo")) and all(state(pool))
    assert pool.run("undo --yes", "journal")[0]["undoes"] == 1 and not any(state(pool))
    pool.refuses("no apply to undo", "undo --yes")


def test_the_managed_file_holds_each_knob_once(pool):
    allow(pool)
    pool.run(*QUOTA_EDIT, "set --on negotiator Helper = 5", "apply --yes", "set GROUP_QUOTA_a = 2", "apply --yes")
    assert re.findall(r"(?m)^GROUP.*", pool.managed.read_text()) == ["GROUP_QUOTA_b = 3", "GROUP_QUOTA_a = 2"]
    assert "if $(IsNegotiator)\nHelper = 5\nendif\n" in pool.managed.read_text()
    pool.run("undo --yes")
    assert pool.running("negotiator", "GROUP_QUOTA_a") == "1"
    pool.managed.write_text(pool.managed.read_text() + "# mine\n")
    pool.refuses("has changed since that apply", "undo --yes")


def test_a_guard_blocks_a_real_apply(pool):
    allow(pool)
    guard = 'guard keep: never-evict Owner == "ann"'
    pool.refuses("breaks the guard keep", guard, *QUOTA_EDIT, "apply --yes", status=3)
    pool.attempt(guard, *QUOTA_EDIT, "plan --out guarded.json")
    pool.refuses("breaks the guard keep", "apply --yes guarded.json", status=3)
    assert_untouched(pool)
    pool.run(guard, *QUOTA_EDIT, "apply --yes --override keep")
    assert pool.managed.exists()


def test_fresh_data_can_stop_an_apply(pool):
    allow(pool)
    # The pool first looks as if the edit had had its effect, and then as it did before.
    for name in ("slots.ads", "jobs.ads", "accounting.ads", "submitters.ads"):
        before, after = pool.read(f"before/{name}"), pool.read(f"after/{name}")
        pool.write(f"before/{name}", after)
        pool.write(f"after/{name}", before)
    pool.fault("move-on 1 -startd .* -summary")
    pool.refuses("evictions have grown from 0 to 2", *QUOTA_EDIT, "apply --yes")
    pool.fault("fail 2 condor_q")
    pool.refuses("does not answer now", *QUOTA_EDIT, "apply --yes")
    assert_untouched(pool)


def test_a_saved_plan_holds_only_while_the_policy_does(pool):
    pool.run(*QUOTA_EDIT, "plan --out plan.json")
    allow(pool)
    pool.edit("negotiator.running", "GROUP_QUOTA_c = 2", "GROUP_QUOTA_c = 1")
    pool.refuses("the policy of the negotiator has changed", "apply --yes plan.json")
    pool.refuses("has changed in", *QUOTA_EDIT, "apply --yes")
    assert_untouched(pool)
    pool.edit("negotiator.running", "GROUP_QUOTA_c = 1", "GROUP_QUOTA_c = 2")
    pool.run("apply --evictions 2 plan.json")
    assert pool.running("negotiator", "GROUP_QUOTA_b") == "3"


def test_a_restart_is_no_change_of_policy(pool):
    running = pool.read("startd.running")
    pool.write("startd.running", f"{running}\n# from <Environment>\nANCESTOR_7 = 8:100:1\n")
    pool.run(*QUOTA_EDIT, "plan --out plan.json")
    pool.edit("startd.running", "8:100:1", "9:200:2")
    allow(pool)
    pool.run("apply --yes plan.json")
    assert pool.running("negotiator", "GROUP_QUOTA_b") == "3"


def test_a_digest_that_counts_the_masters_marks_holds_too(pool):
    def fnv(data):
        digest = 0xCBF29CE484222325
        for byte in data:
            digest = (digest ^ byte) * 0x100000001B3 % 2**64
        return digest

    pool.write("negotiator.running", pool.read("negotiator.running") + "\n# from <Environment>\nANCESTOR_7 = 8:100:1\n")
    pool.run(*QUOTA_EDIT, "plan --out plan.json")
    digest = json.loads(pool.read("plan.json"))["policy"]["negotiator"]
    marked = (int(digest, 16) + fnv(b"ancestor_7\x008:100:1\0")) % 2**64
    pool.edit("plan.json", digest, f"{marked:016x}")
    allow(pool)
    pool.run("apply --yes plan.json")
    assert pool.running("negotiator", "GROUP_QUOTA_b") == "3"


def test_what_cannot_be_applied_stops_all_of_it(pool):
    allow(pool)
    pool.write("job.sub", "executable = /bin/true\nqueue\n")
    pool.write("other.map", "* ann b\n")
    pool.write("lines.conf", "START @=end\n true\n && true\n@end\n")
    pool.write("program.conf", "include command : /bin/true\n")
    refusals = {
        "stage program.conf": "not all of program.conf",
        "submit --as ann job.sub": "imagined jobs",
        "stage --map other.map": "no daemon's config names",
        "stage lines.conf": "several lines",
        "set --on negotiator Note = a\nALLOW_WRITE = *": "line break",
        "set --on negotiator Note = a\\": "cannot be written",
        "set --on node1 Note = a\x1bb": "cannot be written",
        "userprio -setfactor 'a b@example.org' 5": "is not a name",
    }
    for command, message in refusals.items():
        pool.refuses(message, *QUOTA_EDIT, command, "apply --yes")
    pool.fault("fail 0 -startd")
    pool.refuses("was not read", *WIDE_EDIT, "apply --yes")
    pool.fault("fail 0 nothing")
    pool.edit("startd.running", "ENABLE_PERSISTENT_CONFIG = true", "")
    pool.refuses("does not have ENABLE_PERSISTENT_CONFIG", *WIDE_EDIT, "apply --yes")
    assert_untouched(pool)


def test_an_overriding_file_is_named_before_any_reconfig(pool):
    allow(pool)
    pool.write("config.d/zzz.conf", "GROUP_QUOTA_b = 1\n")
    assert "rolled back" in pool.refuses("GROUP_QUOTA_b = 1, from " + str(pool.folder), *WIDE_EDIT, "apply --yes")
    assert_untouched(pool)


def test_a_step_that_fails_is_rolled_back(pool):
    allow(pool)
    faults = {
        "fail 0 -startd .* -(un)?set": "condor_config_val failed",
        "ignore 1 -setfactor": "did not take -setfactor",
        "fail 1 condor_reconfig -daemon negotiator": "condor_reconfig failed",
        "fail 1 condor_drain": "condor_drain failed",
    }
    for fault, message in faults.items():
        pool.fault(fault)
        assert "was rolled back" in pool.refuses(message, *WIDE_EDIT, "drain node1", "apply --yes")
        assert not any(state(pool)), fault
    assert [entry["outcome"] for entry in pool.run("journal")] == ["rolled back"] * len(faults)


def test_a_daemon_that_does_not_take_a_value_is_rolled_back(pool):
    allow(pool)
    pool.environment["EYRIE_TIMEOUT"] = "10"
    pool.fault("ignore 1 condor_reconfig")
    pool.refuses("the negotiator still has GROUP_QUOTA_a = 3", *QUOTA_EDIT, "apply --yes")
    assert not any(state(pool))


def test_new_slots_say_that_they_need_a_restart(pool):
    allow(pool)
    plan = pool.run("set NUM_SLOTS_TYPE_1 = 2", "plan")
    assert plan["costs"]["evictions"] == 4 and any("restart" in note for note in plan["notes"])
    notes = pool.run("set NUM_SLOTS_TYPE_1 = 2", "apply --evictions 4")["notes"]
    assert notes[-1].endswith("condor_restart -daemon startd -name node1.example.org")
    assert pool.run("undo --yes")["notes"][-1] == notes[-1]
    done = pool.attempt("set NUM_SLOTS_TYPE_1 = 2", "apply --yes")
    assert done.stderr.count("eyrie: New slots") == 1 and "Assumed: New slots" not in done.stderr


def test_lint_finds_a_restart_that_is_owed(pool):
    def owed():
        return [finding["problem"] for finding in pool.run("lint") if finding["rule"] == "restart-owed"]

    assert not owed()
    running = pool.read("startd.running")
    for lines, knob in (
        ("MACHINE_RESOURCE_Licences = 2", "MACHINE_RESOURCE_Licences"),
        ("SLOT_TYPE_1_PARTITIONABLE = true", "NUM_SLOTS_TYPE_1"),
        ("NUM_SLOTS_TYPE_2 = 1\nSLOT_TYPE_2 = 100%\nSLOT_TYPE_2_BACKFILL = true", "NUM_SLOTS_TYPE_2"),
    ):
        pool.write("startd.running", f"{running}\n{lines}\n")
        assert owed() == [f"The slots are not those that {knob} asks for."]


def test_a_plan_names_ads_that_a_restart_left_behind(pool):
    def assumed():
        return " ".join(pool.run("plan")["assumptions"])

    assert "left from before" not in assumed() and "COOL_DOWN" not in assumed()
    pool.write(
        "before/slots.ads", pool.read("before/slots.ads").replace("DaemonStartTime = 17", "DaemonStartTime = 16", 3)
    )
    pool.edit("schedd.running", ": (0))", ": (60))")
    assert "left from before a startd restarted (3, first on node1" in assumed() and "COOL_DOWN" in assumed()


def test_a_transform_goes_beside_the_one_that_htcondor_appends(pool):
    allow(pool)
    before = pool.running("schedd", "JOB_TRANSFORM_NAMES")
    for name in ("One", "Two"):
        listing = f"set JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) {name}"
        pool.run(f"set JOB_TRANSFORM_{name} = SET {name} 1", listing, "apply --yes")
    assert pool.running("schedd", "JOB_TRANSFORM_NAMES") == before.replace("PelicanRetry", "One Two PelicanRetry")
    pool.run("undo --yes", "undo --yes")
    assert pool.running("schedd", "JOB_TRANSFORM_NAMES") == before


def test_two_consoles_cannot_apply_at_once(pool):
    allow(pool)
    pool.journal.parent.mkdir()
    with pool.journal.open("w") as journal:
        fcntl.flock(journal, fcntl.LOCK_EX)
        pool.refuses("another eyrie is applying", *QUOTA_EDIT, "apply --yes")
    assert_untouched(pool)


def test_a_full_disk_leaves_the_old_config(pool):
    allow(pool)
    pool.run(*WIDE_EDIT, "apply --yes")
    lines = pool.journal.read_bytes().splitlines(keepends=True)
    pool.run("undo --yes")
    for kept in (0, 1, 3, len(lines) - 1):
        pool.journal.unlink()
        pool.refuses("cannot write", *WIDE_EDIT, "apply --yes", room=len(b"".join(lines[:kept])) + 5)
        assert not any(state(pool)), kept
        assert all(entry["outcome"] == "rolled back" for entry in pool.run("journal"))


def test_a_torn_last_line_is_dropped_from_the_journal(pool):
    allow(pool)
    pool.journal.parent.mkdir()
    pool.journal.write_text('{"format":"eyrie jour')
    assert [entry["outcome"] for entry in pool.run(*QUOTA_EDIT, "apply --yes", "journal")] == ["applied"]


def test_the_score_counts_what_the_pool_then_did(pool):
    allow(pool)
    for name in ("negotiator.running", "before/negotiator.conf"):
        pool.edit(name, "NEGOTIATOR_INTERVAL = 10", "NEGOTIATOR_INTERVAL = 1")
    score = pool.run(*QUOTA_EDIT, "apply --yes", "score --wait")
    misses = sorted(miss["miss"] for miss in score["misses"])
    assert misses == ["was predicted to be evicted, and was not"] * 2 + ["was predicted to start, and did not"] * 2
    pool.run("undo --yes")
    pool.fault("move-on 1 condor_reconfig")
    score = pool.run(*QUOTA_EDIT, "apply --yes", "score --wait")
    assert (score["agreed"], score["missed"]) == (4, 0)
    assert [(entry["agreed"], entry["missed"]) for entry in pool.run("journal")] == [(4, 0), (None, None), (0, 4)]


def test_the_score_shows_what_was_not_predicted(pool):
    pool.edit("negotiator.running", "NEGOTIATOR_INTERVAL = 10", "NEGOTIATOR_INTERVAL = 1")
    pool.fault("move-on 2 -negotiator .* -summary")
    misses = sorted(miss["miss"] for miss in pool.run("score --wait")["misses"])
    assert misses == ["started, which was not predicted"] * 2 + ["was evicted, which was not predicted"] * 2


def test_the_score_passes_over_a_refused_start_and_an_arrival(pool):
    pool.edit("negotiator.running", "NEGOTIATOR_INTERVAL = 10", "NEGOTIATOR_INTERVAL = 1")
    ads = pool.read("after/jobs.ads").strip().split("\n\n")
    arrival = ads[5].replace("ClusterId = 2", "ClusterId = 9").replace("QDate = 1", "QDate = 9")
    ads[5] = ads[5].replace("\nJobStatus = 2", "\nJobStatus = 1")
    pool.write("after/jobs.ads", "\n\n".join([*ads, arrival]) + "\n")
    pool.fault("move-on 2 -negotiator .* -summary")
    score = pool.run("score --wait")
    assert [miss["job"] for miss in score["misses"]] == ["2.2"] and score["scores"][0]["unforeseeable"] == 2


main(globals())
