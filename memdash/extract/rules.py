"""The rule-based extractor: sentences to facts, with the conversation so far in mind."""

import re
from collections import deque

from memdash.core import Fact, Turn
from memdash.extract import replies
from memdash.extract.clauses import clauses, is_noun_phrase
from memdash.extract.frame import Triple
from memdash.extract.kin import introductions
from memdash.extract.labels import LabelReader
from memdash.extract.mood import asserted_part, is_question
from memdash.extract.names import names_in
from memdash.extract.phrases import Referents, Thing
from memdash.extract.prose import Span
from memdash.extract.records import RecordReader
from memdash.extract.register import Register
from memdash.extract.retractions import FORGET, regrets, rejects, takes_back, to_forget
from memdash.extract.screen import may_be_plain, may_state_a_fact
from memdash.extract.statements import is_the_assistant, statements
from memdash.extract.timing import Timing, own_timing, timing_of
from memdash.extract.tokens import Phrase, tokenise
from memdash.extract.triples import triples_of

_LIKEWISE = re.compile(r"\b(?:too|as well)\W*$|^so (?:does|is|do|are)\b", re.IGNORECASE)
_INTRODUCED_REFERENCE = re.compile(
    r"(?<=\w )([A-Z]+-\d+|(?:issue|ticket|bug|case|PR) #?\d+)(?:: |, an? )"
)
_OVERHEARD, _OVERHEARD_LENGTH = 20, 4_000  # turns, and the characters of each
_INTERJECTION = 12  # characters
_SHORT_REMARK = 7  # words


class RuleExtractor:
    """Feed it one conversation's turns in order: pronouns and replies look back."""

    def __init__(self) -> None:
        self._referents = Referents()
        self._register = Register()
        self._records = RecordReader()
        self._labels = LabelReader(self._referents)
        self._question = ""  # the one that the last turn ended with
        self._latest: list[Triple] = []  # what "scratch that" and "me too" refer to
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
        self._referents.begin_turn(turn.speaker, turn.text)
        self._register.begin_turn(turn.text)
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
        if sentence.endswith("!") and not sentence.lower().startswith(("yes", "no")):
            question = ""  # an exclamation is no answer
        is_short = sentence.count(" ") < _SHORT_REMARK
        is_loose = self._register.is_loose(sentence)
        if is_loose:
            is_telling = may_be_plain(sentence, self._referents.listener)
        else:
            is_telling = bool(is_short and question and not asks) or may_state_a_fact(sentence)
        if not (is_telling or self._refers_back(sentence)):
            if asks or not is_short:
                self._referents.lose_track()
            return []
        timing = timing_of(sentence, turn.at and turn.at.date())
        said = sentence.replace(timing.phrase, "").lstrip(", ") if timing.is_a_start else sentence
        self._referents.begin_sentence()
        found = self._from_sentence(said, question, asks, is_loose)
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

    def _refers_back(self, sentence: str) -> bool:
        if not self._latest:
            return False
        repeats = not self._quiet_turns and _LIKEWISE.search(sentence)
        return bool(repeats) or takes_back(sentence) or (self._is_fresh and rejects(sentence))

    def _concerns_the_user(self, triple: Triple) -> bool:
        """What an assistant says of itself, or of the world at large, is not worth keeping."""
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
            self._referents.lose_track()
            self._referents.remember(*named, doer=next(iter(named), None))
            return []
        if ":" in asserted and (labelled := self._labels.triple(asserted)):
            return [] if is_loose else [labelled]
        tokens = tokenise(asserted)
        found = []
        is_denied = self._is_fresh and not question and rejects(asserted)
        if self._latest and (is_denied or takes_back(asserted)):
            found = [each._replace(negated=True) for each in self._latest]
        elif (
            self._latest
            and not is_loose
            and _LIKEWISE.search(asserted)
            and (likewise := self._likewise(asserted, tokens))
        ):
            return likewise
        elif question and (statement := _statement(question, asserted, tokens)):
            found = triples_of(statement, self._referents, is_loose)
            if found and not (replies.YES.match(asserted) or replies.NO.match(asserted)):
                return found
        return found + triples_of(tokens, self._referents, is_loose) + _topic_of_reference(asserted)

    def _likewise(self, sentence: str, tokens: Phrase) -> list[Triple]:
        """ "Redis too" repeats the last fact with another object; "So does X", another subject."""
        new_subject = sentence.lower().startswith("so ")
        phrase = tuple(token for token in tokens if token.tag not in "|,cbo")
        thing = self._referents.thing(phrase) if is_noun_phrase(phrase) else None
        if (
            not (thing and self._latest)
            or self._quiet_turns
            or (len(phrase) > 2 and not new_subject)
        ):
            return []
        last = self._latest[0]
        if new_subject or thing.is_speaker:
            return [last._replace(subject=thing)]
        return [last._replace(object=thing)] if not any(clauses(tokens)) else []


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


def _statement(asked: str, sentence: str, tokens: Phrase) -> Phrase:
    question = tokenise(asked)
    if replies.YES.match(sentence) or replies.NO.match(sentence):
        return replies.confirmed(question, yes=bool(replies.YES.match(sentence)))
    return replies.answered(question, tokens)


def _topic_of_reference(sentence: str) -> list[Triple]:
    """In "I filed BUG-12: the Uploader hangs", BUG-12 concerns the Uploader."""
    introduced = (": " in sentence or ", a" in sentence) and _INTRODUCED_REFERENCE.search(sentence)
    if not introduced:
        return []
    topics = names_in("the " + sentence[introduced.end() :])
    return [
        Triple(Thing(introduced[1], True), "CONCERNS", Thing(name, True)) for name in topics[:1]
    ]
