"""Features that depend on elapsed time. Every duration is a multiple of the clock's unit."""

from draft import Cluster, Draft, jobs_of
from features.startd import HOUR, ban, prefer_newcomer

IN_ACTIVITY = "time() - EnteredCurrentActivity"


def turnover(d: Draft) -> None:
    waiting = d.staged("waiting")
    for cluster in d.rng.sample(waiting, d.rng.randint(1, len(waiting))):
        cluster.run_time = d.unit * d.rng.choice((1, 1, 1, 2))
        cluster.share *= 1.6
    if d.chance(0.5):
        d.add_cluster("waiting", 0.3, d.newcomer())


def limited_cluster(d: Draft, mark: str) -> Cluster:
    """Jobs for a timer to act on. They never finish, since that could tie with the timer."""
    cluster = d.add_cluster("waiting", d.rng.uniform(0.3, 0.7))
    cluster.cpus = 1
    cluster.lines += [f"+{mark} = true", "priority = 20"]
    return cluster


def periodic_policy(d: Draft) -> None:
    cluster = limited_cluster(d, "Watched")
    action = d.rng.choice(("hold", "remove"))
    overdue = f"JobStatus == 2 && time() - EnteredCurrentStatus > {d.unit}"
    if d.chance(0.5):
        cluster.lines.append(f"periodic_{action} = {overdue}")
    else:
        d.schedd(f"SYSTEM_PERIODIC_{action.upper()} = Watched =?= true && {overdue}")


def suspension(d: Draft) -> None:
    limited_cluster(d, "Pausable")
    elapsed = f"{IN_ACTIVITY} > {d.unit}"
    sequel = d.rng.choice(
        (
            [f"CONTINUE = {elapsed}"],
            ["CONTINUE = false"],
            ["CONTINUE = false", f'PREEMPT = ($(PREEMPT)) || (Activity == "Suspended" && {elapsed})'],
        )
    )
    for machine in d.some_machines():
        pausable = "TARGET.Pausable =?= true"
        d.startd(machine, f"WANT_SUSPEND = {pausable}", f"SUSPEND = {pausable} && {elapsed}", *sequel)


def run_time_limit(d: Draft) -> None:
    limited_cluster(d, "Limited")
    overdue = f"TARGET.Limited =?= true && time() - JobStart > {d.unit}"
    hold = [f"WANT_HOLD = {overdue}"] if d.chance(0.5) else []
    for machine in d.some_machines():
        d.startd(machine, f"PREEMPT = ($(PREEMPT)) || ({overdue})", *hold)


def displace_residents(d: Draft) -> None:
    d.crowd()
    way = d.rng.choice(("rank", "policy", "drain"))
    jobs = jobs_of(d.staged("running")[0].owner)
    for machine in d.some_machines():
        if way == "rank":
            prefer_newcomer(d, machine, now=True)
            d.negotiator("NEGOTIATOR_CONSIDER_EARLY_PREEMPTION = true")
        elif way == "policy":
            ban(d, machine, jobs)
        else:
            d.command(f"condor_drain -graceful {machine.name}")


def vacate_time(d: Draft) -> None:
    """The jobs' soft-kill signal is SIGCONT, which they survive."""
    stubborn = d.staged("running")[0]
    stubborn.lines.append("kill_sig = SIGCONT")
    if d.chance(0.3):
        stubborn.lines.append(f"job_max_vacate_time = {d.unit}")
    for machine in d.machines:
        d.startd(machine, f"MachineMaxVacateTime = {d.rng.choice((d.unit, d.unit, HOUR))}", now=True)
    displace_residents(d)


def residents_finish(d: Draft) -> None:
    d.crowd()
    resident = d.staged("running")[0]
    resident.run_time = d.unit
    d.add_cluster("waiting", 0.5, resident.owner)


def retirement_ends(d: Draft) -> None:
    for machine in d.machines:
        retirement = d.rng.choice((d.unit, d.unit, HOUR))
        vacating = d.rng.choice((["MachineMaxVacateTime = 0"], ["WANT_VACATE = false"], []))
        d.startd(machine, f"MAXJOBRETIREMENTTIME = {retirement}", *vacating, now=True)
    displace_residents(d)


def claim_worklife(d: Draft) -> None:
    """A work life ends midway between two jobs' ends."""
    for machine in d.some_machines():
        d.startd(machine, f"CLAIM_WORKLIFE = {d.rng.choice((0, d.unit // 2, d.unit * 3 // 2, d.unit * 3 // 2, -1))}")
