"""The features that a generated case draws from: one row each."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from draft import Draft
from features import negotiator, schedd, slots, startd, timed


class Kind(Enum):
    UNTIMED = auto()
    FRESH = auto()  # timed, with durations that begin at or after the snapshot
    AGED = auto()  # timed, with one duration that began while the pool was built


class Edit(Enum):
    """Whether a feature can be the case's change."""

    NEVER = auto()
    MAY = auto()
    MUST = auto()


@dataclass(frozen=True)
class Feature:
    about: str
    apply: Callable[[Draft], None]
    weight: float
    edit: Edit = Edit.NEVER
    kinds: tuple[Kind, ...] = tuple(Kind)


FRESH, AGED = (Kind.FRESH,), (Kind.AGED,)

# Features apply in this order: slots and submitters are settled before policy names them.
FEATURES = (
    Feature("several schedds", schedd.several_schedds, 6),
    Feature("GPU properties", slots.gpus, 4),
    Feature("mixed slot types", slots.mixed_types, 3),
    Feature("backfill slots", slots.backfill, 1.5),
    Feature("a consumption policy", slots.consumption_policy, 2.5),
    Feature("slot weights", slots.weights, 2.5, Edit.MAY),
    Feature("group quotas", negotiator.groups, 5, Edit.MAY),
    Feature("nice users", schedd.nice_user, 2),
    Feature("priority preemption", negotiator.priority_preemption, 3, Edit.MAY),
    Feature("machine rank", startd.rank, 2, Edit.MAY),
    Feature("retirement and early preemption", startd.early_preemption, 2.5, Edit.MAY),
    Feature("floors and ceilings", negotiator.floors_and_ceilings, 3, Edit.MAY),
    Feature("a job constraint", negotiator.job_constraint, 1.2, Edit.MAY),
    Feature("a submitter constraint", negotiator.submitter_constraint, 1.2, Edit.MAY),
    Feature("a slot constraint", negotiator.slot_constraint, 1, Edit.MAY),
    Feature("a pool-size constraint", negotiator.poolsize_constraint, 1.2, Edit.MAY),
    Feature("depth first", negotiator.depth_first, 2, Edit.MAY),
    Feature("concurrency limits", negotiator.limits, 2, Edit.MAY),
    Feature("limits as expressions", negotiator.limit_expression, 2, Edit.MAY),
    Feature("job ranks and priorities", schedd.job_order, 1.5),
    Feature("a job transform", schedd.transform, 2.5),
    Feature("a submit requirement", schedd.submit_requirement, 1.5),
    Feature("suspension", startd.suspension, 4, Edit.MAY),
    Feature("WANT_HOLD", startd.want_hold, 5, Edit.MUST),
    Feature("Owner state", startd.owner_state, 3, Edit.MAY),
    Feature("a drain", startd.drain, 10, Edit.MUST),
    Feature("jobs that finish", timed.turnover, 10, kinds=FRESH),
    Feature("periodic hold or remove", timed.periodic_policy, 4, kinds=FRESH),
    Feature("timed suspension", timed.suspension, 2, kinds=FRESH),
    Feature("a run-time limit", timed.run_time_limit, 2, kinds=FRESH),
    Feature("vacate time", timed.vacate_time, 3, Edit.MUST, FRESH),
    Feature("running jobs that finish", timed.residents_finish, 1, kinds=AGED),
    Feature("retirement that ends", timed.retirement_ends, 1, Edit.MUST, AGED),
    Feature("CLAIM_WORKLIFE", timed.claim_worklife, 12, Edit.MAY, FRESH + AGED),
    Feature("late materialization", schedd.late_materialization, 2),
    Feature("held jobs", schedd.held_jobs, 2.5),
    Feature("scheduler- and local-universe jobs", schedd.unmatched_universes, 2),
)

# A timed case has at least one of these.
TIMERS = tuple(feature for feature in FEATURES if feature.kinds in (FRESH, AGED))
