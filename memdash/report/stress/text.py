"""What a stress sweep shows: its rates, where the ranking flips, and that in words."""

from dataclasses import dataclass
from itertools import combinations

from memdash.english.counts import counted
from memdash.report.style import label
from memdash.report.tables import Row, interval_text
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import MEASURES, by_memory, is_ceiling, is_reference, paired, rate
from memdash.studies.stress import Step, Sweep

AXES = {
    "noise": "Share of the chatter that is topical",
    "budget": "Token budget",
    "distance": "Turns from the fact to the question",
    "hops": "Facts that the question joins",
}
_PLACES = {
    "noise": "{} topical noise",
    "budget": "{} tokens",
    "distance": "{} turns back",
    "hops": "{} hops",
}
_MOST_TOLD = 3  # sentences; ten memories can swap places dozens of times


@dataclass(frozen=True)
class Flip:
    step: int  # the first step with the new order
    winner: str
    loser: str
    too_close: bool  # at that step, the paired test cannot tell them apart


def rates(sweep: Sweep) -> dict[str, list[Rate]]:
    """Each memory's rate at each step."""
    found: dict[str, list[Rate]] = {}
    for step in sweep.steps:
        for memory, outcomes in by_memory(step.run).items():
            found.setdefault(memory, []).append(rate(outcomes, sweep.measure))
    return found


def is_scored(sweep: Sweep) -> bool:
    return any(each.total for curve in rates(sweep).values() for each in curve)


def flips(sweep: Sweep) -> list[Flip]:
    """Each step at which a memory passes one that was ahead of it. A tie changes nothing.

    Changes of leader come first: the winner leads now, and the loser led at the step before.
    """
    curves = {m: curve for m, curve in rates(sweep).items() if not is_ceiling(m)}
    found = []
    for one, other in combinations(curves, 2):
        ahead = None
        for index, (a, b) in enumerate(zip(curves[one], curves[other], strict=True)):
            if a.hits == b.hits:
                continue
            winner, loser = (one, other) if a.hits > b.hits else (other, one)
            if ahead == loser:
                too_close = paired(sweep.steps[index].run, winner, loser, sweep.measure).too_close
                found.append(Flip(index, winner, loser, too_close))
            ahead = winner

    def importance(flip: Flip) -> tuple[bool, bool, int]:
        step = sweep.steps[flip.step]
        with_reference = any(is_reference(m, step.run) for m in (flip.winner, flip.loser))
        return with_reference, not _changes_leader(flip, sweep), flip.step

    return sorted(found, key=importance)


def flip_sentence(sweep: Sweep) -> str:
    """Where the ranking flips, or who leads if it never does."""
    if found := flips(sweep):
        return " ".join([*_steady_leader(sweep), *_flip_sentences(found, sweep)])
    rivals = _rivals(sweep.steps[0]) if sweep.steps else []
    if len(rivals) < 2:
        return "Choose two memories that keep to the budget to see a ranking."
    curves = rates(sweep)
    first, second = sorted(rivals, key=lambda m: -sum(each.hits for each in curves[m]))[:2]
    close = [
        index
        for index, step in enumerate(sweep.steps)
        if paired(step.run, first, second, sweep.measure).too_close
    ]
    one, other = (label(memory, sweep.steps[0].run.spec) for memory in (first, second))
    if len(close) == len(sweep.steps):
        return f"No flip: {one} and {other} are too close to call at every step."
    steps = (
        f"{len(sweep.steps) - len(close)} of {len(sweep.steps)} steps" if close else "every step"
    )
    return f"No flip: {one} never trails {other}, and leads clearly at {steps}."


def headline(noise: Sweep) -> str:
    """What topical noise does to the two memories that stand it best."""
    curves, last = rates(noise), noise.steps[-1]
    memories = sorted(_rivals(last) or curves, key=lambda memory: -curves[memory][-1].hits)[:2]
    moves = (
        f"from {curves[memory][0].share or 0:.0%} to {curves[memory][-1].share or 0:.0%} "
        f"for {label(memory, last.run.spec)}"
        for memory in memories
    )
    what = "evidence found goes" if noise.measure == "evidence" else "right answers go"
    return f"As the chatter turns topical, {what} {' and '.join(moves)}."


def table(sweeps: list[Sweep]) -> list[Row]:
    rows = []
    for sweep in sweeps:
        for index, step in enumerate(sweep.steps):
            for memory, outcomes in by_memory(step.run).items():
                row = {"Test": _place(sweep, index), "Memory": label(memory, step.run.spec)}
                each = rate(outcomes, sweep.measure)
                row |= {MEASURES[sweep.measure]: str(each), "95% interval": interval_text(each)}
                generated = all(scenario.generated for scenario in step.run.scenarios)
                rows.append(row | {"Conversations": "generated" if generated else "selected"})
    return rows


def _changes_leader(flip: Flip, sweep: Sweep) -> bool:
    before, now = (_leaders(sweep.steps[at], sweep.measure) for at in (flip.step - 1, flip.step))
    return flip.winner in now and flip.loser in before


def _steady_leader(sweep: Sweep) -> list[str]:
    """A sentence on the memory that leads at every step, if there is one and it has rivals."""
    first, *later = (_leaders(step, sweep.measure) for step in sweep.steps)
    steady = [memory for memory in first if all(memory in leaders for leaders in later)]
    if not steady or len(_rivals(sweep.steps[0])) < 2:
        return []
    name = label(steady[0], sweep.steps[0].run.spec)
    return [f"Of the memories that keep to the budget, {name} is never behind."]


def _flip_sentences(found: list[Flip], sweep: Sweep) -> list[str]:
    """One sentence for all that a memory passes at one step."""
    spec = sweep.steps[0].run.spec
    passed: dict[tuple[str, int, bool], list[str]] = {}
    for flip in found:
        passed.setdefault((flip.winner, flip.step, flip.too_close), []).append(flip.loser)
    sentences = [
        f"{label(winner, spec)} passes {' and '.join(label(each, spec) for each in losers)} "
        f"at {_place(sweep, step)}{', too close to call there' * too_close}."
        for (winner, step, too_close), losers in passed.items()
    ]
    if untold := sum(map(len, list(passed.values())[_MOST_TOLD:])):
        sentences[_MOST_TOLD:] = [f"The chart has {counted(untold, 'more change')} of place."]
    return sentences


def _place(sweep: Sweep, index: int) -> str:
    place = _PLACES[sweep.axis].format(sweep.steps[index].label)
    return "1 hop" if place == "1 hops" else place


def _rivals(step: Step) -> list[str]:
    memories = step.run.spec.memories
    return [m for m in memories if not is_ceiling(m) and not is_reference(m, step.run)]


def _leaders(step: Step, measure: str) -> list[str]:
    outcomes = by_memory(step.run)
    hits = {memory: rate(outcomes[memory], measure).hits for memory in _rivals(step)}
    return [memory for memory, count in hits.items() if count == max(hits.values())]
