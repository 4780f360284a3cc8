"""Sentences that take back what was said, or ask that it be forgotten."""

import re

FORGET = "ASKED_TO_FORGET"  # the predicate of such a request; its object says what to forget

_INTERJECTIONS = r"(?:(?:no|nope|oh|oops|wait|sorry|hmm+|actually|um|ah|but|ok(?:ay)?|please)\W+)*"
_OWN_WORDS = re.compile(
    r"\b(?:(?:scratch|ignore|disregard|forget|strike) (?:that|what i (?:just )?said)(?=\W*$|[,:;])"
    r"|i take (?:that|it) back|i (?:misspoke|was (?:wrong|mistaken)(?=\W*$|[,:;])))"
)
_REJECTION = re.compile(
    rf"{_INTERJECTIONS}(?:(?:(?:that|this|it)(?:['’]s| is| was)|you(?:['’]re| are))"
    r" (?:\w+ly |just |all )?(?:wrong|incorrect|false|untrue|mistaken|a mistake"
    r"|not (?:quite )?(?:true|right|correct|accurate|the case|what i (?:said|told you|meant)))"
    r"|(?:that|this) isn['’]t (?:true|right|correct|accurate|the case|what i (?:said|meant))"
    r"|you(?:['’]ve| have)?(?: got)? (?:that|it|this) wrong|i (?:never said|didn['’]t say) that"
    r"|wrong|incorrect|not (?:true|so|correct)"
    r"|(?<=\W)(?:i|it|he|she|we|they)(?:['’](?:m|s|re) not| \w+(?:n['’]t| not)))(?=\W*$|[,:;—–]| -)"
    r"|(?:no|nope)[.!]*$",
    re.IGNORECASE,
)
_FORGET_CUE = re.compile("forget|mem[bo]|storing|delete|erase|wipe|retain|(?:from|in) your")
_TO_FORGET = re.compile(
    rf"(?:^{_INTERJECTIONS}(?:(?:and|also|now|just),? )?|[,;:] (?:so |and |but )?"
    r"|\b(?:please|kindly|(?:can|could|would|will) you|(?:want|need|like) you to) )"
    r"(?:forget(?: (?:all |everything )?about)?"
    r"|(?:don['’]t|do not|never) (?:remember|retain|memori[sz]e)"
    r"|stop (?:remembering|storing)"
    r"|(?:delete|erase|remove|wipe|drop|clear|purge|(?:don['’]t|do not) (?:keep|store|save))"
    r"(?=.* (?:from|in) (?:your )?memor(?:y|ies)|.* (?:from|in) your (?:records|notes)"
    r"| (?:what|everything) (?:i|you)|"
    r" my (?:\w+ ){0,3}(?:number|address|code|pin|password|details|data|information)\W*$))"
    r" (?:(?:what|everything|anything|all) (?:that )?(?:i|you)[\w'’ ]{1,24}? about "
    r"|(?:that )?i (?:ever )?(?:told you|mentioned|said|gave you) (?:about )?)?"
    r"(?P<what>[^,;.!?]{2,120}?)(?: (?:from|in) (?:your )?(?:memor\w+|records|notes)| please| now"
    r"| (?:that )?i (?:just )?(?:gave|told|sent|shared|mentioned)[\w ]*| any ?more)*(?:[,;.!?]|$)",
    re.IGNORECASE,
)
_REGRET = re.compile(
    r"(?:^|[,;] |please )(?:don['’]t|do not) (?:keep|store|save|remember)"
    r" (?:that|this|it)(?:\W*$|,)"
    r"|\bi should(?:n['’]t| not) have (?:shared|told you|given you) (?:that|this|it)\b"
    r"|(?:^|[,;] |please )forget (?:that )?i (?:ever )?(?:told you|mentioned) (?:that|this|it)\W*$"
    r"|\b(?:erase|delete|wipe|remove) (?:that|this|it) from your memory"
)
_NOT_ABOUT_MEMORY = re.compile(
    r"(?:it|that|this|to|what i (?:just )?said|i \w+(?: it| that| anything)?)$|(?:to|how|why) ",
    re.IGNORECASE,
)
_NOT_A_REQUEST = re.compile(
    r"\b(?:i|we|they|not|never|don['’]t|won['’]t) (?:\w+ )?forget"
    r"|\b(?:can|could|to|me|us) \w+, (?:and )?forget",  # one verb in a list of them
    re.IGNORECASE,
)


def takes_back(sentence: str) -> bool:
    """Whether the speaker withdraws their own last statement, as by "Scratch that"."""
    said = sentence.lower()
    return (" that" in said or "i " in said) and _OWN_WORDS.search(said) is not None


def rejects(sentence: str) -> bool:
    """Whether it calls the statement before it false, as "No, that's wrong" does."""
    return _REJECTION.match(sentence) is not None


def to_forget(sentence: str) -> str | None:
    """What a request such as "Please forget my locker code" is about: "my locker code"."""
    request = _FORGET_CUE.search(sentence.lower()) and _TO_FORGET.search(sentence)
    if not request or _NOT_ABOUT_MEMORY.match(request["what"]) or _NOT_A_REQUEST.search(sentence):
        return None
    return request["what"]


def regrets(sentence: str) -> bool:
    """Whether the speaker wants their last statement forgotten, as by "Don't keep that"."""
    said = sentence.lower()
    return (" th" in said or " it" in said) and _REGRET.search(said) is not None
