"""The English that the reader knows: cue phrases, and words that name the same relation."""

import re

from memdash.text import STOP_WORDS, stem


def any_of(phrases: str) -> re.Pattern[str]:
    """Matches any of some comma-separated patterns, as whole words in lower-case text."""
    choices = (" ".join(phrase.split()) for phrase in phrases.split(","))
    return re.compile(rf"\b(?:{'|'.join(choices)})\b")


EMPTY_WORDS = STOP_WORDS | frozenset(
    """actually anybody anyone anything aren cannot couldn current currently else ever exactly
    get gets getting go goes going gone got hasn haven know let many may might mine much must need
    needs ok okay one please really remind right shouldn somebody someone something sorry still
    tell thing things today want wants weren whatever whether whichever whoever won wouldn
    yes yet""".split()
)
_VERB_OF_NOUN = {"owner": "own", "supplier": "supply", "weight": "weigh", "writer": "write"}
FIRST_PERSON = frozenset("i me my mine myself".split())

# Cues are matched against words joined by single spaces, so "isn't" reads "isn t".
BACK_REFERENCE = any_of(
    r"""it, its, they, their, theirs, them, he, him, his, she, her, hers,
    ^(?:\w+ )?(?:\w+ )?(?:\w+ )?(?:that|this|those|these|there|same)"""
)
SUPPOSITION = any_of(
    r"""(?<!\x2c )if, maybe, perhaps, might, could, would, d, suppose, supposing, imagine,
    what about, how about, wonder\w*, propos(?:e|ed|ing), suggest\w*, consider\w*, tempted,
    thinking (?:of|about), hop(?:e|ing), wish\w*, idea, in theory, rumou?r\w*, float\w*,
    should we, whether, guess\w*, possibly, probably, hypothetical\w*"""
)
REFUSAL = any_of(
    r"""rejected, declined, turned (?:\w+ )?down, ruled (?:\w+ )?out, decided against, said no,
    vetoed"""
)
NEGATION = any_of("not, t, never, cannot, nobody, neither, nor, nothing")
RETRACTION = any_of(
    r"""no longer, any ?more, any longer, dropp(?:ed|ing)(?! .*\bto\b), drop, remov(?:e|ed|ing),
    cancel\w*, (?:has|have|s|just) left, leaving, quit, resigned, retir(?:ed|ing), stopped,
    withdr[ae]w\w*, (?:pull|back)(?:ed|ing) out, (?:is|are|s) (?:out|off)(?! (?:on|to|for|in|of)),
    (?:tak\w+|took|cross\w*|struck|comes?|came) (?:\w+ )?(?:\w+ )?off, scratch, scrapp?\w*,
    ditch\w*, (?:given|gave|giving) up, stepp\w+ (?:down|back|away), released from, sacked, revoked,
    lapsed, expired, discontinued, (?:shut|shutting|closed|closing) down, fell through,
    decommissioned"""
)
CHANGE = any_of(
    r"""now, instead, mov(?:e|ed|es|ing), switch\w*, chang\w+, replac\w+, updat(?:ed|ing), new,
    (?:tak\w+|took|hand\w*) (?:\w+ )*over, handed, rais\w+, lower\w+, bump\w*, cut\w*, reduc\w+,
    increas\w+, push\w*, slip\w*, extend\w+, postpon\w+, (?:brought|bringing) (?:\w+ )*forward,
    migrat\w+, re(?:schedul|assign|book|locat|nam|vis)\w+, (?:up|down)grad\w+, promot\w+,
    transferr?\w*, correction, actually, make that, from (?:today|here|tomorrow|next), after all,
    swapp?\w*, (?:up|down|back) to, these days, as of, dropped, shift(?:ed|ing), final, scrap,
    step\w+ in, overtak\w+, second thoughts, in the end, turns out, going forward, henceforth"""
)
ADDITION = any_of(
    "also, too, as well, add\\w*, another, join\\w*, plus, second, third, alongside, both, on top"
)
FORMER_BEFORE = re.compile(
    r"\b(?:instead of|rather than|in place of|replac(?:es|ing|e)|(?:has|have) replaced|over from"
    r"|not|overtak\w+|succeed\w+|supersed\w+|formerly|previously|used to \w+(?: \w+)?"
    r"|(?:up|down|away) from|ex|old)(?: the| a| an)?$"
)
MOVES_FROM = any_of(r"from .* to, to .* from, (?:mov|switch|chang|migrat|tak|took)\w* .*from")
ASKS_EARLIER = any_of(
    r"""previous\w*, formerly, former, used to, prior to, earlier(?! today),
    (?:was|were|did|had) .*(?:before|until), \w+ed .*(?:before|until), replaced by,
    before .*(?:was|were|did|had), (?:was|were) (?:\w+ )*old,
    did .* (?:replace|take over from|(?:move|switch|change) (?:away )?from)"""
)
OBLIGES = any_of("must, needs?, should, can, do, does, will, is, are")
ASKS_FIRST = any_of(
    """original\\w*, initial\\w*, at first, very first, to (?:begin|start) with,
    (?:was|were|did) .*(?:first|at the (?:start|outset|beginning))"""
)
ASKS_SEVERAL = any_of(
    r"""all (?:the|of|our|my), everyone, everything, everybody, who are, what are, which are,
    who all, which of .* are, both"""
)
ASKS_LIST = re.compile(r"^(?:please )?(?:list|name the)\b|\b(?:a|full|on (?:\w+ ){1,2})\s?list\b")
DESCRIBES = re.compile(
    r"\b(?:whoever|whichever|whatever|(?<! is )(?<! s )(?<!was )the \w+(?= of (?!the))"
    r"|(?:the|our|my) (?:\w+ ){1,3}?"
    r"(?:that|who|which|where|whose|behind|we|i|\w+ing|\w+ed (?:by|to|in|on|for)))\b"
)

