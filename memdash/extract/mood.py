"""Whether a sentence asserts something, or only asks, proposes or supposes it."""

import re
import unicodedata
from functools import lru_cache

_OPENERS = r"(?:(?:so|and|but|ok|okay|hey|hmm|also|wait|then)\W+)*"
_UNMARKED_QUESTION = re.compile(
    rf"{_OPENERS}(?:(?:who|what|where|why|how|which|whose)(?:'?s)?\b(?! an? )"
    r"|when (?:is|are|do|does|did|will|was|can|should)\b"
    r"|(?:is|are|does|did|can|could|should|shall|would|isn't|doesn't|any chance)\b"
    r"|(?:do|have|has|will|was|were) (?:i|we|you|they|he|she|it|any\w+|the)\b)",
    re.IGNORECASE,
)
_SUPPOSITION = re.compile(
    r"\b(?:if(?! (?:you|anyone|anybody) (?:need|want|ask|care|were wonder|is wonder))|unless"
    r"|suppose|supposing|imagine|assume|assuming|whether|hypothetically|in theory|pretend"
    r"|e\.g(?=\.)|in case(?! (?:you|any))|so that"
    r"|mak(?:e|ing) sure|ensur\w+|(?:as|so) long as|provided that"
    r"|even when|how about|what about|why not)\b|^(?:say|had we|were we)\b"
)
_HEDGE = re.compile(
    r"\b(?:could|would|should|shall|might|ought|may(?! \d)(?<!\d may)|maybe|perhaps"
    r"|probably|possibly|potentially|ideally|hopefully|presumably|supposedly|allegedly"
    r"|(?:could|would|should)n't|let'?s|let us|\w+'d|propos(?:e|es|ed|ing)|suggest(?:s|ed|ing|ion)?"
    r"|(?:my|one|a|the) (?:proposal|idea|option|guess|vote|thought)(?: is|(?=:))"
    r"|(?:proposal|idea|option)(?=:)|recommend(?:s|ing)?|consider(?:s|ing|ed)?|wonder(?:s|ed|ing)?"
    r"|hop(?:e|es|ed|ing)|wish(?:es|ed|ing)?|tempted|rumou?r\w*|unsure|unclear|not sure|doubt"
    r"|(?:i|we) (?:think|guess|bet|suspect|reckon|vote|thought|don't think|don't know)"
    r"|can(?! ?not|'t| (?:you|i|we|confirm)\b| (?:seat|fit|hold|take) \d)|nor"
    r"|think(?:ing)? (?:of|about)|wants? to|wanted to|floated|someday|"
    r"(?:try(?:ing)?|tried|needs?|aim(?:s|ing)?|forgot|failed) to|apparently|(?:a|the) myth"
    r"|(?:some(?:one|body)|people|they) (?:said|says?|claim\w*|thinks?|thought)"
    r"|claim(?:s|ed)|can't wait|one day(?! a))\b"
)
_MONTH_OF_MAY = re.compile(r"May\b")
_CLAUSE_START = re.compile(
    r"[;—]| - |,? (?:in case|so that|to ensure|to make sure)\b"
    r"|, (?:so|but|and|though|although|which|should)\b| (?:but|because|so|and(?= I)) "
)


@lru_cache(maxsize=256)  # asked again for the turn's traits
def is_question(sentence: str) -> bool:
    if sentence.rstrip("\"'”)!*").endswith(("?", "？", "؟")):
        return True
    return not sentence.endswith("!") and _UNMARKED_QUESTION.match(sentence) is not None


@lru_cache(maxsize=256)
def asserted_part(sentence: str) -> str:
    """The clauses before the first one that supposes or hedges."""
    if not sentence.isascii():
        sentence = unicodedata.normalize("NFC", sentence).replace("’", "'").replace("\xa0", " ")
    if is_question(sentence):
        return ""
    # Patterns run much faster on lower case than with IGNORECASE. May, the month, is no hedge.
    said = _MONTH_OF_MAY.sub("---", sentence).lower()
    doubts = [cue.start() for each in (_SUPPOSITION, _HEDGE) if (cue := each.search(said))]
    if doubts:
        found = (each.start() for each in _CLAUSE_START.finditer(sentence))
        starts = [start for start in found if start < min(doubts)]
        return sentence[: starts[-1]] if starts else ""
    return sentence
