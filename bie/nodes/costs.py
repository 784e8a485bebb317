"""What likelihoods and priors share."""

from collections.abc import Callable

from bie.core.cost import Cost
from bie.core.fields import Input, Param
from bie.core.linear import Linearized, identity
from bie.core.node import Node


def weight_param(first_guess: Callable[..., float] = lambda: 1.0) -> Param:
    doc = "How much it counts. Else the fit chooses what makes the data most probable."
    return Param(auto=first_guess, min=0, role="weight", doc=doc)


class CostNode(Node):
    """A likelihood or a prior. In a script, `a + b` wires both into a `Sum`."""

    output = Cost

    def __add__(self, other: "CostNode") -> "Sum":
        return Sum([self, other])


class Sum(CostNode, id="solver.sum", symbol="Σ"):
    """The sum of likelihoods and priors: the minus log posterior."""

    terms = Input(Cost, many=True, doc="Any number of costs.")

    @staticmethod
    def evaluate(terms: list[Cost]) -> Linearized[Cost]:
        total = Cost(
            sum(term.energy for term in terms),
            sum(term.normaliser for term in terms),
            tuple(comparison for term in terms for comparison in term.comparisons),
        )
        return Linearized(total, terms=[identity] * len(terms))