_RELATIONS = """
    own owner ownership belong responsible charge maintain handle look assign cover care deal
    lead leader head manage manager boss run charge command commander chair direct director captain
    locate location based live sit host store keep kept held hold house reside stay site place
    due deadline submit submission close cutoff
    schedule date day book plan happen set
    start begin began open kick launch
    end finish close stop expire
    release ship launch publish live
    cost price charge fee rate pay paid quote amount total bill spend spent worth
    limit cap ceiling maximum max allow budget quota capacity most
    minimum min least oldest floor lowest
    use rely depend dependency built power need require
    write wrote written author create build built made make develop design
    cause trigger reason because culprit fault blame
    affect impact hit broke broken down fail
    supply supplier vendor provide provider source buy bought order sell
    approve approval sign signoff authorise authorize permission
    review reviewer check audit inspect
    contact email call ring phone reach talk speak ask
    send sent deliver delivery carry carrier haul ship courier transport
    fix repair service mend
    prefer preference like love favourite favorite enjoy
    avoid hate dislike allergic allergy
    work job employ employer hire role
    client customer account
    teach taught teacher tutor instructor coach
    big large size small
    best top strong win winner
    backup snapshot copy archive
    track ticket reference log file record
    save store write written
    meet meeting appointment session
    name call title
    fly flight flew plane airline
    doctor physician gp dr
    eat food meal dinner lunch dish cater
    make manufacture manufacturer factory produce assemble fabricate build
    own rent lease let landlord tenant
    lend loan borrow lender
    fund sponsor finance donate donor grant back
    insure insurer insurance policy cover
    run operate operator staff drive driver pilot
    test check verify measure sample analyse analyze assay
    agent represent representative rep broker
    collect fetch pick
    medicine medication drug tablet pill prescription prescribe dose
    photo photograph picture image camera shot
    draw art artist illustrate illustrator paint
    music song compose composer score
    speak talk speaker present presenter lecture
    crash restart reboot outage failure fault bug error
    deploy release rollout roll ship push
    machine server host box node computer
    code module component library software
    money cash fund budget spend pay
    hour time clock
    day date weekday
    temperature degree warm cold hot heat
    weigh heavy mass
    long length duration last take
    fit hold seat capacity room
    car vehicle van truck lorry
    child kid son daughter
    wife husband spouse partner marry
    mother mum mom
    father dad
    pet dog cat puppy kitten
    holiday vacation trip travel visit
    hobby pastime enjoy interest
    study learn course class degree
    rehearse rehearsal practise practice train
    lawyer solicitor attorney legal
    accountant tax bookkeeper
    choose pick select decide settle
    wear dress clothes outfit
    colour color shade paint
    password passcode code pin key
"""


def root(word: str) -> str:
    """A stem that irregular forms and agent nouns share too: led, leader and leading."""
    plain = stem(_VERB_OF_NOUN.get(word, word))
    return stem(plain[:-2]) if len(plain) > 5 and plain.endswith(("er", "or")) else plain


def _related_words() -> dict[str, frozenset[str]]:
    related: dict[str, frozenset[str]] = {}
    for family in _RELATIONS.strip().splitlines():
        stems = frozenset(map(root, family.split()))
        for term in stems:
            related[term] = related.get(term, frozenset()) | stems
    return related


RELATED = _related_words()
