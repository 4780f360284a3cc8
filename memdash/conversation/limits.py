"""The most that an import takes. Past a limit the whole file is refused."""

from memdash.core import MemdashError

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 200 * MEGABYTE  # of a file that is read whole, as all but JSON Lines are
MAX_UNPACKED_BYTES = 1024 * MEGABYTE
MAX_FOLDER_FILES = 200_000
MAX_TURNS = 200_000
MAX_LINES = 2_000_000
MAX_NESTING = 100
MAX_ALIASED_CHARACTERS = 10_000_000


class LimitError(MemdashError):
    """Unlike one broken conversation, this stops the import."""


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(
            f"the file is over the limit of {MAX_FILE_BYTES // MEGABYTE} MB. "
            "Split it, save it as JSON Lines, or put it in a ZIP file."
        )


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise LimitError(
            "the file unpacks to more than the limit of 1 GB. "
            "Unpack it yourself and load the conversations in parts."
        )


def check_file_count(count: int) -> None:
    if count > MAX_FOLDER_FILES:
        raise LimitError(
            f"the folder is over the limit of {MAX_FOLDER_FILES:,} files. Name a folder inside it."
        )


def check_turns(count: int) -> None:
    if count > MAX_TURNS:
        raise LimitError(
            f"a conversation is over the limit of {MAX_TURNS:,} turns. Split it into shorter ones."
        )


def check_lines(text: str) -> None:
    if text.count("\n") > MAX_LINES:
        raise LimitError(f"the file is over the limit of {MAX_LINES:,} lines. Split it.")


def check_aliased_size(characters: int) -> None:
    if characters > MAX_ALIASED_CHARACTERS:
        raise LimitError(
            f"YAML aliases expand to more than the limit of {MAX_ALIASED_CHARACTERS:,} "
            "characters. Write the repeated values out."
        )


def check_nesting(value: object) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return
    raise too_deep()


def too_deep() -> LimitError:
    return LimitError(
        f"values are nested more than the limit of {MAX_NESTING} levels deep. "
        "Check that this is a conversation file."
    )
