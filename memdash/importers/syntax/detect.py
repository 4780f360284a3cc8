"""Which syntax a file is written in, told by its content."""

import re
from collections.abc import Iterable

from memdash.conversation import limits
from memdash.conversation.receipt import Notes
from memdash.importers.syntax.encoding import decode
from memdash.importers.syntax.json_text import is_json, json_records
from memdash.importers.syntax.record import NoConversationError, Record
from memdash.importers.syntax.table import csv_records, delimiter_of
from memdash.importers.syntax.transcript.captions import caption_records, is_captions
from memdash.importers.syntax.transcript.read import opens_with_stamp, transcript_records
from memdash.importers.syntax.yaml_text import is_yaml, yaml_records

_OPENING_FENCE = re.compile(r"\s*```\w*[ \t]*(?=\n)")
_UNQUOTED_KEY = re.compile(r"[\s\[]*\{\s*[\w']")
_MARKUP = re.compile(r"\s*<(?:!doctype|html|\?xml)", re.I)


def text_records(
    data: bytes, name: str, notes: Notes, encoding: str | None = None
) -> tuple[str, Iterable[Record]]:
    """The name of the syntax, and the file's records."""
    text = decode(data, notes, encoding)
    if (fence := _OPENING_FENCE.match(text)) and text.rstrip().endswith("```"):
        text = text.rstrip()[fence.end() : -3]  # pasted from a chat, with its code fence
    if not text or text.isspace():
        raise NoConversationError("the file is empty. Choose one that holds a conversation.")
    if _MARKUP.match(text):
        raise NoConversationError(
            "this is HTML or XML. From a chat export, load conversations.json."
        )
    # Only the name can tell YAML's flow style from JSON with a mistake in it.
    named_yaml = name.lower().endswith((".yaml", ".yml"))
    if is_json(text) and not (named_yaml and _UNQUOTED_KEY.match(text)):
        return "JSON", json_records(text, notes)
    limits.check_lines(text)
    if is_captions(text):
        return caption_records(text, notes)
    if is_yaml(text):
        return "YAML", yaml_records(text)
    named_table = name.lower().endswith((".csv", ".tsv"))
    if (named_table or not opens_with_stamp(text)) and (
        delimiter := delimiter_of(text, named_table)
    ):
        return "TSV" if delimiter == "\t" else "CSV", csv_records(text, delimiter, notes)
    if named_yaml:
        return "YAML", yaml_records(text)
    if named_table and not re.match(r"\s*[^,;\t:\n]+: ", text):
        raise NoConversationError(
            'no row names the columns "speaker" and "text". Add a header row.'
        )
    return transcript_records(text, notes)
