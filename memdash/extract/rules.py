"""The rule-based extractor: sentences to facts, with the conversation so far in mind."""

from collections import deque

from memdash.core import Fact, Turn
from memdash.extract import replies
from memdash.extract.frame import Triple
from memdash.extract.kin import introductions
from memdash.extract.labels import LabelReader
from memdash.extract.mood import asserted_part, is_question
from memdash.extract.names import names_in
from memdash.extract.phrases import Referents, Thing
from memdash.extract.plain import read_plainly
from memdash.extract.prose import Span
from memdash.extract.records import RecordReader
from memdash.extract.retractions import FORGET, regrets, rejects, takes_back, to_forget
from memdash.extract.statements import is_the_assistant, statements
from memdash.extract.timing import Timing, own_timing, timing_of
from memdash.extract.tokens import tokenise
from memdash.extract.triples import triples_of
from memdash.text import words

_OVERHEARD, _OVERHEARD_LENGTH = 20, 4_000  # turns, and the characters of each
_INTERJECTION = 12  # characters
_RECENT_TURNS, _LOOSE_TURNS = 10, 4  # talk is loose while so many of the last are long or exclaim
_LONG_TURN = 400  # characters
_LONG_SENTENCE = 30  # words


class RuleExtractor:
    """Reads facts from one conversation's turns. They come in order, since pronouns look back."""

    def __init__(self) -> None:
        self._referents = Referents()
        self._excited: deque[bool] = deque(maxlen=_RECENT_TURNS)
        self._is_loose = False  # the talk is excited or rambling, so little of it is believed
        self._records = RecordReader()
        self._labels = LabelReader(self._referents)
        self._question = ""  # the one that the last turn ended with
        self._latest: list[Triple] = []  # what "scratch that" refers to
        self._is_fresh = False  # whether "that's wrong" would be about those
        self._quiet_turns = 0
        self._heard: deque[str] = deque(maxlen=_OVERHEARD)  # from anyone but the assistant

    def extract(self, turn: Turn) -> list[Fact]:
        is_assistant = is_the_assistant(turn)
        if not is_assistant:
            self._heard.append(turn.text)
        if turn.role == "tool":
            return self._records.facts(turn)
        if turn.calls:
            self._records.expect(turn.calls)
        self._referents.begin_turn(turn.speaker)
        is_long = len(turn.text) > _LONG_TURN
        self._excited.append(is_long or "!" in turn.text)
        self._is_loose = is_long or sum(self._excited) >= _LOOSE_TURNS
        self._labels.topic = None
        question, self._question = self._question, ""
        self._is_fresh &= not is_assistant  # it cannot reject what its user said
        facts: list[Fact] = []
        for span in statements(turn):
            found = self._from_span(turn, span, question, is_assistant)
            if found or span[1] - span[0] > _INTERJECTION:
                self._is_fresh = bool(found)
            facts += found
            question = ""
        self._is_fresh = bool(facts)
        self._quiet_turns = 0 if facts else self._quiet_turns + 1
        if self._quiet_turns > 1:
            self._latest = []
        return facts

    def _from_span(self, turn: Turn, span: Span, question: str, is_assistant: bool) -> list[Fact]:
        sentence = turn.text[span[0] : span[1]]
        if not is_assistant and (wanted := to_forget(sentence) or self._regretted(turn, sentence)):
            return [Fact(turn.speaker, FORGET, wanted, turn.number, sentence=sentence, span=span)]
        asks = is_question(sentence)
        self._question = sentence if asks else self._question
        is_loose = self._is_loose or sentence.endswith("!") or sentence.count(" ") >= _LONG_SENTENCE
        timing = timing_of(sentence, turn.at and turn.at.date())
        said = sentence.replace(timing.phrase, "").lstrip(", ") if timing.is_a_start else sentence
        found = self._from_sentence(said, question, asks, is_loose)
        if not (is_loose or asks):
            found = _with_whole_names(found, said)
        if is_assistant:
            found = [each for each in found if self._concerns_the_user(each)]
        self._latest = [each for each in found if not each.negated] or self._latest
        if not is_assistant:
            found += introductions(sentence, self._referents)
        facts = (_fact(each, turn, span, timing) for each in found)
        return list({(f.subject, f.predicate, f.object, f.negated): f for f in facts}.values())

    def _regretted(self, turn: Turn, sentence: str) -> str | None:
        """What "don't keep that" is about, in words that do not repeat the value."""
        if not (self._latest and regrets(sentence)):
            return None
        last = self._latest[0]
        if last.subject.text != turn.speaker:
            return last.subject.text
        return " ".join(("my", *last.parts))

    def _concerns_the_user(self, triple: Triple) -> bool:
        """Whether an assistant's fact is of the user's world, and not of the world at large."""
        subject, value = triple.subject, triple.object
        if triple.aspect == "to come" and not value.is_measure:
            return False  # what it is about to do
        if subject.is_speaker or not (value.specific or triple.predicate == "STATUS"):
            return subject.text == self._referents.listener and value.specific
        name = subject.text.lower()
        return subject.definite or any(
            name in text[:_OVERHEARD_LENGTH].lower() for text in self._heard
        )

    def _from_sentence(
        self, sentence: str, question: str, asks: bool, is_loose: bool
    ) -> list[Triple]:
        asserted = asserted_part(sentence)
        if not asserted:
            named = [Thing(name, named=True) for name in names_in(sentence)] if asks else []
            self._referents.remember(*named, doer=next(iter(named), None))
            return []
        if ":" in asserted and (labelled := self._labels.triple(asserted)):
            return [] if is_loose else [labelled]
        tokens = tokenise(asserted)
        found = []
        is_denied = self._is_fresh and not question and rejects(asserted)
        if self._latest and (is_denied or takes_back(asserted)):
            found = [each._replace(negated=True) for each in self._latest]
        elif question and (statement := replies.answered(tokenise(question), tokens)):
            return triples_of(statement, self._referents, is_loose)
        found += triples_of(tokens, self._referents, is_loose)
        if not found and (full := [name for name in names_in(asserted) if " " in name]):
            self._referents.remember(Thing(full[-1], named=True))  # "Found one, Lucy Tran. She…"
        return found


def _fact(triple: Triple, turn: Turn, span: Span, timing: Timing) -> Fact:
    timing = own_timing(triple, turn.text[span[0] : span[1]], timing)
    return Fact(
        triple.subject.text,
        triple.predicate,
        triple.object.text,
        turn.number,
        triple.negated,
        sentence=turn.text[slice(*span)],
        span=span,
        tense=timing.tense,
        holds_from=timing.day,
    )


def _with_whole_names(found: list[Triple], sentence: str) -> list[Triple]:
    """The plain reading of a sentence, where the parser gave nothing or cut a name short."""
    plain = read_plainly(sentence)
    if not (plain and plain.is_sure) or asserted_part(sentence) != sentence:
        return found
    said = {word for each in found for word in words(f"{each.subject.text} {each.object.text}")}
    named = [word for word in f"{plain.subject} {plain.object}".split() if not word.islower()]
    is_cut = not said.issuperset(set(words(" ".join(named))) - {"the", "a"})
    is_vague = [each.predicate for each in found] == ["HAS"]  # "X has Y as its lead"
    is_split = len(found) > 1 and (" and " not in sentence or " of " in plain.object)  # no list
    if found and not (is_cut or is_vague or is_split):
        return found
    subject, value = (Thing(end, not end.islower(), True) for end in (plain.subject, plain.object))
    return [Triple(subject, plain.predicate, value)]
