"""Questions made by taking one name, figure or date out of a statement.

This looks at spelling alone and knows no relations, so it owes nothing to the graph's extractor.
A question keeps its statement's words, which makes it easy for any search by keyword.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from memdash.conversation.edit import Question, cited_turns
from memdash.conversation.model import Query, Scenario
from memdash.core import Turn
from memdash.english.calendar import MONTHS, WEEKDAYS
from memdash.text import STOP_WORDS, sentences, terms

_MONTH = "|".join(MONTHS).title()
_WEEKDAY = "|".join(WEEKDAYS).title()
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_NAME = r"[A-ZÀ-ÞΑ-ΩА-ЯČŁŠŽ][\w+#]*(?:[-.]\w{2,}|['’][A-Z]\w+)*"
_VALUE = re.compile(
    rf"(?<![\w$€£#@/.:'’-])(?:(?P<time>\d{{4}}-\d\d-\d\d|\d\d?:\d\d(?: ?[ap]m| UTC)?|\d\d? ?[ap]m"
    rf"|(?:{_DAY} )?(?:{_MONTH})(?: {_DAY}\b)?(?:,? \d{{4}})?"
    rf"|(?:{_WEEKDAY})s?)"
    r"|(?P<code>[A-Za-z#][\w.-]*[\d_]\w*(?:[.-]\w+)*|\d+(?:\.\d+){2,})"
    r"|(?P<amount>[$€£]\d(?:[\d,.]*\d)?[kKmM]?|\d(?:[\d,.]*\d)?(?:%|(?!st|nd|rd|th)[A-Za-z]{1,3}\b))"
    r"|(?P<number>\d(?:[\d,.]*\d)?)"
    rf"|(?P<name>(?>{_NAME}(?: (?:{_NAME}|\d[\d.]*\b)){{0,3}})))(?![\w'’/-]|[.:]\w)"
)
_UNSURE = re.compile(
    r"\b(?:maybe|perhaps|might|could|would|should|if|whether|not|never|suppose|thanks?|please|you"
    r"|your|let's|hi|hey|hello|sorry|wow|wants? to)\b|n['’]t\b|[?{}<>|=\[\]\"“]|://",
    re.I,
)
_CLAUSE_BREAK = re.compile(r"[,;:]\s|\s[-–—]\s|—|\s(?:but|because|so|which)\s")
_LEAD_IN = re.compile(r"^(?:[-•#>\s]+|\d+\.\s|(?:and|but|so|also|actually|oh|ok|okay)\s)+", re.I)
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y)\b")
_POINTS_BACK = re.compile(
    r"^(?:its|this|that|these|those|their|his|her|here)\b|\b(?:it|he|she|they|them)\b", re.I
)
_CHANGE = re.compile(r"\bfrom\b.{1,80}\bto\b|\b(?:instead of|replac|no longer|dropp|swapp)", re.I)
# A gap there would split a name ("Castelo de what") or stand in the subject ("a pool of what is").
_INSIDE_A_NAME = re.compile(r"\b(?:d[aeio]s?|del|van|von|la|le) $")
_VERB_FOLLOWS = re.compile(r" (?:is|are|was|were|has|have|will)\b")
_HAS_SUBJECT = re.compile(r"[A-Z]|(?:the|an?|my|our|we)\b")
_ADVERBS = frozenset("today tonight tomorrow yesterday last next since instead via per".split())
_DETERMINER = re.compile(r"\b(?:the|an?|my|our) $", re.I)
_CLAUSE_WORDS = range(3, 21)
_MOST_TURNS_READ = 20_000  # more adds waiting, not better questions
_MOST_CHARACTERS_READ = 2_000  # of one turn
_MOST_COMPARED = 200  # later sentences for each term
_PROBES = 5
_PROBE_CHARACTERS = 300


class _Sentence(NamedTuple):
    turn: int
    terms: frozenset[str]
    kinds: frozenset[str | None]  # of the values in it: the names of _VALUE's groups
    tells_of_a_change: bool


class _Statement(NamedTuple):
    turn: Turn
    question: str
    answer: str
    kind: str | None
    cues: frozenset[str]  # the terms that the question keeps


def suggested_questions(scenario: Scenario, count: int = 10) -> list[Question]:
    """Up to `count` questions, asked at the end, with evidence spread over the conversation."""
    spoken = [turn for turn in scenario.turns if turn.role != "tool"]
    read = spoken[:: math.ceil(len(spoken) / _MOST_TURNS_READ) or 1]
    statements = [statement for turn in read for statement in _statements(turn)]
    with_term: defaultdict[str, list[_Sentence]] = defaultdict(list)
    for turn in read:
        for sentence in _prose(turn):
            kinds = frozenset(value.lastgroup for value in _VALUE.finditer(sentence))
            changes = bool(_CHANGE.search(sentence))
            said = _Sentence(turn.number, frozenset(terms(sentence)), kinds, changes)
            for term in said.terms if not sentence.endswith("?") else ():
                with_term[term].append(said)
    rarity = {term: math.log(1 + len(read) / len(found)) for term, found in with_term.items()}
    cited = cited_turns(scenario)
    asked = {query.text for query in scenario.queries}
    fresh = [s for s in statements if s.turn.number not in cited and s.question not in asked]
    fresh.sort(key=lambda each: -_quality(each, rarity))
    return [
        Question(s.question, len(scenario.entries), (s.turn.number,), s.answer, suggested=True)
        for s in _spread(fresh, with_term, len(scenario.entries), count)
    ]


def with_probes(scenario: Scenario) -> Scenario:
    """A conversation with no questions gets a few of its own messages as unscored ones, at its
    end. That is what an agent would look up, and it gives tokens and latency without labels."""
    if scenario.queries:
        return scenario
    turns = [turn for turn in scenario.turns if turn.role == "user"] or scenario.turns
    picked = turns[:: math.ceil(len(turns) / _PROBES) or 1]
    probes = (
        Query(number, turn.speaker, turn.body[:_PROBE_CHARACTERS])
        for number, turn in enumerate(picked, len(scenario.entries) + 1)
    )
    return replace(scenario, entries=(*scenario.entries, *probes))


def without_probes(scenario: Scenario) -> Scenario:
    """A run's conversation as it was loaded."""
    if scenario.hindsight:
        return replace(scenario, hindsight=())
    bare = replace(scenario, entries=scenario.turns)
    return bare if with_probes(bare) == scenario else scenario


