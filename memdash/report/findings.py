"""What a run shows, in sentences that claim no more than its figures do."""

from collections.abc import Sequence
from typing import NamedTuple

from memdash.bench.evidence import Evidence
from memdash.bench.run import Outcome, Run, Spec
from memdash.bench.statistics import Comparison
from memdash.english.counts import counted
from memdash.report.budget import budget_warnings
from memdash.report.overflow import Overflow
from memdash.report.style import label, shorten
from memdash.report.summary import (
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
from memdash.scenario.bundled import bundled_agent_logs, bundled_scenarios
from memdash.scenario.suggest import without_probes

_WORTH_SAYING = 0.1  # of the questions

NECESSARY_NOT_SUFFICIENT = (
    "A hindsight test passes when the context holds the earlier values that the agent used next. "
    "That is necessary for it to act as it did, not sufficient; it could also have fetched a "
    "value again."
)
FAVOURS_KEYWORDS = "On suggested questions alone, which favour keyword search"


class Finding(NamedTuple):
    headline: str
    detail: str = ""


def overall(run: Run) -> Finding:
    """Which memory leads, how surely, and what full history costs beside it."""
    headline, detail = _overall(run)
    return Finding(qualified(headline, run), detail)


def qualified(headline: str, run: Run) -> str:
    """A verdict's headline, with a warning in front if it rests on suggested questions alone."""
    questions = deciding(run)
    if questions and all(question.suggested for question in questions):
        return f"{FAVOURS_KEYWORDS}: {headline}"
    return headline


def counted_as(run: Run) -> str:
    """What the overall rates are rates of, in the plural."""
    questions = deciding(run)
    return "hindsight tests" if questions and all(q.hindsight for q in questions) else "questions"


def _overall(run: Run) -> Finding:
    measures = scored_measures(run)
    if not measures:
        return Finding(
            tokens_sent(run).headline,
            "No question has labelled evidence, so nothing says whether they send the right lines.",
        )
    measure = measures[0]
    rivals = ranking(run, measure)
    reference = [each for each in summarise(run).values() if is_reference(each.memory, run)]
    if not rivals:
        alone = (reference or list(summarise(run).values()))[0]
        return Finding(
            f"{_achieves(alone, run, measure)}, at {alone.tokens:,.0f} tokens a question.",
            "Add a memory that keeps to the budget to get a comparison.",
        )
    headline, details = _contest(run, rivals, measure)
    if len(rivals) > 1 and len(measures) > 1 and measure == "evidence":
        details += _other_winner(run, rivals[0])
    if run.spec.protocol == "article":
        details.append("These are the article's rules, which hand the graph its facts.")
    details += [_reference(each, rivals[0], run, measure) for each in reference]
    return Finding(headline, " ".join(details))


def tokens_sent(run: Run) -> Finding:
    """The leanest and the heaviest memory, and how fast they recall."""
    summaries = [each for each in summarise(run).values() if each.tokens]
    summaries = [each for each in summaries if not is_ceiling(each.memory)] or summaries
    if not summaries:
        return Finding("No memory sent anything for any question.")
    summaries.sort(key=lambda each: each.tokens)
    least, most = summaries[0], summaries[-1]
    headline = f"{label(least.memory, run.spec)} sends {least.tokens:,.0f} tokens a question"
    if most is not least:
        headline += f", against {most.tokens:,.0f} for {label(most.memory, run.spec)}"
    slowest = max(summaries, key=lambda each: each.latency_median_ms)
    return Finding(
        f"{headline}.",
        f"The slowest to recall is {label(slowest.memory, run.spec)}: "
        f"{milliseconds(slowest.latency_median_ms)} at the median, "
        f"{milliseconds(slowest.latency_p95_ms)} at the 95th percentile.",
    )


def caveats(run: Run) -> list[str]:
    """What a reader must know before trusting the figures."""
    return [*provenance(run), *failures(run)]


def oversized_evidence(run: Run) -> list[str]:
    """Says so when the budget, and not the memories, decides many of the questions."""
    spec = run.spec
    if spec.protocol != "fair" or all(is_reference(memory, run) for memory in spec.memories):
        return []
    needs = [
        Evidence(query, scenario).tokens
        for scenario in run.scenarios
        for query in scenario.queries
        if query.required_fact_ids
    ]
    over = [tokens for tokens in needs if tokens > spec.budget]
    if not over or len(over) < _WORTH_SAYING * len(needs):
        return []
    return [
        f"The evidence for {len(over):,} of {counted(len(needs), 'question')} is longer than the "
        f"budget of {spec.budget:,} tokens, so no memory that keeps to it can send it whole. Try a "
        f"budget of {2 ** max(over).bit_length():,}."
    ]


def _without_triples(run: Run) -> list[str]:
    is_article = run.spec.protocol == "article"
    handed = [m for m in run.spec.memories if is_ceiling(m) or (is_article and m == "graph")]
    bare = sum(not any(each.triple for each in scenario.labels) for scenario in run.scenarios)
    if not (handed and bare):
        return []
    return [
        f"{label(handed[0], run.spec)} is built from labelled triples here, and there are none in "
        f"{counted(bare, 'conversation')}, so its score is too low. Compare the plain graph "
        "under the fair protocol."
    ]


def provenance(run: Run) -> list[str]:
    """Which questions are not scored in full, and which no person wrote."""
    questions = [outcomes[0] for outcomes in by_question(run).values()]
    notes = []
    if unlabelled := sum(map(_is_unlabelled, questions)):
        notes.append(
            f"Questions with no labels, so no score: {unlabelled:,} of {len(questions):,}."
        )
    labelled = {question.scenario for question in questions if not _is_unlabelled(question)}
    if any(question.scenario not in labelled for question in questions):
        notes.append("A conversation with no questions is asked a few of its own messages.")
    unanswerable = sum(question.unanswerable for question in questions)
    if unanswerable and unanswerable >= _WORTH_SAYING * len(questions):
        notes.append(f"Unanswerable, and scored apart: {unanswerable:,} of {len(questions):,}.")
    if aside := sum(question.aside for question in questions):
        notes.append(
            f"Values in tool calls decide. Those in replies ({counted(aside, 'test')}) are "
            "reported apart."
        )
    read = [question for question in questions if not question.needs]
    unread = sum(each.evidence_found is not None and each.correct is None for each in read)
    if unread and unread >= _WORTH_SAYING * len(questions):
        notes.append(f"Scored for evidence only, with no answer spelled out in it: {unread:,}.")
    if generated := sum(question.generated for question in questions):
        notes.append(f"Questions on generated conversations: {generated:,} of {len(questions):,}.")
    if suggested := sum(question.suggested for question in questions):
        notes.append(f"Questions suggested by memdash: {suggested:,} of {len(questions):,}.")
    return notes


def failures(run: Run) -> list[str]:
    """Which memories had nothing to work with or failed, how often, and the first reason."""
    notes = [*(oversized_evidence(run) or budget_warnings(run)), *_without_triples(run)]
    for memory, summary in summarise(run).items():
        name = label(memory, run.spec)
        if summary.errors:
            first = next(
                each.error for each in run.outcomes if each.memory == memory and each.error
            )
            failed = counted(summary.errors, "question")
            notes.append(f"{name} failed on {failed}. The first: {shorten(first, 200)}")
        if broken := [each for each in run.ingests if each.memory == memory and each.failed_turns]:
            turns = counted(sum(len(each.failed_turns) for each in broken), "turn")
            reason = shorten(broken[0].error or "", 200)
            notes.append(f"{name} failed while taking in {turns}. The first: {reason}")
    return notes


def method(run: Run) -> str:
    """How the figures were made, to stand wherever they are shown."""
    spec = run.spec
    if spec.protocol == "article":
        reading = "Each memory answers for itself, and is right if its answer contains the truth."
    elif "reader" in spec.model_roles:
        reading = f"One language model, {spec.model}, reads every memory's context."
    else:
        reading = (
            "Answers come from one rule-based reader that picks from a list, which is easier than "
            "open answering, and count only where the evidence spells the answer out."
        )
    if not scored_measures(run):
        return counting(spec)
    sentences = [reading] if any(each.correct is not None for each in run.outcomes) else []
    if any(scenario.hindsight for scenario in run.scenarios):
        sentences.insert(0, NECESSARY_NOT_SUFFICIENT)
    sentences.append(counting(spec))
    bundled = (*bundled_scenarios(), *bundled_agent_logs())
    if any(without_probes(each) in bundled for each in run.scenarios):
        sentences.append(
            "The bundled conversations are model-written and model-labelled, and memdash was "
            "developed on them: try your own before you decide."
        )
    return " ".join(sentences)


def counting(spec: Spec) -> str:
    how = "counted by a tokenizer" if spec.tokenizer else "estimates"
    return f"Tokens are {how}, and include the question."


def scope(run: Run) -> str:
    """What was run, in a few words."""
    spec = run.spec
    rules = "the article's protocol" if spec.protocol == "article" else f"budget {spec.budget:,}"
    questions = counted(len(by_question(run)), counted_as(run).removesuffix("s"))
    return f"{questions} in {counted(len(run.scenarios), 'conversation')}, {rules}"


def overflow(overflows: Sequence[Overflow], limit: int) -> str:
    """When full history outgrows the model's window."""
    if not overflows:
        return f"Full history stays within the limit of {limit:,} tokens in every conversation."
    first = min(overflows, key=lambda each: each.turn)
    others = len(overflows) - 1
    return (
        f'With a limit of {limit:,} tokens, full history fails with "prompt too long" at turn '
        f"{first.turn:,} of {shorten(first.scenario)}"
        + (f". It also fails in {counted(others, 'other conversation')}." if others else ".")
    )


def verdict(comparison: Comparison) -> str:
    if comparison.too_close:
        return "too close to call"
    return "ahead" if comparison.wins > comparison.losses else "behind"


def p_value(comparison: Comparison) -> str:
    if comparison.p_value < 0.001:
        return "p < 0.001"
    return f"p = {comparison.p_value:.{3 if comparison.p_value < 0.1 else 2}f}"


def milliseconds(value: float) -> str:
    if value < 0.01:
        return f"{1000 * value:.0f} µs"
    return f"{value:,.0f} ms" if value >= 10 else f"{value:.2g} ms"


def _is_unlabelled(question: Outcome) -> bool:
    return (
        question.evidence_found is None and question.correct is None and not question.unanswerable
    )


def _contest(run: Run, rivals: Sequence[Summary], measure: str) -> tuple[str, list[str]]:
    leader, *others = rivals
    if not others:
        return f"{_achieves(leader, run, measure)}, at {leader.tokens:,.0f} tokens a question.", []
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
    return f"{label(summary.memory, run.spec)} {verb} {percent} of {counted_as(run)}"
