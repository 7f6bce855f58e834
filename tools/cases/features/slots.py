"""Features that shape a machine's slots."""

from draft import Draft, Machine, jobs_of

GPU_MODELS = (
    ("Capability=7.5", 'DeviceName="Tesla T4"', "GlobalMemoryMb=14931"),
    ("Capability=8.0", 'DeviceName="NVIDIA A100-SXM4-40GB"', "GlobalMemoryMb=40384"),
    ("Capability=8.6", 'DeviceName="NVIDIA A10"', "GlobalMemoryMb=22503"),
)
GPU_DRIVER = ("DriverVersion=12.40", "ECCEnabled=true", "MaxSupportedVersion=12040")
GPU_DEMANDS = (
    "require_gpus = Capability >= 8.0",
    "require_gpus = Capability < 8.0",
    "require_gpus = GlobalMemoryMb > 30000",
    'require_gpus = regexp("A10", DeviceName)',
    "gpus_minimum_capability = 8.0",
    "gpus_minimum_memory = 20000",
)


def inventory(devices: dict[str, tuple[str, ...]]) -> list[str]:
    """What condor_gpu_discovery -properties -nested prints: shared properties stand once."""
    common = set.intersection(*map(set, devices.values())) | set(GPU_DRIVER)
    lines = [f'DetectedGPUs="{", ".join(f"GPU-{serial}" for serial in devices)}"']
    lines.append(f"Common=[ {'; '.join(sorted(common))}; ]")
    for serial, model in devices.items():
        own = [f'id="GPU-{serial}"', *(x for x in model if x not in common)]
        lines.append(f'GPU_{serial}=[ {"; ".join(own)}; DeviceUuid="{serial}-0000-4000-8000-000000000000"; ]')
    return lines


def gpus(d: Draft) -> None:
    for machine in d.some_machines()[:2]:
        static = machine.layout == "static" and machine.cpus <= 4
        machine.layout = "static" if static else "partitionable"
        models = d.rng.sample(GPU_MODELS, d.rng.randint(1, 2))
        count = machine.cpus if static else d.rng.randint(2, 4)
        name = f"{machine.name.split('.')[0]}.inventory"
        d.text[f"setup/{name}"] = inventory(
            {f"{d.rng.getrandbits(32):08x}": d.rng.choice(models) for _ in range(count)}
        )
        d.startd(machine, f"MACHINE_RESOURCE_INVENTORY_GPUs = /bin/cat $(LOCAL_DIR)/{name}")
        if d.chance(0.4):
            d.startd(machine, "START = ($(START)) && (TARGET.RequestGPUs ?: 0) > 0")
    for stage in ("waiting", d.rng.choice(("running", "waiting"))):
        cluster = d.add_cluster(stage, d.rng.uniform(0.1, 0.25))
        cluster.cpus = 1
        cluster.lines.append(f"request_gpus = {d.rng.choice((1, 1, 1, 2))}")
        if d.chance(0.85):
            cluster.lines.append(d.rng.choice(GPU_DEMANDS))


def take_over_layout(d: Draft) -> Machine | None:
    """A machine whose slot types no other feature depends on."""
    free = [x for x in d.machines if x.layout != "custom" and not d.has_policy(x)]
    if not free:
        return None
    machine = d.rng.choice(free)
    machine.layout = "custom"
    return machine


def mixed_types(d: Draft) -> None:
    if not (machine := take_over_layout(d)):
        return
    size = d.rng.choice((1, 2)) if machine.cpus >= 5 else 1
    count = 2 if machine.cpus >= 4 else 1
    d.startd(
        machine,
        f"SLOT_TYPE_1 = cpus={size}, memory={d.rng.choice((1000, 1800)) * size}",
        f"NUM_SLOTS_TYPE_1 = {count}",
        f"SLOT_TYPE_2 = cpus={machine.cpus - size * count}, memory={d.rng.choice(('auto', '25%'))}",
        "NUM_SLOTS_TYPE_2 = 1",
        f"SLOT_TYPE_2_PARTITIONABLE = {d.chance(0.85)}",
    )
    if d.chance(0.4):
        d.startd(machine, f"SLOT_TYPE_1_START = {jobs_of(d.rng.choice(d.users))}")


def backfill(d: Draft) -> None:
    if not (machine := take_over_layout(d)):
        return
    d.crowd()
    d.startd(
        machine,
        "use FEATURE : PartitionableSlot(1)",
        "use FEATURE : PartitionableSlot(2)",
        f"SLOT_TYPE_1_START = {jobs_of(d.newcomer())}",
        "SLOT_TYPE_2_BACKFILL = true",
        f'SLOT_TYPE_2_START = TARGET.Owner != "{d.newcomer()}"',
        'SLOT_TYPE_2_PREEMPT = size(ResourceConflict ?: "") > 0',
    )


def consumption_policy(d: Draft) -> None:
    rules = d.rng.choice(
        (
            [],
            ["CONSUMPTION_MEMORY = quantize(TARGET.RequestMemory, {3000})"],
            ["CONSUMPTION_CPUS = quantize(TARGET.RequestCpus, {2})"],
            ["CONSUMPTION_CPUS = max({TARGET.RequestCpus, ceiling(TARGET.RequestMemory / 1024.0)})"],
            ["MACHINE_RESOURCE_Tokens = 2", f"CONSUMPTION_Tokens = {jobs_of(d.newcomer())} ? 1 : 0"],
        )
    )
    for machine in d.some_machines():
        if machine.layout != "custom":
            machine.layout = "partitionable"
            d.startd(machine, "CONSUMPTION_POLICY = true", *rules)


def weights(d: Draft) -> None:
    if d.chance(0.2):
        d.negotiator("NEGOTIATOR_USE_SLOT_WEIGHTS = false")
        return
    weight = d.rng.choice(("Cpus * 2", "Cpus * 0.5", "Cpus + floor(Memory / 1024)", "max({Cpus, Memory / 1024})"))
    for machine in d.some_machines():
        d.startd(machine, f"SLOT_WEIGHT = {weight}")
    if d.chance(0.3):
        d.schedd(f"SCHEDD_SLOT_WEIGHT = {weight.replace('Cpus', 'RequestCpus').replace('Memory', 'RequestMemory')}")
