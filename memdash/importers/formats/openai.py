"""OpenAI's messages: requests and logs of them, fine-tuning and batch files, Responses items."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Notes
from memdash.core import MemdashError
from memdash.importers.draft import Draft, role_of
from memdash.importers.formats.content import is_result
from memdash.importers.formats.interface import (
    THREAD_KEYS,
    WRONG_SHAPE,
    Format,
    Json,
    first_of,
    gather_messages,
    holds,
    objects,
    title_of,
)
from memdash.importers.formats.messages import add_messages
from memdash.importers.formats.requests import Request, add_sent, said, stitched
from memdash.importers.formats.usage import usage_of
from memdash.importers.syntax.record import Record

LIST_KEYS = ("messages", "input", "conversation", "conversations", "history")
_REQUESTS = "@requests"  # of one conversation, where `gather` found several


def _is_message(record: Json) -> bool:
    return "role" in record and any(key in record for key in ("content", "tool_calls", "parts"))


def unwrapped(record: Json) -> Json:
    """A request with its fields at the top, as batch files, logs and lists of items nest them."""
    if "role" in record:
        return record
    for key in ("body", "params", "request"):
        if isinstance(inner := record.get(key), dict):
            return {"title": record.get("custom_id"), **record, key: None} | unwrapped(inner)
    if isinstance(text := record.get("input"), str) and record.keys() & {"model", "instructions"}:
        return record | {"input": [{"role": "user", "content": text}]}
    if record.get("object") == "list" and holds(record, _is_message, "data"):
        return record | {"messages": record["data"]}
    return record


def replies_of(response: Json) -> list[Json]:
    """The messages or items in a response of any of the APIs."""
    if choices := response.get("choices"):
        return [choices[0]["message"]]
    if isinstance(output := response.get("output"), list):
        return objects(output, "output item")
    return [{"role": "assistant", "content": response["content"]}] if _is_message(response) else []


def request_of(record: Json) -> Request:
    response = record["response"] if isinstance(record.get("response"), dict) else record
    sent, replies = objects(first_of(record, *LIST_KEYS)), replies_of(response)
    usage = usage_of(response.get("usage") or record.get("usage"))
    if usage and not replies and _is_answered(record):
        sent, replies = sent[:-1], sent[-1:]
    return Request(
        sent=sent,
        replies=replies,
        system=first_of(record, "system", "instructions"),
        tools=first_of(record, "tools", "functions"),
        model=response.get("model") or record.get("model"),
        usage=usage,
        at=first_of(record, "timestamp", "created_at")
        or first_of(response, "created", "created_at"),
    )


def read(record: Json, name: str, notes: Notes) -> Scenario:
    if _REQUESTS in record:
        requests = [request_of(each) for each in record[_REQUESTS]]
        return stitched(title_of(record[_REQUESTS][0]) or name, requests, notes)
    if record.get("object") == "list":
        record = record | {"messages": _oldest_first(record, notes)}
    draft, request = Draft(title_of(record) or name, notes), request_of(record)
    add_sent(draft, request)
    add_messages(draft, request.replies, request.model, request.usage)
    return draft.scenario()


def _oldest_first(page: Json, notes: Notes) -> list[Json]:
    """The API lists items newest first, unless it was asked not to."""
    items = objects(page["messages"])
    if page.get("has_more"):
        notes.warn('This is one page of a list ("has_more"), so pages are missing. Fetch them all.')
    first, last = (item.get("created_at") for item in (items[0], items[-1]))
    if first and last and first != last:
        return items if first < last else items[::-1]
    opens, closes = (
        role_of(item.get("role")) in ("user", "system") for item in (items[0], items[-1])
    )
    if opens != closes:
        return items if opens else items[::-1]
    # A result follows its call.
    ordered = next((not is_result(item) for item in items if "call_id" in item), None)
    if ordered is None and len(items) > 1:
        notes.warn(
            "The items have no times, so they were taken as newest first, the API's default."
        )
    return items if ordered else items[::-1]


def _is_answered(record: Json) -> bool:
    match first_of(record, *LIST_KEYS):
        case [*_, {"role": role}]:
            return role_of(role) == "assistant"
    return False


def gather(records: Iterable[Record], notes: Notes) -> Iterator[Record]:
    """One record a conversation. A request that repeats all of an earlier one continues it."""
    conversations: list[list[Record]] = []
    waiting: dict[int, list[list[Record]]] = {}  # by the hash of all that they hold so far
    for record in gather_messages(*LIST_KEYS)(records, notes):
        is_request = isinstance(record.value, dict) and not _is_answered(record.value)
        if not (is_request or conversations):
            yield record  # a data set of whole conversations need not be held in memory
            continue
        starts, whole = _hashes(record.value) if isinstance(record.value, dict) else ([], 0)
        if (start := next((each for each in reversed(starts) if waiting.get(each)), None)) is None:
            conversations.append(conversation := [record])
        else:
            (conversation := waiting[start].pop()).append(record)
        if is_request:
            waiting.setdefault(whole, []).append(conversation)
    for first, *later in conversations:
        yield (
            first._replace(value={_REQUESTS: [r.value for r in (first, *later)]})
            if later
            else first
        )


def _hashes(record: Json) -> tuple[list[int], int]:
    """The hash of each shorter start of a request's history, and of all of it with its reply."""
    draft = Draft("", Notes())
    try:
        request = request_of(record)
        add_messages(draft, request.sent)
        sent = len(draft.scenario().turns)
        add_messages(draft, request.replies)
    except (MemdashError, *WRONG_SHAPE):  # reported when the record is read
        return [], 0
    thread = hash(str(first_of(record, *THREAD_KEYS)))
    hashes = list(
        accumulate(said(draft.scenario().turns), lambda *pair: hash(pair), initial=thread)
    )
    return hashes[1:sent], hashes[-1]


FORMAT = Format(
    "OpenAI messages",
    lambda record: holds(unwrapped(record), _is_message, *LIST_KEYS),
    read,
    gather,
    prepare=unwrapped,
)
