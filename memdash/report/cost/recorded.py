"""The recorded bill beside the modelled one, in words, rows and figures."""

from collections.abc import Sequence

from memdash.conversation.model import Scenario
from memdash.cost.logged import COUNTS
from memdash.cost.pricing import Pricing
from memdash.cost.recorded import TOLERANCE, Checked, Reconciliation
from memdash.english.counts import counted
from memdash.report.cost.text import amount
from memdash.report.style import shorten


def recorded_finding(checked: Reconciliation) -> str:
    """A sentence with both bills and how far apart they are."""
    total, priced = checked.total, checked.prices.priced
    bills = f"Recorded {amount(total.usd, priced)}, modelled {amount(total.modelled_usd, priced)}"
    invented = " The bundled logs' usage is invented, so this proves nothing." * total.invented
    return f"{bills}: {_apart(total)}.{invented}"


def recorded_detail(checked: Reconciliation) -> str:
    """What the two figures cover, and which recorded numbers the modelled one rests on."""
    total, logs = checked.total, counted(len(checked.conversations), "log")
    detail = (
        f"This is for {counted(total.requests, 'request')} in {logs}, at list prices. The modelled "
        "bill replays full history with a hidden prefix and a token scale that are fitted to each "
        "log. It also takes the recorded output, the first request's cache read, the cache's "
        f"lifetime and the rate of misses within it ({total.miss_rate:.1%} of cached tokens)."
    )
    events = {"compaction": total.compactions, "side request": total.side_requests}
    if replayed := " and ".join(counted(n, name) for name, n in events.items() if n):
        detail += f" Unlike the bill for Full history, it replays {replayed}, sized from the log."
    return detail


def recorded_warnings(checked: Reconciliation) -> list[str]:
    """A warning if the two bills part for any conversation, as they must if they do in all."""
    parted = [each for each in checked.conversations if abs(each.error) > TOLERANCE]
    if not parted:
        return []
    worst = max(parted, key=lambda each: abs(each.error))
    return [
        f"In {len(parted):,} of {len(checked.conversations):,} logs the modelled bill is more than "
        f'{TOLERANCE:.0%} from the recorded one ("{shorten(worst.scenario, 50)}": '
        f"{_apart(worst)}). The provider saw something that the log's text does not show, such as "
        "images or injected files, so every memory's bill may be off by as much."
    ]


def unlisted_warnings(scenarios: Sequence[Scenario], pricing: Pricing) -> list[str]:
    """A warning if the logs' own models should set the prices, and some have none."""
    models = {turn.model for scenario in scenarios for turn in scenario.turns if turn.model}
    unlisted = sorted(model for model in models if not pricing.listed.lists(model))
    if not (unlisted and pricing.follows_log):
        return []
    shown = (
        "Their requests are left out of the dollars."
        if pricing.for_conversations(scenarios).tariff.priced
        else "Bills are shown as the plain input tokens that would cost as much, without output."
    )
    return [
        f"There are no prices for {shorten(', '.join(unlisted), 80)}. {shown} Give the input and "
        "output prices, or choose a model."
    ]


def recorded_figures(checked: Reconciliation) -> dict[str, object]:
    """For JSON: the totals, and the same for each conversation."""
    priced = checked.prices.priced
    each = [{"scenario": one.scenario} | _figures(one, priced) for one in checked.conversations]
    return _figures(checked.total, priced) | {"sessions": checked.sessions, "conversations": each}


def _figures(checked: Checked, priced: bool) -> dict[str, object]:
    return {
        "requests": checked.requests,
        **{name: getattr(checked.usage, name) for name in COUNTS},
        "usd": checked.usd if priced else None,
        "modelled_usd": checked.modelled_usd if priced else None,
        "error": checked.error,
        "miss_rate": checked.miss_rate,
        "side_requests": checked.side_requests,
        "invented": checked.invented,
        "compactions": checked.compactions,
        "hidden_prefix": checked.fit and checked.fit.prefix,
        "token_scale": checked.fit and checked.fit.scale,
    }


def _apart(checked: Checked) -> str:
    if round(checked.error, 2) == 0:
        return "within 1%"
    return f"{abs(checked.error):.0%} {'more' if checked.error > 0 else 'less'}"
