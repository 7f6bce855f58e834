"""Features of a startd's policy that do not depend on how much time has passed."""

from draft import Draft, Machine, jobs_of

HOUR = 3600


def prefer_newcomer(d: Draft, machine: Machine, now: bool = False) -> None:
    d.startd(machine, f"RANK = ({jobs_of(d.newcomer())}) * 10", now=now)


def ban(d: Draft, machine: Machine, jobs: str) -> None:
    d.startd(machine, f"PREEMPT = ($(PREEMPT)) || ({jobs})", f"START = ($(START)) && !({jobs})")


def grant_retirement(d: Draft, machines: list[Machine]) -> None:
    time = d.rng.choice((f"{HOUR}", f"{HOUR}", f"({jobs_of(d.resident())}) * {HOUR}"))
    for machine in machines:
        d.startd(machine, f"MAXJOBRETIREMENTTIME = {time}", now=True)
    if d.chance(0.3):
        d.rng.choice(d.staged("running")).lines.append("max_job_retirement_time = 0")


def rank(d: Draft) -> None:
    d.crowd()
    for machine in d.some_machines():
        prefer_newcomer(d, machine)


def early_preemption(d: Draft) -> None:
    d.crowd()
    for machine in d.machines:
        prefer_newcomer(d, machine, now=True)
    grant_retirement(d, d.some_machines())
    if d.editing or d.chance(0.7):
        d.negotiator("NEGOTIATOR_CONSIDER_EARLY_PREEMPTION = true")


def suspend_for_sibling(d: Draft, machine: Machine) -> None:
    """Slot 1 is kept for one user, and the others pause while it is claimed."""
    d.startd(
        machine,
        "STARTD_SLOT_ATTRS = State",
        f"START = ($(START)) && (SlotID > 1 || {jobs_of(d.newcomer())})",
        now=True,
    )
    paused = 'SlotID > 1 && slot1_State =?= "Claimed"'
    d.startd(machine, "WANT_SUSPEND = true", f"SUSPEND = {paused}", f"CONTINUE = !({paused})")


def suspension(d: Draft) -> None:
    if d.chance(0.5):
        d.crowd()
    jobs = jobs_of(d.resident() if d.chance(0.75) else d.newcomer())
    for machine in d.some_machines():
        if machine.layout == "static" and d.chance(0.4):
            suspend_for_sibling(d, machine)
            continue
        suspended_before = d.editing and d.chance(0.4)
        d.startd(machine, "WANT_SUSPEND = true", f"SUSPEND = {jobs}", f"CONTINUE = !({jobs})", now=suspended_before)
        if suspended_before and d.chance(0.6):
            d.startd(machine, "SUSPEND = false", "CONTINUE = true")
        elif suspended_before:
            ban(d, machine, jobs)


def want_hold(d: Draft) -> None:
    jobs = jobs_of(d.resident())
    held = d.rng.choice((jobs, jobs, f"{jobs} && TARGET.ProcId % 2 == 0"))
    for machine in d.some_machines():
        d.startd(machine, f"WANT_HOLD = {held}", 'WANT_HOLD_REASON = "Not welcome here"')
        ban(d, machine, jobs)


def owner_state(d: Draft) -> None:
    for machine in d.rng.sample(d.machines, d.rng.randint(1, len(d.machines) // 2)):
        in_use = d.chance(0.4) if d.editing else True
        d.startd(machine, f"DeskInUse = {in_use}", "STARTD_ATTRS = $(STARTD_ATTRS) DeskInUse", now=True)
        style = d.rng.choice(
            (
                ["START = ($(START)) && !DeskInUse", "IS_OWNER = START =?= false"],
                ["START = ($(START)) && !DeskInUse", "IS_OWNER = DeskInUse", "PREEMPT = ($(PREEMPT)) || DeskInUse"],
                [
                    f"START = ($(START)) && (!DeskInUse || {jobs_of(d.newcomer())})",
                    "IS_OWNER = START =?= false",
                ],
                ["IS_OWNER = DeskInUse"],
            )
        )
        d.startd(machine, *style, now=True)
        if d.editing:
            d.startd(machine, f"DeskInUse = {not in_use}")


def drain(d: Draft) -> None:
    if d.chance(0.6):
        d.crowd()
    drained = d.rng.sample(d.machines, d.rng.randint(1, len(d.machines) // 2))
    if d.chance(0.55):
        grant_retirement(d, drained)
    for machine in drained:
        d.command(f"condor_drain {d.rng.choice(('-graceful', '-graceful', '-fast'))} {machine.name}")
