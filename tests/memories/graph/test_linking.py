import pytest

from memdash.memories.graph.linker import Linker
from tests.memories.graph.talk import graph_of, standing


@pytest.mark.parametrize(
    ("name", "mention"),
    [
        ("RateLimiter", "the rate limiter"),
        ("rate_limiter", "Rate-Limiter"),
        ("AuthModule", "authentication module"),
        ("Fennel Press", "Fennel"),
        ("Team Oak", "Oak"),
        ("Authentication Service", "Auth Service"),
        ("9 April", "April 9"),
        ("Marlin", "Marlin service"),
        ("Café Noir", "cafe noir"),
    ],
)
def test_spellings_and_short_forms_are_one_entity(name, mention):
    linker = Linker()
    assert linker.link(name) == linker.link(mention) == name


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("node-4401", "node-4402"),
        ("node-4401", "node"),
        ("v1.14", "v11.4"),
        ("Marlin 2", "Marlin"),
        ("RedisProxy", "Redis"),
        ("C++", "C#"),
        ("5 minutes", "15 minutes"),
        ("-5", "5"),
        ("Chicago Symphony Orchestra", "Chicago"),
        ("HTTP", "HTTPS"),
        ("Andrea", "Andreas"),
        ("Pauline Weber", "Paul Weber"),
        ("rack-4a", "rack-a4"),
        ("Keepwell North", "Keepwell Norton"),
    ],
)
def test_different_things_stay_apart(one, other):
    linker = Linker()
    assert linker.link(one) != linker.link(other)


def test_a_short_form_that_fits_two_names_is_neither():
    linker = Linker()
    names = [linker.link(name) for name in ("Ines Vale", "Ines Roth", "Ines")]
    assert len(set(names)) == 3


def test_an_alias_is_an_optional_extra():
    lines = "Marlin uses Redis.", "The big fish runs in north-2."
    assert standing(graph_of(*lines))[-1] == ("big fish", "north-2")
    aliased = graph_of(*lines, aliases=(("the big fish", "Marlin"),))
    assert standing(aliased)[-1] == ("Marlin", "north-2")
