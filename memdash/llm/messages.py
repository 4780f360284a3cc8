"""What goes to a model and what comes back."""

import re
from dataclasses import dataclass, field

from pydantic import BaseModel, ConfigDict

from memdash.text import estimate_tokens

AGENT = "agent"  # the role whose content is the JSON of a chat request: its messages and tools

_CODE_FENCE = re.compile(r"\A\s*```(?:json)?(.*)```\s*\Z", re.DOTALL)
_THINKING = re.compile(
    r"\A(?!\s*\{).*?</think>", re.DOTALL
)  # some templates open the tag themselves


class Shape(BaseModel):
    """The JSON that a reply must be."""

    # Strict servers want the schema closed, but a stray field in a reply does no harm.
    model_config = ConfigDict(
        json_schema_extra={"additionalProperties": False},
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
    )


class Action(Shape):
    """A reply in the role of the agent."""

    text: str
    calls: list[tuple[str, str]]  # each tool's name, and its arguments


@dataclass(frozen=True)
class Request:
    role: str
    instructions: str
    content: str
    shape: type[Shape]
    # For an estimate: the likely size of the reply, and what to go on with in its place.
    expected_tokens: int = field(compare=False)
    stand_in: Shape = field(compare=False)

    @property
    def input_tokens(self) -> int:
        return estimate_tokens(self.instructions) + estimate_tokens(self.content)

    def parse(self, text: str) -> Shape:
        """Raises pydantic's ValidationError. Models often think aloud, or fence their JSON."""
        text = _THINKING.sub("", text)
        return self.shape.model_validate_json(_CODE_FENCE.sub(r"\1", text))


@dataclass(frozen=True)
class Reply:
    text: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    problem: str | None = None  # why the text is of no use; its tokens were spent all the same
