from dataclasses import fields

import typer

from docs.commands import PAGE, reference
from memdash.cli.main import application
from memdash.cost.pricing import Pricing


def test_the_command_reference_is_up_to_date():
    assert PAGE.read_text("utf-8") == reference(), "Run: python docs/commands.py"


def test_every_price_has_a_flag():
    flags = {flag.name for flag in typer.main.get_command(application()).commands["cost"].params}
    assert {field.name for field in fields(Pricing)} - {"price_list"} <= flags
