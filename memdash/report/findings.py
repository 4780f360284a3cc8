"""What a run shows, in sentences that claim no more than its figures do."""

from collections.abc import Sequence
from typing import NamedTuple

from memdash.conversation.bundled import bundled_agent_logs, bundled_scenarios
from memdash.conversation.model import Scenario
from memdash.english.counts import counted
from memdash.questions.suggest import without_probes
from memdash.replay.spec import Spec
from memdash.report.style import label
from memdash.scoring.run import Run
from memdash.scoring.statistics import Comparison
from memdash.scoring.summary import (
    Summary,
    by_question,
    deciding,
    is_ceiling,
    is_reference,
    paired,
    ranking,
    scored_measures,
    summarise,
)

NECESSARY_NOT_SUFFICIENT = (
    "A step is kept when its request is valid and holds the user's words, the agent's last steps, "
    "the values that it used next and the results that they came from. That is necessary for it "
    "to act as it did, not sufficient."
)
FAVOURS_KEYWORDS = "On suggested questions alone, which favour keyword search"


class Finding(NamedTuple):
    headline: str
    detail: str = ""


def overall(run: Run) -> Finding:
    """Which memory leads, how surely, and what full history costs beside it."""
    headline, detail = _overall(run)
    if (questions := deciding(run)) and all(question.suggested for question in questions):
        headline = f"{FAVOURS_KEYWORDS}: {headline}"
    return Finding(headline, detail)


def counted_as(run: Run) -> str:
    """What the overall rates are rates of, in the plural."""
    questions = deciding(run)
    return "hindsight tests" if questions and all(q.hindsight for q in questions) else "questions"


def _overall(run: Run) -> Finding:
    measures = scored_measures(run)
    if not measures:
        return Finding(
            tokens_sent(run),
            "No question has labelled evidence, so nothing says whether they send the right lines.",
        )
    measure = measures[0]
    rivals = ranking(run, measure)
    reference = [each for each in summarise(run).values() if is_reference(each.memory, run)]
    leader = (rivals or reference or list(summarise(run).values()))[0]
    headline = f"{_achieves(leader, run, measure)}, at {leader.tokens:,.0f} tokens a question."
    if not rivals:
        return Finding(headline, "Add a memory that keeps to the budget to get a comparison.")
    headline, details = _contest(run, rivals, measure) if rivals[1:] else (headline, [])
    if rivals[1:] and measures[1:]:
        details += _other_winner(run, leader)
    if run.spec.protocol == "article":
        details.append("These are the article's rules, which hand the graph its facts.")
    details += [_reference(each, leader, run, measure) for each in reference]
    return Finding(headline, " ".join(details))


def tokens_sent(run: Run) -> str:
    """The leanest and the heaviest memory."""
    summaries = [each for each in summarise(run).values() if each.tokens]
    summaries = [each for each in summaries if not is_ceiling(each.memory)] or summaries
    if not summaries:
        return "No memory sent anything for any question."
    summaries.sort(key=lambda each: each.tokens)
    least, most = summaries[0], summaries[-1]
    sentence = f"{label(least.memory, run.spec)} sends {least.tokens:,.0f} tokens a question"
    if most is not least:
        sentence += f", against {most.tokens:,.0f} for {label(most.memory, run.spec)}"
    return f"{sentence}."


def reading(spec: Spec) -> str:
    """Who answers the questions."""
    if spec.protocol == "article":
        return "Each memory answers for itself, and is right if its answer contains the truth."
    if "reader" in spec.model_roles:
        return f"One language model, {spec.model}, reads every memory's context."
    return (
        "Answers come from one rule-based reader that picks from a list, which is easier than "
        "open answering, and count only where the evidence spells the answer out."
    )


def method(run: Run) -> str:
    """How the figures were made, to stand wherever they are shown."""
    spec = run.spec
    sentences = [reading(spec)] if any(each.correct is not None for each in run.outcomes) else []
    if any(scenario.hindsight for scenario in run.scenarios):
        sentences.insert(0, NECESSARY_NOT_SUFFICIENT)
    sentences.append(counting(spec))
    if has_samples(run.scenarios):
        sentences.append(
            "The bundled conversations are model-written and model-labelled, and memdash was "
            "developed on them: try your own before you decide."
        )
    return " ".join(sentences)


