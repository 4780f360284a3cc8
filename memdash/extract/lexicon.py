"""Classes of words that tell a fact worth keeping from small talk."""

import re
from functools import lru_cache


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# What people say of themselves that stays true, even when it names nothing.
PERSONAL = _words("own play speak study teach drive prefer hate volunteer_at")
# What they say of themselves with a name or a figure, by the preposition that completes it.
OF_ONESELF = _words(
    """use love dislike attend visit read finish choose hire book win marry quit
    join adopt buy found learn rent work_with live_in
    work_at work_for work_in work_as move_to go_to go_with travel_to fly_to study_at
    graduate_from enrol_in enrol_at volunteer_at sign_with play_for report_to stay_at base_in
    promote_to switch_to relocate_to migrate_to upgrade_to downgrade_to  deploy_on
    deploy_to run_on depend_on rely_on marry_to be_from bear_in subscribe_to bank_with
    take_over meet install download collaborate_with intern_at drive"""
)
# Who has which work, and what depends on what.
WORKING = _words(
    """own maintain manage lead head chair handle oversee coordinate host run cover sponsor fund
    write build design supply deliver carry use support depend rely block approve sign review
    inherit operate organise organize teach play sing direct cater pay sell store keep replace cause
    trigger affect require monitor track serve work prescribe assign speak drive book author repair
    inspect test translate edit print collect ship order prepare create certify license qualify
    install fit paint service calibrate clean tow haul insure coach cook audit provide include"""
)
PLACING = _words(
    """put set place keep store assign send pin lock cap give book schedule load hide park move
    switch transfer relocate hold locate house mount deploy"""
)
OWN_WORK = _words(
    """own maintain manage lead head chair handle oversee coordinate host run cover approve direct
    take take_over do prepare teach write design"""
)
# Nouns that only say what sort of thing a name is.
CATEGORIES = _words(
    """service table module job bucket flag script project app application component dataset
    library repo repository branch server cluster queue topic tool package model database region
    corpus task volume framework platform team"""
)
VAGUE = _words(
    """thing things something anything everything nothing someone anyone everyone nobody none
    whatever one ones lot lots plenty bit way time stuff much more most less few other others rest
    sure fine right able ready back idea point moment minute best better true same later first"""
)
GRADES = _words("priority severity status state level tier stage")
STATES = _words(
    """down up offline online healthy unhealthy degraded broken failing open closed resolved fixed
    blocked unblocked done finished complete completed pending paid unpaid overdue cancelled
    canceled approved rejected deprecated active inactive paused stable live merged
    affected recovered restored expired lapsed"""
)
# Verbs of talk, thought and feeling, whose objects are no lasting part of anyone's world.
IDLE = _words(
    """sound seem look feel thank think see guess mean say tell ask let know wonder hope wish want
    try appreciate remind remember forget understand believe agree imagine inspire motivate amaze
    excite admire miss hear notice mention talk discuss explain show help care worry matter happen
    struggle face bet wait check realise realize encourage emphasize emphasise ensure aim focus
    consider find enjoy share offer nudge stick"""
)
# In the simple past these say how things were, and not what happened.
STATIVE = _words(
    """be have live work own use run lead manage maintain locate base belong head handle depend cost
    reside report sit"""
)
# The people and pets that someone calls "my".
KIN = _words(
    """dad father mum mom mother son daughter brother sister husband wife partner boyfriend
    girlfriend fiancé fiancée aunt uncle cousin niece nephew grandma grandmother grandpa grandad
    grandfather grandson granddaughter friend neighbour neighbor roommate flatmate classmate boss
    manager supervisor mentor advisor adviser colleague coworker doctor dentist therapist teacher
    tutor professor coach accountant lawyer landlord baby dog puppy cat kitten"""
)
ABSTRACT = _words(
    """ability advice approach aspect atmosphere balance beauty benefit challenge chance change
    choice comfort community confidence connection courage day difference dream effect effort energy
    experience fact faith feedback feeling focus future goal gratitude growth happiness heart help
    hope impact importance influence insight inspiration interest issue journey joy kindness life
    love luck meaning memory message mind mood motivation nature need news opportunity part passion
    peace people perspective pic picture photo place plan positivity power pride problem process
    progress purpose question reason relief reminder result role situation skill smile soul spirit
    step story strength stress struggle success support thought trouble understanding value vibe
    view week word work world example answer detail information assistance code formula method
    concept tip suggestion today weekend fan classic blast man thing time fave hand trip kind sort
    home stuff while"""
)
# Alone, these mean nothing to someone who has not read the conversation: which "item"?
OWNERLESS = _words(
    """app application class company city contact data document error family figure file function
    group item list members others page pages pair part person piece plan project request section
    set summary system task team test total unit version user users town kids friends"""
)
EVALUATIVE = _words(
    """amazing awesome bad beautiful brilliant brutal busy cool crazy cute different dreadful easy
    epic essential excellent excited exciting fab fantastic fun glad good gorgeous great happy hard
    huge important incredible inspiring interesting little lovely lucky magical nice perfect poor
    positive powerful precious proud real sad smooth special strong stunning sweet terrible thankful
    thrilled tough true unique useful wild wonderful worried young grateful passionate curious
    concerned sure ready keen stoked nervous anxious confused intense coolest"""
)

_NO_OPINION = _words(
    """responsible available technical official serial commercial financial initial trial material
    physical chemical electrical mechanical clinical medical musical optical wireless previous
    executive representative initiative objective additional regional national international"""
)
_ADJECTIVE = re.compile(r"\w{3,}(?:ful|ous|less|ical|ible|ional|ial)$|\w{4,}(?:able|ive)$")
_ABSTRACT_ENDING = re.compile(
    r"\w{4,}(?:ness|hood|ism)$|(?!prior|capac|quant|sever|univ|facil)\w{5,}ity$"
)


@lru_cache(maxsize=1 << 14)
def is_an_opinion(word: str) -> bool:
    return word in EVALUATIVE or (word not in _NO_OPINION and _ADJECTIVE.match(word) is not None)


@lru_cache(maxsize=1 << 14)
def is_abstract(word: str) -> bool:
    singular = word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
    return word in ABSTRACT or singular in ABSTRACT or _ABSTRACT_ENDING.match(word) is not None
