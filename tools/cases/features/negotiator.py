"""Features of the negotiator and its accountant."""

from draft import Draft, schedd_file

OVER_QUOTA = "SubmitterGroupResourcesInUse < SubmitterGroupQuota && RemoteGroupResourcesInUse > RemoteGroupQuota"


def quotas(d: Draft, names: list[str], dynamic: bool) -> list[str]:
    lines = []
    for name in names:
        share = d.rng.choice((0.2, 0.3, 0.45, 0.6))
        slots = max(1, round(share * d.cpus * (0.6 if "." in name else 1)))
        lines.append(f"GROUP_QUOTA_DYNAMIC_{name} = {share}" if dynamic else f"GROUP_QUOTA_{name} = {slots}")
    return lines


def assign_groups_by_map(d: Draft) -> None:
    d.groups_are_mapped = True
    d.text["setup/groups.map"] = [f"* {user} {group}" for user, group in d.groups.items()]
    for host in d.schedds:
        d.write(schedd_file(host), ("use FEATURE : AssignAccountingGroup($(LOCAL_DIR)/groups.map)",), now=True)


def groups(d: Draft) -> None:
    names = d.rng.choice((["a", "b"], ["a", "b"], ["a", "b", "c"], ["a", "a.x", "a.y", "b"]))
    leaves = [name for name in names if f"{name}.x" not in names]
    members = d.users[:-1] if d.chance(0.25) else d.users
    d.groups = {user: leaves[index % len(leaves)] for index, user in enumerate(members)}
    if members == d.users and d.chance(0.25):
        assign_groups_by_map(d)
    dynamic = d.chance(0.6)
    surplus = d.rng.choice(
        (
            "GROUP_ACCEPT_SURPLUS = false",
            "GROUP_ACCEPT_SURPLUS = true",
            "GROUP_ACCEPT_SURPLUS = true",
            f"GROUP_ACCEPT_SURPLUS_{d.rng.choice(names)} = true",
            "GROUP_AUTOREGROUP = true",
        )
    )
    d.negotiator(f"GROUP_NAMES = {', '.join(names)}", *quotas(d, names, dynamic), surplus, now=True)
    if d.editing:
        d.negotiator(*quotas(d, names, dynamic))
    if d.chance(0.5):
        d.crowd()
        d.negotiator(f"PREEMPTION_REQUIREMENTS = {OVER_QUOTA}")


def priority_preemption(d: Draft) -> None:
    d.crowd()
    when = ("RemoteUserPrio > SubmitterUserPrio * 1.2", f'RemoteUser =?= "{d.submitter(d.staged("running")[0])}"')
    d.negotiator(f"PREEMPTION_REQUIREMENTS = {d.rng.choice(when)}")
    if d.chance(0.6):
        d.negotiator("PREEMPTION_RANK = RemoteUserPrio * 1000000 - TotalMemory - SlotID / 100.0")


def floors_and_ceilings(d: Draft) -> None:
    submitters = sorted({d.submitter(cluster) for cluster in d.staged("waiting")})
    options = d.rng.sample(("-setfloor", "-setceil"), d.rng.randint(1, 2))
    for option in options:
        d.command(f"condor_userprio {option} {d.rng.choice(submitters)} {d.rng.randint(1, max(2, d.cpus // 3))}")


def constrain(d: Draft, knob: str, expression: str) -> None:
    """As an edit, a constraint is as often lifted as added."""
    lifted = d.editing and d.chance(0.4)
    d.negotiator(f"{knob} = {expression}", now=lifted)
    if lifted:
        d.negotiator(f"{knob} = true")


def job_constraint(d: Draft) -> None:
    choices = ("RequestCpus < 2", "RequestMemory < 1000", "ProcId < 3", f'Owner != "{d.rng.choice(d.users)}"')
    constrain(d, "NEGOTIATOR_JOB_CONSTRAINT", d.rng.choice(choices))


def submitter_constraint(d: Draft) -> None:
    choices = [f'Name != "{d.submitter(d.rng.choice(d.clusters))}"', "RunningJobs < 3"]
    choices += [f'ScheddName != "{host}"' for host in d.schedds[1:]]
    constrain(d, "NEGOTIATOR_SUBMITTER_CONSTRAINT", d.rng.choice(choices))


def slot_subset(d: Draft) -> str:
    return d.rng.choice((f'Machine != "{d.rng.choice(d.machines).name}"',) * 2 + ("SlotID < 3",))


def slot_constraint(d: Draft) -> None:
    constrain(d, "NEGOTIATOR_SLOT_CONSTRAINT", slot_subset(d))


def poolsize_constraint(d: Draft) -> None:
    constrain(d, "NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT", slot_subset(d))


def depth_first(d: Draft) -> None:
    d.negotiator("NEGOTIATOR_DEPTH_FIRST = true")


def set_limit(d: Draft, knob: str, most: int) -> None:
    before, after = d.rng.sample(range(1, most + 1), 2)
    d.negotiator(f"{knob} = {before}", now=True)
    if d.editing:
        d.negotiator(f"{knob} = {after}")


def limits(d: Draft) -> None:
    set_limit(d, "LIC_LIMIT", 6)
    d.negotiator(f"CONCURRENCY_LIMIT_DEFAULT_db = {d.rng.randint(2, 4)}", now=True)
    for cluster in d.some_clusters():
        cluster.lines.append(f"concurrency_limits = {d.rng.choice(('lic', 'lic', 'lic:2', 'lic,db.main', 'db.main'))}")


def limit_expression(d: Draft) -> None:
    set_limit(d, "CONCURRENCY_LIMIT_DEFAULT_net", 4)
    expression = d.rng.choice(
        (
            'strcat("net.", split(TARGET.Machine, ".")[0])',
            'strcat("net.", Owner)',
            'strcat("net.all:", RequestCpus)',
            'TARGET.TotalCpus > 4 ? "net.large" : "net.small"',
        )
    )
    for cluster in d.some_clusters():
        if not any(line.startswith("concurrency_limits") for line in cluster.lines):
            cluster.lines.append(f"concurrency_limits_expr = {expression}")
