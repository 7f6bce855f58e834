"""kill -9 at each step of an apply."""

import itertools
import json

from harness import WIDE_EDIT, allow, main, state

# The calls of an apply that come after its first line in the journal.
STEPS = r"-subsystem .* -raw|-set|condor_reconfig|condor_drain"


def crash_and_recover(pool, fault):
    """False if the apply ran to its end."""
    pool.fault(fault)
    done = pool.attempt(*WIDE_EDIT, "drain node1", "apply --yes")
    if done.returncode == 0:
        return False
    assert done.returncode == -9, done.stderr
    pool.fault("fail 0 nothing")
    assert not pool.managed.exists() or "GROUP_QUOTA_b = 3\n" in pool.managed.read_text()
    done = pool.attempt("journal")
    assert "was cut short, and has been taken back" in done.stderr, done.stderr
    assert json.loads(done.stdout)[0]["outcome"] == "rolled back" and not any(state(pool)), fault
    return True


def test_the_next_start_takes_back_a_crash_at_any_step(pool):
    allow(pool)
    crashed = itertools.takewhile(lambda n: crash_and_recover(pool, f"kill-after {n} {STEPS}"), itertools.count(1))
    assert len(list(crashed)) == 8 and all(state(pool))


def test_a_crash_before_a_command_or_during_the_read_back(pool):
    allow(pool)
    for fault in ("1 -set ", "1 -setfactor", "1 condor_reconfig", "3 -negotiator .* -raw"):
        assert crash_and_recover(pool, f"kill-before {fault}")


def test_a_crash_between_the_files(pool):
    allow(pool)
    pool.fault("kill-before 1 -subsystem .* -raw")
    pool.attempt(*WIDE_EDIT, "apply --yes")
    pool.write("groups.map", "* ann a\n* bob b\n")
    pool.journal.write_text("".join(pool.journal.read_text().splitlines(keepends=True)[:3]))
    pool.options = []
    assert "--allow-apply takes it back" in pool.attempt("pool").stderr and pool.managed.exists()
    pool.options = ["--allow-apply"]
    assert pool.run("journal")[0]["outcome"] == "rolled back" and not any(state(pool))


def test_recovery_says_what_it_could_not_take_back(pool):
    allow(pool)
    pool.fault("kill-after 1 -set ")
    pool.attempt(*WIDE_EDIT, "apply --yes")
    pool.fault("fail 0 -unset")
    assert "could not all be taken back: condor_config_val failed" in pool.attempt("pool").stderr
    assert pool.run("journal")[0]["outcome"] == "partly rolled back" and not pool.managed.exists()


main(globals())
