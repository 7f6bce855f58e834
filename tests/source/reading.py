"""Reading a pool through the tools, and writing captures, exports and saved plans."""

import json
import re
import shutil
import subprocess
import time

from harness import DATA, QUOTA_EDIT, main


def test_with_no_source_it_reads_the_local_pool(pool):
    assert (len(pool.run("slots")), len(pool.run("jobs"))) == (4, 8)
    use = {user["submitter"]: user["in_use"] for user in pool.run("users")}
    assert use == {"a.ann@example.org": 3, "b.bob@example.org": 1}
    assert "-pool" not in pool.read("calls")


def test_without_the_tools_it_is_the_demo_or_an_error(pool):
    (pool.folder / "bin" / "condor_status").unlink()
    assert len(pool.run("slots")) > 100
    pool.options = ["--pool", "cm.example.org"]
    pool.refuses("cannot run condor_status: it is not on PATH", "slots")


def test_every_query_goes_to_the_named_pool(pool):
    pool.options = ["--pool", "cm.example.org:9618"]
    assert pool.run(*QUOTA_EDIT, "plan")["costs"]["evictions"] == 2
    local = [call for call in pool.read("calls").splitlines() if "-pool cm.example.org:9618" not in call]
    assert local == ["condor_config_val FULL_HOSTNAME", "condor_config_val LOCAL_CONFIG_DIR"]


def test_a_name_never_becomes_an_option(pool):
    pool.edit("before/schedds.ads", 'Name = "cm.example.org"', 'Name = "-help"')
    assert "'-help' is not a name" in pool.attempt("pool").stderr
    pool.options = ["--pool=-help"]
    pool.refuses("'-help' is not a name", "pool")
    assert "-help" not in pool.read("calls")


def test_a_collector_that_fails_hangs_or_dies_is_an_error(pool):
    for action, message in (("fail", "failed: CEDAR:6001"), ("die", "died: Killed")):
        pool.fault(f"{action} 0 condor_status -long$")
        pool.refuses(f"condor_status {message}", "slots")
    pool.fault("hang 0 condor_status")
    pool.environment["EYRIE_TIMEOUT"] = "1"
    pool.refuses("condor_status did not finish in 1 s", "slots")


def test_output_that_is_not_ads_is_an_error(pool):
    pool.write("before/slots.ads", "Please log in first\n")
    pool.refuses("what condor_status printed is not ads: expected an attribute", "slots")


def spoil(pool, name, index, change):
    ads = pool.read(f"before/{name}.ads").strip().split("\n\n")
    ads[index] = change(ads[index])
    pool.write(f"before/{name}.ads", "\n\n".join(ads) + "\n")


def skipped(pool):
    return [line for line in pool.run("plan")["assumptions"] if line.startswith("Skipped")]


def test_one_bad_job_ad_is_skipped_counted_and_named(pool):
    whole, jobs = pool.read("before/jobs.ads"), [job["job"] for job in pool.run("jobs")]
    for change, cause in (
        (lambda ad: "Wish = (\n" + ad, "Wish: "),
        (lambda ad: ad + "\nnot an attribute", "expected an attribute"),
        (lambda ad: f"Wish = {'(' * 100000}1{')' * 100000}\n{ad}", "Wish: "),
        (lambda ad: f'Wish = "{"x" * (9 << 20)}"\n{ad}', "an attribute is longer than"),
        (lambda ad: re.sub(r"(?m)^(User|Owner) = .*\n", "", ad), "it has neither User nor Owner"),
    ):
        pool.write("before/jobs.ads", whole)
        spoil(pool, "jobs", 6, change)
        (sentence,) = skipped(pool)
        assert sentence.startswith(f"Skipped 1 bad job ad: cm.example.org#{jobs[6]} ({cause}"), sentence
        assert [job["job"] for job in pool.run("jobs")] == jobs[:6] + jobs[7:]


