"""Classes of words that tell a fact worth keeping from small talk."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# What people say of themselves that stays true, even when it names nothing.
PERSONAL = _words("own play speak study teach drive prefer")
# What ties a speaker to something with a name, with the preposition that completes it.
OF_ONESELF = PERSONAL | _words(
    """use attend choose hire book marry quit join adopt buy found rent
    work_with live_in work_at work_for work_in move_to go_with study_at graduate_from
    volunteer_at sign_with play_for report_to base_in switch_to relocate_to migrate_to upgrade_to
    deploy_on deploy_to run_on depend_on marry_to be_from bank_with take_over"""
)
# Who has which work, and what is kept where.
OWN_WORK = _words(
    """own maintain manage lead head chair handle oversee coordinate host run cover approve direct
    take do prepare teach write design"""
)
WORKING = OWN_WORK - {"take", "do"} | _words(
    """sponsor fund build supply deliver carry use support depend rely block sign review inherit
    operate organise organize play sing cater pay sell replace cause trigger affect require monitor
    track serve work prescribe speak drive author repair inspect test translate edit print collect
    ship order create certify license qualify install fit paint service calibrate clean tow haul
    insure coach cook audit provide include put set place keep store assign send pin lock cap give
    book schedule load hide park move switch transfer relocate hold locate house mount deploy"""
)
# Nouns that only say what sort of thing a name is.
CATEGORIES = _words(
    """service table module job bucket flag script project app application component dataset
    library repo repository branch server cluster queue topic tool package model database region
    corpus task volume framework platform team"""
)
# Alone, these mean nothing to someone who has not read the conversation: which "item"?
VAGUE = _words(
    """thing things something anything everything nothing someone anyone everyone nobody none
    whatever one ones lot lots plenty bit way time stuff much more most less few other others rest
    sure fine right able ready back idea point moment minute best better true same later first app
    application class company city data document error family figure file function group
    item list members page pages pair part person piece plan project request section set summary
    system task team test total unit version user users town kids friends news
    problem question reason answer life work world people place trip home"""
)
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
