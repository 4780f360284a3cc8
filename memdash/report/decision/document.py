"""A decision as the JSON document of `memdash decide`."""

from dataclasses import asdict
from typing import Any

from memdash.cost.pricing import Pricing
from memdash.decision.rule import Decision
from memdash.report.decision.adoption import adoption
from memdash.report.decision.caveats import caveats
from memdash.report.decision.losses import losses_of
from memdash.report.decision.words import verdict_of


def decision_document(decision: Decision, pricing: Pricing) -> dict[str, Any]:
    choice, more, losses = decision.choice, decision.more_tests, losses_of(decision)
    return {
        "verdict": decision.verdict,
        "choice": choice and decision.figures(choice),
        "points": [decision.figures(point) for point in decision.points],
        "reference": decision.reference and decision.figures(decision.reference),
        "keep": bool(choice and choice is decision.reference),
        "least_saving": decision.margin,
        **asdict(verdict_of(decision)),
        "constraints": asdict(decision.constraints),
        "tests": len(decision.tests),
        "more_tests": more and more.tests,
        "more_conversations": more and more.conversations,
        "lost": losses and asdict(losses),
        "adoption": [asdict(step) for step in adoption(decision, pricing)],
        "caveats": caveats(decision, pricing),
    }
