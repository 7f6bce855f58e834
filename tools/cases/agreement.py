"""Compares the outcomes of two runs of a case."""

from collections import Counter

from run import Outcome


def event_lists(outcome: Outcome) -> dict[str, list[dict[str, str]]]:
    states = outcome.get("advance", outcome)
    lists = {kind: states.get(kind, []) for kind in ("running", "finished", "held", "removed", "suspended")}
    for number, cycle in enumerate(outcome.get("cycles", []), 1):
        lists |= {f"cycle {number} {kind}": events for kind, events in cycle.items()}
    return lists


def tally(outcome: Outcome, by_machine: bool) -> Counter[str]:
    counts = Counter(f"refused {entry['file']}" for entry in outcome["submitted"] if "refused" in entry)
    counts["settled"] = int(outcome.get("settled", False))
    for kind, events in event_lists(outcome).items():
        for event in events:
            where = f" on {event['machine']}" if by_machine and "machine" in event else ""
            counts[f"{kind}, cluster {event['job'].split('.')[0]} of {event['schedd']}{where}"] += 1
    return counts


def differences(first: Outcome, second: Outcome, by_machine: bool) -> list[str]:
    """One line for each count on which the runs disagree."""
    one, other = tally(first, by_machine), tally(second, by_machine)
    return [f"{key}: {one[key]} against {other[key]}" for key in sorted({*one, *other}) if one[key] != other[key]]