def test_bad_ads_of_every_kind_leave_the_rest_and_a_capture_that_opens(pool):
    spoil(pool, "slots", 0, lambda ad: f"{ad}\n\n{ad}")
    spoil(pool, "slots", 2, lambda ad: re.sub(r"(?m)^Name = .*\n", "", ad))
    spoil(pool, "jobs", 7, lambda ad: f"{ad}\n\n" * 7 + ad)
    spoil(pool, "submitters", 0, lambda ad: ad + "\nWish = ]")
    slots, submitters, jobs = said = skipped(pool)
    assert "2 bad slot ads: slot1@node1.example.org (an earlier ad has the same name), node1.example.org (it" in slots
    assert "1 bad submitter ad: " in submitters and "7 bad job ads: " in jobs and jobs.endswith(", and 2 more.")
    assert slots in pool.attempt("capture saved").stderr
    pool.options = ["--snapshot", "saved"]
    assert skipped(pool) == said and (len(pool.run("slots")), len(pool.run("jobs"))) == (3, 8)


def test_a_silent_schedd_is_named_in_every_plan(pool):
    for action in ("fail", "die"):
        pool.fault(f"{action} 0 condor_q")
        done = pool.attempt("jobs", "plan")
        jobs, plan = map(json.loads, done.stdout.splitlines())
        assert "The schedd cm.example.org did not answer" in done.stderr
        assert any("The schedd cm.example.org did not answer" in line for line in plan["assumptions"])
        assert [job["status"] for job in jobs] == ["running"] * 4


def test_a_large_pool_is_asked_only_for_the_config_that_is_needed(pool):
    idle = re.sub(r"(?m)^(State = ).*", r'\1"Owner"', pool.read("before/slots.ads").split("\n\n")[0])
    idle = re.sub(r"(?m)^(Start = ).*", r"\1false", re.sub(r"(?m)^(Remote\w+|\w*JobId) = .*\n", "", idle))
    others = "".join(idle.replace("node1.", f"spare{n}.") + "\n\n" for n in range(30))
    pool.write("before/slots.ads", others + pool.read("before/slots.ads"))

    def asked(*commands):
        pool.write("calls", "")
        pool.run(*commands)
        return re.findall(r"-startd -name (\w+)", pool.read("calls"))

    assert asked("slots") == []
    assert asked("set --on spare7 PREEMPT = true") == ["spare7"]
    assert asked(*QUOTA_EDIT, "plan") == ["node1"]


def test_a_live_pool_is_never_simulated(pool):
    pool.refuses("keeps its own time", "cycle")
    pool.refuses("keeps its own time", "advance 1h")


def test_a_capture_gives_the_same_plan_and_keeps_no_secret(pool):
    live = pool.run(*QUOTA_EDIT, "plan")
    assert set(pool.run("capture saved")["left_out"]) == {"PublicClaimId", "Args", "Environment"}
    assert not re.search("hunter2|ClaimId", pool.read("saved/jobs.ads") + pool.read("saved/slots.ads"))
    assert pool.read("saved/maps/groups.map") == pool.read("groups.map")
    pool.refuses("is not empty", "capture saved")
    pool.options = ["--snapshot", "saved"]
    assert pool.run(*QUOTA_EDIT, "plan") == live
    for command in ("set RANK = size(Args)", "jobs --where 'Environment > 1'", "guard never-evict args == 1"):
        pool.refuses("was left out", command)


def test_a_capture_keeps_what_policy_reads_and_what_was_missing(pool):
    pool.write("startd.running", pool.read("startd.running") + 'PREEMPT = TARGET.Args == "x"\n')
    pool.fault("fail 0 condor_userprio")
    assert "Args" not in pool.run("capture saved")["left_out"]
    pool.options = ["--snapshot", "saved"]
    assert any("negotiator cm.example.org did not answer" in line for line in pool.run("plan")["assumptions"])


def test_an_anonymized_capture_has_no_name_and_the_same_plan(pool):
    pool.write("startd.running", pool.read("startd.running") + 'FRIENDS = bob\nPREEMPT = Owner == "ann" && false\n')
    live = pool.run(*QUOTA_EDIT, "plan")
    pool.run("capture --anonymize saved")
    text = "".join(f"{path} {path.read_text()}" for path in (pool.folder / "saved").rglob("*.*") if path.is_file())
    assert not re.findall(r"\b(ann|bob|node1|cm|example\.org|127\.0\.0\.1)\b", text)
    assert "FRIENDS = user00002" in text and 'Owner == "user00001"' in text
    pool.options = ["--snapshot", "saved"]
    plan = pool.run(*QUOTA_EDIT, "plan")
    assert plan["shares"] == live["shares"] and plan["evictions"] == live["evictions"] == 2


