"""How often a verdict is reached, and how well `more_rows` foretells one."""

from collections import Counter

import numpy as np

from fairaudit.judge.unsettled import unsettled
from simulations.verdicts.populations import Population, binary
from simulations.verdicts.trials import Auditor, seeded

POWER = {"fail": (2000, (0.4, 0.5)), "pass": (5000, (0.4, 0.4))}
"""For each verdict, a group size and two selection rates that deserve it at epsilon 0.05."""

FORECASTS = {
    "demographic_parity": (binary([150, 300], np.array([0.5, 0])), 0.05),
    "equalized_odds": (binary([300, 600, 1200], 0.0), 0.1),
    "cleary": (binary([300, 900], np.array([1.0, 0])), 0.05),
}
"""For each criterion, a population and an epsilon at which it is often inconclusive."""
ADDITIONS = ("rows like the sample's", "new rows", "three times as many new rows")


def power(verdict: str, samples: int) -> float:
    """The share of samples in which `demographic_parity` gives the verdict that they deserve."""
    size, rates = POWER[verdict]
    chances = np.array([[1 - rate, rate] for rate in rates])
    kinds = np.array([0.0, 1.0])
    population = Population(size * chances, kinds, kinds, kinds, threshold=0.5)
    auditor, random = Auditor(population, [{"name": "demographic_parity"}]), seeded(verdict)
    found = (auditor.audit(random.multinomial(size, chances), 0.05) for _ in range(samples))
    return sum(outcome.verdict == verdict for outcome in found) / samples


def forecasts_met(name: str, samples: int) -> dict[str, float]:
    """For each kind of addition, how often `more_rows` of them give the verdict that was foretold.

    `samples` counts the inconclusive audits that made a forecast.
    """
    population, epsilon = FORECASTS[name]
    auditor, random = Auditor(population, [{"name": name}]), seeded(name)
    met, made = Counter(), 0
    while made < samples:
        counts = auditor.draw(random)
        outcome = auditor.audit(counts, epsilon)
        if outcome.verdict != "inconclusive":
            continue
        forecast = unsettled(outcome.bounds, outcome.found)
        if more := forecast.more_rows:
            made += 1
            alike = counts * more / counts.sum()
            added = alike, auditor.draw(random, more), auditor.draw(random, 3 * more)
            for kind, rows in zip(ADDITIONS, added, strict=True):
                met[kind] += auditor.audit(counts + rows, epsilon).verdict == forecast.towards
    return {kind: met[kind] / samples for kind in ADDITIONS}