def _prose(turn: Turn) -> list[str]:
    """A turn's sentences outside code blocks."""
    return sentences("\n".join(turn.text[:_MOST_CHARACTERS_READ].split("```")[::2]))


def _statements(turn: Turn) -> Iterator[_Statement]:
    for sentence in _prose(turn):
        if _UNSURE.search(sentence) or sentence.endswith(":"):
            continue
        parts = _CLAUSE_BREAK.split(sentence.replace("`", "").replace("**", ""))
        for index, part in enumerate(parts):
            clause = _LEAD_IN.sub("", part).rstrip(".! ")
            stands_alone = (not index or _HAS_SUBJECT.match(clause)) and not _POINTS_BACK.search(
                clause
            )
            usable = stands_alone and len(clause.split()) in _CLAUSE_WORDS
            if usable and (statement := _with_gap(clause, turn)):
                yield statement


def _with_gap(clause: str, turn: Turn) -> _Statement | None:
    # A sentence's first word has a capital anyway, and its news tends to come last.
    values = [m for m in _VALUE.finditer(clause) if m.start() and m[0].lower() not in STOP_WORDS]
    if not values or values[-1][0] not in turn.text:
        return None
    value = values[-1]
    before, after = clause[: value.start()], clause[value.end() :]
    has_a_twin = value.lastgroup == "time" and any(m.lastgroup == "time" for m in values[:-1])
    if _INSIDE_A_NAME.search(before) or _VERB_FOLLOWS.match(after) or has_a_twin:
        return None
    following = re.match(r" (\w+)", after)
    describes_a_noun = following and following[1] not in STOP_WORDS and following[1] not in _ADVERBS
    if value.lastgroup == "time":
        before, gap = re.sub(r"\b(?:on|in|at|last|next|this) $", "", before), "when"
    elif value.lastgroup == "number" and describes_a_noun:
        gap = "how many"
    elif describes_a_noun and value.lastgroup != "amount":
        return None
    else:
        before = _DETERMINER.sub("", before)
        gap = "how much" if value.lastgroup == "amount" else "what"
    question = f"{before}{gap}{after}"
    cues = frozenset(terms(before + after))
    if len(cues) < 2 or value[0].lower() in question.lower():
        return None
    if _FIRST_PERSON.search(question):
        question += f", according to {turn.speaker}"
    return _Statement(
        turn, f"{question[0].upper()}{question[1:]}?", value[0], value.lastgroup, cues
    )


def _quality(statement: _Statement, rarity: dict[str, float]) -> float:
    """Rare words make a question specific; a long one is a sentence read back."""
    weights = sorted((rarity.get(cue, 0) for cue in statement.cues), reverse=True)
    from_user = statement.turn.role != "assistant"  # what the user said is what memory is for
    return sum(weights[:3]) - 0.3 * len(statement.question.split()) + 3 * from_user


def _spread(
    best_first: Sequence[_Statement], with_term: dict[str, list[_Sentence]], turns: int, count: int
) -> list[_Statement]:
    """The best of each stretch of the conversation, then the best of the rest."""
    chosen: dict[int, _Statement] = {}
    stretches: Counter[int] = Counter()
    for most_in_a_stretch in (1, count):
        for statement in best_first[: count * 200]:
            stretch = (statement.turn.number - 1) * count // turns
            has_room = len(chosen) < count and stretches[stretch] < most_in_a_stretch
            if has_room and statement.turn.number not in chosen:
                repeats = any(statement.answer == other.answer for other in chosen.values())
                if not repeats and not _is_contested(statement, with_term):
                    chosen[statement.turn.number] = statement
                    stretches[stretch] += 1
    return [chosen[number] for number in sorted(chosen)]


def _is_contested(statement: _Statement, with_term: dict[str, list[_Sentence]]) -> bool:
    """Whether a later sentence may change or repeat the value. An outdated answer would count
    against the memories that are right, so a doubtful statement is dropped."""
    answer = frozenset(terms(statement.answer))
    own = statement.cues | answer
    changes_often = statement.kind in ("time", "amount")
    for term in own:
        for other in with_term.get(term, [])[-_MOST_COMPARED:]:
            shared = len(statement.cues & other.terms)
            if other.turn < statement.turn.number - 1 and own <= other.terms:
                return True  # said before, and not just echoed: only one would count as evidence
            if other.turn > statement.turn.number and (
                (other.tells_of_a_change and answer <= other.terms)
                or shared >= max(2, len(statement.cues) / 2)
                or len(own & other.terms) > len(own) / 2
                or (shared and changes_often and statement.kind in other.kinds)
            ):
                return True
    return False
