"""A run for each of several budgets, from one sweep."""

from memdash.sweep.plan import Plan, with_tests
from memdash.sweep.running import try_all


def sweep_budgets(scenarios, spec, budgets, jobs=1, **how):
    plan = Plan(spec=spec, budgets=tuple(budgets), billed=False, read=True, explained=True)
    swept = try_all(with_tests(scenarios, spec), plan, jobs=jobs, **how)
    return {budget: swept.run(budget) for budget in budgets}
