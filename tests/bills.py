"""Bills straight from conversations."""

from memdash.cost.bills import price_requests
from memdash.cost.pricing import Pricing
from memdash.sweep.compare import request_logs


def bills_of(scenarios, spec, pricing=None, run=None):
    pricing = pricing or Pricing()
    return price_requests(request_logs(scenarios, spec, pricing), pricing, spec.memories, run)
