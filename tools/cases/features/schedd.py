"""Features of schedds and of the jobs in their queues."""

from draft import DOMAIN, Draft


def several_schedds(d: Draft) -> None:
    d.schedds += [f"ap{number}.{DOMAIN}" for number in range(2, d.rng.choice((3, 3, 4)))]
    for cluster in d.clusters:
        cluster.schedd = d.home(cluster.owner)
    if d.chance(0.6):
        away = d.add_cluster("running", 0.12, d.newcomer())
        away.cpus, away.schedd = 1, d.rng.choice([host for host in d.schedds if host != away.schedd])


def nice_user(d: Draft) -> None:
    d.rng.choice(d.clusters).nice = True


def job_order(d: Draft) -> None:
    d.add_cluster("waiting", 0.3, d.newcomer()).lines.append(f"priority = {d.rng.choice((-5, 10))}")
    for cluster in d.some_clusters():
        cluster.lines.append(f"rank = {d.rng.choice(('TotalMemory', '-TotalMemory'))}")
    if d.chance(0.6):
        d.negotiator("NEGOTIATOR_PRE_JOB_RANK = 10000000 * My.Rank + 1000000 * (RemoteOwner =?= undefined)")
        d.negotiator("NEGOTIATOR_POST_JOB_RANK = TotalMemory - SlotID / 100.0")


def transform(d: Draft) -> None:
    machine = d.rng.choice(d.machines).name
    rules = d.rng.choice(
        (
            ["EVALSET RequestMemory RequestMemory + 1800"],
            ["SET RequestCpus 2"],
            ["COPY Requirements OwnRequirements", f'SET Requirements OwnRequirements && TARGET.Machine != "{machine}"'],
            [f'SET Requirements ($(MY.Requirements)) && TARGET.Machine == "{machine}"'],
            ["DEFAULT MaxJobRetirementTime 0", "EVALSET JobPrio 10 - RequestCpus"],
        )
    )
    applies = d.rng.choice((f'Owner == "{d.rng.choice(d.users)}"', f'Owner == "{d.newcomer()}"', "RequestMemory > 512"))
    body = [f"  {line}" for line in (f"REQUIREMENTS {applies}", *rules)]
    d.schedd("JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) Site", "JOB_TRANSFORM_Site @=end", *body, "@end")


def submit_requirement(d: Draft) -> None:
    large = d.add_cluster("waiting", 0.3)
    large.cpus, large.memory = 1, 2000
    d.rng.shuffle(d.clusters)
    rule = d.rng.choice(("RequestMemory < 1900", "RequestMemory < 1900 && RequestCpus < 3"))
    d.schedd(
        "SUBMIT_REQUIREMENT_NAMES = $(SUBMIT_REQUIREMENT_NAMES) Size",
        f"SUBMIT_REQUIREMENT_Size = {rule}",
        'SUBMIT_REQUIREMENT_Size_REASON = "The job is too large"',
        f"SUBMIT_REQUIREMENT_Size_IS_WARNING = {d.chance(0.25)}",
    )


def held_jobs(d: Draft) -> None:
    d.add_cluster(d.rng.choice(("running", "waiting")), d.rng.uniform(0.1, 0.5)).lines.append("hold = true")


def late_materialization(d: Draft) -> None:
    for cluster in d.some_clusters():
        cluster.lines.append(d.rng.choice(("max_idle = 1", "max_idle = 2", "max_idle = 3", "max_materialize = 3")))


def unmatched_universes(d: Draft) -> None:
    for universe in d.rng.sample(("scheduler", "local"), d.rng.randint(1, 2)):
        d.add_cluster(d.rng.choice(("running", "waiting")), 0.1).lines.append(f"universe = {universe}")
