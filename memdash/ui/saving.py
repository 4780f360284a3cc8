"""What a run is saved with besides its results: the terms, the list prices and the bills."""

import json
from contextlib import suppress

from memdash.core import MemdashError
from memdash.cost.bills import price_requests
from memdash.cost.price_list import PriceList
from memdash.scoring.run import Run
from memdash.store import runs
from memdash.store.records import to_json
from memdash.ui import state
from memdash.ui.pricing import billed_spec, current_pricing, request_logs


def terms_of(run: Run) -> dict[str, str]:
    """For the run on screen. Prices that cannot be applied are kept as typed, with no bill."""
    billed = {}
    with suppress(MemdashError):
        pricing, spec = current_pricing(), billed_spec()
        billed[runs.PRICE_LIST] = to_json(PriceList, pricing.listed_for(run.scenarios))
        if run.spec.protocol != "article":
            logs = request_logs(state.selected_scenarios(), spec, pricing)
            bills = price_requests(logs, pricing, spec.memories, run)
            priced = (b for b in bills if b.requests and all(each.priced for each in b.tariffs))
            billed[runs.BILLS] = json.dumps({bill.memory: bill.monthly_usd for bill in priced})
    return state.own_terms() | billed
