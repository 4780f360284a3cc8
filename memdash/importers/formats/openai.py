"""OpenAI's messages: requests and logs of them, fine-tuning and batch files, Responses items."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

from memdash.conversation.receipt import Notes
from memdash.core import MemdashError
from memdash.importers.draft import Draft, role_of
from memdash.importers.formats import guard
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
)
from memdash.importers.formats.messages import add_extra_requests, add_messages, checked_usage
from memdash.importers.formats.requests import Request, add_sent, said, stitch
from memdash.importers.outcomes import outcome_of
from memdash.importers.syntax.record import Record

LIST_KEYS = ("messages", "input", "conversation", "conversations", "history")
_DEFINITIONS = ("tools", "functions", "tool_choice", "toolConfig", "function_call")
_MODEL_KEYS = ("model", "modelVersion", "model_version")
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
    match response:
        case {"output": list(items)}:
            return objects(items, "output item")
        case {"output": {"message": dict(message)}} | {"message": {"role": _} as message}:
            return [message]
        case {"candidates": [{"content": {"parts": list()} as content}, *_]}:
            return [content | {"role": "model"}]
    reply = {key: response.get(key) for key in ("content", "tool_calls", "function_call")}
    return [reply | {"role": "assistant"}] if _is_message(response) else []


def request_of(record: Json) -> Request:
    response = record["response"] if isinstance(record.get("response"), dict) else record
    sent, replies = objects(first_of(record, *LIST_KEYS)), replies_of(response)
    counts = first_of(response, "usage", "usageMetadata", "usage_metadata") or record.get("usage")
    usage = checked_usage(counts, Notes())
    if usage and not replies and _is_answered(record):
        sent, replies = sent[:-1], sent[-1:]
    return Request(
        sent=sent,
        replies=replies,
        system=first_of(record, "system", "instructions"),
        tools=first_of(record, "tools", "functions")
        or (record.get("toolConfig") or {}).get("tools"),
        model=first_of(response, *_MODEL_KEYS) or first_of(record, "model", "modelId"),
        usage=usage,
        counts=counts,
        is_increment=bool(_previous(record)),
        at=first_of(record, "timestamp", "created_at")
        or first_of(response, "created", "created_at"),
    )


def _read(record: Json, draft: Draft) -> None:
    first, *later = record.get(_REQUESTS) or [record]
    draft.rename(first_of(first, "title", "name") or _thread(first) or first.get("id"))
    if first.get("object") == "list":
        first = first | {"messages": _oldest_first(first, draft.notes)}
    if later:
        stitch(draft, [request_of(each) for each in (first, *later)])
    else:
        add_sent(draft, request := request_of(first))
        add_extra_requests(draft, request.counts, request.model)
        add_messages(draft, request.replies, request.model, request.usage)
    read = draft.scenario()
    if _previous(first) or any(turn.role == "tool" for turn in read.turns[:1]):
        draft.about["trimmed"] = True
    if _previous(first):
        draft.notes.warn('The turns before a "previous_response_id" are missing from the log.')
    draft.about["succeeded"] = outcome_of(first)
    # Fields beside the messages may hold the run's calls, or only a data set's right answers.
    unread = {k: v for k, v in first.items() if k not in (*LIST_KEYS, *_DEFINITIONS, "data")}
    has_calls, has_usage = any(t.calls for t in read.turns), any(t.usage for t in read.turns)
    try:
        guard.unread_fields(
            unread, Notes(), has_calls=has_calls, has_usage=has_usage or bool(read.side_requests)
        )
    except guard.NotUnderstoodError as error:
        draft.notes.warn(f"Left out, beside the messages: {error}")


def _thread(record: Json) -> str:
    """The id of the conversation that a request belongs to, if it names one."""
    metadata = record["metadata"] if isinstance(record.get("metadata"), dict) else {}
    return str(first_of(metadata | record, *THREAD_KEYS) or "")


def _previous(record: Json) -> str:
    return str(record.get("previous_response_id") or "")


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
    """One record a conversation. A request continues the one whose id it has, whose response it
    names, or all of which it repeats."""
    conversations: list[list[Record]] = []
    waiting: dict[int, list[list[Record]]] = {}  # by the hash of all that they hold so far
    by_id: dict[str, list[Record]] = {}  # by their own ids, and those of their responses
    for record in gather_messages(*LIST_KEYS)(records, notes):
        value = record.value
        # A logger may have added the reply to the messages that were sent.
        is_request = not _is_answered(value) or "conversation_id" in value
        if not (is_request or conversations):
            yield record  # a data set of whole conversations need not be held in memory
            continue
        thread = _thread(value) if is_request else ""
        starts, whole = ([], 0) if thread else _hashes(value)
        if not (conversation := by_id.get(_previous(value)) or by_id.get(thread)):
            start = next((each for each in reversed(starts) if waiting.get(each)), None)
            conversation = [] if start is None else waiting[start].pop()
        if not conversation:
            conversations.append(conversation)
        conversation.append(record)
        if is_request:
            waiting.setdefault(whole, []).append(conversation)
            response = value["response"] if isinstance(value.get("response"), dict) else value
            by_id |= {str(key): conversation for key in (thread, response.get("id")) if key}
    for conversation in conversations:
        requests = [record.value for record in conversation]
        yield conversation[0]._replace(value=requests[0] | {_REQUESTS: requests})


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
    thread = hash(_thread(record))
    hashes = list(
        accumulate(said(draft.scenario().turns), lambda *pair: hash(pair), initial=thread)
    )
    return hashes[1:sent], hashes[-1]


FORMAT = Format(
    "OpenAI messages",
    lambda record: holds(unwrapped(record), _is_message, *LIST_KEYS),
    _read,
    gather,
    writer="openai-chat",
    prepare=unwrapped,
)