def has_samples(scenarios: Sequence[Scenario]) -> bool:
    """Whether any of these conversations comes with memdash."""
    bundled = (*bundled_scenarios(), *bundled_agent_logs())
    return any(without_probes(each) in bundled for each in scenarios)


def counting(spec: Spec) -> str:
    how = "counted by a tokenizer" if spec.tokenizer else "estimates"
    return f"Tokens are {how}, and include the question."


def scope(run: Run) -> str:
    """What was run, in a few words."""
    spec = run.spec
    rules = "the article's protocol" if spec.protocol == "article" else f"budget {spec.budget:,}"
    questions = counted(len(by_question(run)), counted_as(run).removesuffix("s"))
    return f"{questions} in {counted(len(run.scenarios), 'conversation')}, {rules}"


def verdict(test: Comparison) -> str:
    word = "Better" if test.wins > test.losses else "Worse"
    return f"{'Too close to call' if test.too_close else word} ({p_value(test)})"


def p_value(comparison: Comparison) -> str:
    if comparison.p_value < 0.001:
        return "p < 0.001"
    return f"p = {comparison.p_value:.{3 if comparison.p_value < 0.1 else 2}f}"


def milliseconds(value: float) -> str:
    if value < 0.01:
        return f"{1000 * value:.0f} µs"
    return f"{value:,.0f} ms" if value >= 10 else f"{value:.2g} ms"


def _contest(run: Run, rivals: Sequence[Summary], measure: str) -> tuple[str, list[str]]:
    leader, *others = rivals
    # A leader has to be clear of every rival, and the nearest in rate may not be the closest call.
    tests = [(other, paired(run, leader.memory, other.memory, measure)) for other in others]
    close = [(other, test) for other, test in tests if test.too_close]
    other, test = (close or tests)[0]
    first, second = label(leader.memory, run.spec), label(other.memory, run.spec)
    ours, theirs = leader.rate(measure).percent, other.rate(measure).percent
    details = [
        f"Question by question, {first} wins {test.wins:,}, ties {test.ties:,} and loses "
        f"{test.losses:,} ({p_value(test)})."
    ]
    if not close:
        return f"{_achieves(leader, run, measure)}, against {theirs} for {second}.", details
    if more := [label(each.memory, run.spec) for each, _ in close[1:]]:
        details.append(f"Also within chance of it: {', '.join(more)}.")
    verb = "find the evidence for" if measure == "evidence" else "answer"
    rates = f"both {verb} {ours}" if ours == theirs else f"they {verb} {ours} and {theirs}"
    return f"{first} and {second} are too close to call: {rates} of {counted_as(run)}.", details


def _other_winner(run: Run, leader: Summary) -> list[str]:
    """Says so when another memory's contexts lead to more right answers."""
    best = ranking(run, "answered")[0]
    if best.answered.hits <= leader.answered.hits:
        return []
    close = paired(run, best.memory, leader.memory, "answered").too_close
    return [
        f"{label(best.memory, run.spec)} gets more answers right, {best.answered.percent} "
        f"against {leader.answered.percent}{', though within chance' if close else ''}."
    ]


def _reference(history: Summary, leader: Summary, run: Run, measure: str) -> str:
    if measure == "evidence" and history.evidence.share == 1:
        sentence = f"{label(history.memory, run.spec)} always finds the evidence"
    else:
        sentence = _achieves(history, run, measure)
    sentence += f", at {history.tokens:,.0f} tokens a question"
    name, times = label(leader.memory, run.spec), history.tokens / (leader.tokens or float("inf"))
    if times >= 1.1:
        return f"{sentence}: {times:,.1f} times as many as {name}."
    return f"{sentence}, so {name} saves little or nothing here." if times else f"{sentence}."


def _achieves(summary: Summary, run: Run, measure: str) -> str:
    verb = "finds the evidence for" if measure == "evidence" else "answers"
    percent = summary.rate(measure).percent
    sentence = f"{label(summary.memory, run.spec)} {verb} {percent} of {counted_as(run)}"
    if summary.lost["task"].total and (unharmed := summary.conversations_unharmed).total > 1:
        sentence += f" (losing nothing in {unharmed.percent} of conversations)"
    return sentence
