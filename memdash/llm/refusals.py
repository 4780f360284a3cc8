"""What a server's error means: stop the run, or try again in another way."""

import re

_CHECK_KEY = "Check MEMDASH_LLM_KEY."
_CHECK_CREDIT = "Check the account's credit."
_FIXES = {
    401: _CHECK_KEY,
    402: _CHECK_CREDIT,
    403: "Check that the key may use this model, from this place.",
    404: "Check the model's name, and that the URL ends as the server expects (often /v1).",
}
# Some servers answer 400 to a bad key, and OpenAI answers 429 to an empty account.
_BAD_KEY = re.compile(
    r"(invalid|incorrect|expired|missing)\W.{0,12}api.?key"
    r"|api.?key.{0,20}(invalid|not valid|expired)",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.IGNORECASE)
_LIMIT_TOO_LARGE = re.compile(
    r"max_(completion_)?tokens.{0,80}(too (large|high)|at most|exceed|less than)", re.IGNORECASE
)


def fix_if_hopeless(status: int, body: object) -> str | None:
    """What the operator must do, if no other request could succeed either."""
    if status < 400:
        return "Give the URL that it redirects to."
    if status in (400, 429) and _NO_CREDIT.search(str(body)):
        return _CHECK_CREDIT
    if status == 400 and _BAD_KEY.search(str(body)):
        return _CHECK_KEY
    return _FIXES.get(status)


def wants_a_shorter_reply(message: str) -> bool:
    return bool(_LIMIT_TOO_LARGE.search(message))