def test_anonymizing_is_refused_where_it_would_change_the_plan(pool):
    pool.write("startd.running", pool.read("startd.running") + 'PREEMPT = regexp("^an", Owner)\n')
    pool.refuses("another plan", "capture --anonymize saved")
    assert not list(pool.folder.glob("saved*"))


def test_policy_that_matches_part_of_a_schedds_name_is_noticed(pool):
    constraint = 'NEGOTIATOR_SUBMITTER_CONSTRAINT = regexp("^c", ScheddName)\n'
    pool.write(
        "negotiator.running", pool.read("negotiator.running") + constraint + "GROUP_QUOTA_b = 3\nGROUP_QUOTA_a = 1\n"
    )
    pool.refuses("another plan", "capture --anonymize saved")


def finish_jobs(pool):
    """Six jobs of 90 seconds, of a user and on a machine that the pool no longer has."""
    job = pool.read("before/jobs.ads").split("\n\n")[0].replace("ann", "zoe")
    now = int(time.time())
    facts = {"JobStatus": 4, "QDate": now - 200, "JobCurrentStartDate": now - 190, "CompletionDate": now - 100}
    facts |= {"LastRemoteHost": '"slot1@gone.example.net"', "Requirements": "Wish", "Wish": "Deep", "Deep": "true"}
    job = re.sub(rf"(?m)^({'|'.join(facts)}|ClusterId) = .*\n", "", job + "\n")
    job += "".join(f"{name} = {value}\n" for name, value in facts.items())
    oldest = re.sub(r"(?m)(Date = )(\d+)$", lambda date: f"{date[1]}{int(date[2]) - 3500}", job)
    ads = [oldest] + [job] * 5
    pool.write("before/history.ads", "".join(f"{ad}ClusterId = {90 + n}\n\n" for n, ad in enumerate(ads)))


def model(pool):
    return " ".join(pool.run("forecast 10m --seeds 1")["model"])


def test_a_forecast_alone_reads_the_history_and_only_what_it_needs(pool):
    finish_jobs(pool)
    pool.run("slots", *QUOTA_EDIT, "plan", "forecast 10m --history before/history.ads")
    assert "condor_history" not in pool.read("calls")
    said = model(pool)
    assert "the 6 finished jobs of the history (median 90 seconds)" in said
    assert int(re.search(r"The (\d+) jobs submitted in the last 6\d minutes arrive again", said)[1]) >= 5
    assert "lack Requirements" not in said
    call = re.findall("condor_history.*", pool.read("calls"))[-1]
    assert call.startswith("condor_history -name cm.example.org -long -match 10000 -attributes ")
    asked = set(call.split()[-1].split(","))
    assert {"CompletionDate", "Wish", "Deep"} <= asked and not {"Environment", "Args", "Project"} & asked


def test_every_schedd_is_asked_for_its_history(pool):
    finish_jobs(pool)
    schedd = pool.read("before/schedds.ads")
    pool.write("before/schedds.ads", schedd + "\n" + schedd.replace("cm.example.org", "ap.example.org"))
    pool.fault("fail 0 -name ap.example.org")
    said = model(pool)
    assert "The schedd ap.example.org gave no history" in said and "the 6 finished jobs" in said


def test_a_forecast_says_why_it_has_no_history(pool):
    finish_jobs(pool)
    for action, cause in (("fail", "failed: CEDAR"), ("die", "died"), ("hang", "did not finish in 5 s")):
        pool.fault(f"{action} 0 condor_history")
        pool.environment["EYRIE_TIMEOUT"] = "5" if action == "hang" else "60"
        said = model(pool)
        assert f"gave no history (condor_history {cause}" in said and "for want of a history" in said
    pool.fault("fail 0 condor_history")
    assert "finished jobs are missing" in pool.attempt("capture saved").stderr
    pool.options = ["--snapshot", "saved"]
    assert "gave no history (condor_history failed" in model(pool)


