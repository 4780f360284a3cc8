"""English word forms that no stemmer can undo."""

from memdash.english.plurals import IRREGULAR_PLURALS

# base/past/participle; the participle is left out where it equals the past.
_VERBS = """arise/arose/arisen beat/beat/beaten become/became/become begin/began/begun bend/bent
bind/bound bite/bit/bitten blow/blew/blown break/broke/broken bring/brought build/built burn/burnt
buy/bought catch/caught choose/chose/chosen come/came/come cost/cost cut/cut deal/dealt dig/dug
draw/drew/drawn drink/drank/drunk drive/drove/driven eat/ate/eaten fall/fell/fallen feed/fed
feel/felt fight/fought find/found fly/flew/flown forbid/forbade/forbidden forget/forgot/forgotten
freeze/froze/frozen get/got/gotten give/gave/given go/went/gone grow/grew/grown hang/hung
hear/heard hide/hid/hidden hit/hit hold/held hurt/hurt keep/kept know/knew/known lay/laid lead/led
learn/learnt leave/left lend/lent lose/lost make/made mean/meant meet/met
override/overrode/overridden oversee/oversaw/overseen overtake/overtook/overtaken pay/paid put/put
quit/quit read/read rebuild/rebuilt reset/reset rewrite/rewrote/rewritten ride/rode/ridden
ring/rang/rung rise/rose/risen run/ran/run say/said see/saw/seen seek/sought sell/sold send/sent
set/set shake/shook/shaken shoot/shot show/showed/shown shrink/shrank/shrunk shut/shut
sing/sang/sung sit/sat sleep/slept speak/spoke/spoken spend/spent spin/spun split/split
stand/stood steal/stole/stolen stick/stuck strike/struck swim/swam/swum take/took/taken
teach/taught tear/tore/torn tell/told think/thought throw/threw/thrown understand/understood
wake/woke/woken wear/wore/worn win/won withdraw/withdrew/withdrawn write/wrote/written"""

VERB_FORMS = {
    forms[0]: (forms[1], forms[-1]) for forms in (entry.split("/") for entry in _VERBS.split())
}
BASE_FORMS = {
    form: base for base, forms in VERB_FORMS.items() for form in forms if form != "bit"
} | {"goes": "go", **IRREGULAR_PLURALS}