def test_a_capture_carries_the_history(pool):
    finish_jobs(pool)
    pool.run("capture saved")
    assert "zoe" in pool.read("saved/history.ads") and "Project" in pool.read("saved/history.ads")
    assert not re.search("hunter2|ClaimId|(?m:^Args)", pool.read("saved/history.ads"))
    pool.options = ["--snapshot", "saved"]
    pool.run("capture --anonymize renamed")
    assert not re.findall(r"\b(zoe|gone|cm|example\.(org|net))\b", pool.read("renamed/history.ads"))
    pool.options = ["--snapshot", "renamed"]
    assert "the 6 finished jobs of the history (median 90 seconds)" in model(pool)


def test_a_full_disk_leaves_no_capture(pool):
    pool.refuses("cannot write", "capture saved", room=5000)
    assert not list(pool.folder.glob("saved*"))


def test_export_writes_files_for_each_host(pool):
    (pool.folder / "new").mkdir()
    pool.write("new/groups.map", "* ann a\n* bob a\n")
    edits = ("set RANK = 1", "stage --map new/groups.map", 'userprio -setceil "x\';y@example.org" 2', "drain node1")
    files = pool.run(*QUOTA_EDIT, *edits, "set NUM_SLOTS_TYPE_1 = 2", "export out")["files"]
    manager, node = (
        next(name for name in files if name.startswith(host + ".example.org/zz")) for host in ("cm", "node1")
    )
    assert "\nGROUP_QUOTA_a = 1\n" in pool.read(f"out/{manager}") and "\nRANK = 1\n" in pool.read(f"out/{node}")
    assert pool.read("out/cm.example.org/groups.map") == pool.read("new/groups.map")
    assert "-GROUP_QUOTA_a = 3\n+GROUP_QUOTA_a = 1\n" in pool.read("out/changes.diff")
    assert "@@ -2,1 +2,1 @@\n-* bob b\n+* bob a\n" in pool.read("out/changes.diff")
    script = pool.read("out/commands.sh")
    assert "condor_restart -daemon startd -name node1.example.org" in script
    echo = "".join(f'{tool}() {{ echo "$@"; }}\n' for tool in set(re.findall(r"(?m)^condor_\w+", script)))
    said = subprocess.run(["/bin/sh", "-c", echo + script], capture_output=True, text=True, check=True).stdout
    assert "-setceil x';y@example.org 2\n" in said and "-graceful node1.example.org\n" in said
    assert not pool.managed.exists()


def test_stored_files_of_version_1_still_open(pool):
    pool.options = ["--snapshot", str(DATA / "capture-1")]
    assert any("did not answer" in line for line in pool.run("plan")["assumptions"])
    pool.refuses("was left out", "set RANK = size(Args)")
    changes = pool.run(f"apply {DATA}/plan-1.json")["changes"]
    assert [change["after"] for change in changes] == ["1 line", "1", "5", "60", "50", "fast"]
    pool.options = []
    pool.environment["EYRIE_STATE_DIR"] = str(DATA / "journal-1")
    rows = [(row["apply"], row["outcome"], row["undoes"], row["agreed"]) for row in pool.run("journal")]
    assert rows == [(3, "unfinished", 1, None), (2, "rolled back", None, None), (1, "applied", None, 4)]


def test_stored_files_of_a_later_version_are_refused(pool):
    shutil.copytree(DATA, pool.folder / "data")
    pool.edit("data/journal-1/journal.jsonl", '"version":1', '"version":2')
    pool.environment["EYRIE_STATE_DIR"] = "data/journal-1"
    pool.refuses("journal.jsonl:1: this eyrie journal has version 2", "journal")
    pool.options = ["--snapshot", "data/capture-1"]
    pool.edit("data/plan-1.json", '"version": 1', '"version": 2')
    pool.refuses("this eyrie plan has version 2", "apply data/plan-1.json")
    pool.refuses("this is not an eyrie plan", "apply data/capture-1/capture.json")
    pool.edit("data/capture-1/capture.json", '"version": 1', '"version": 2')
    pool.refuses("this eyrie capture has version 2", "slots")


main(globals())
