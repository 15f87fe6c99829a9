"""Elastic matching measures how unlike two drawings remain after each is bent onto the other.

Call `prepare` once for each drawing, and then `cost_matrix` or `pair_costs` for many pairs. A cost
is symmetric, and lower for drawings that are more alike. A copy costs next to nothing.

The method is fitted on background alphabets, by `training`, and has no network.
"""

from agp_core.agp.elastic.matching import (
    ElasticPrototype,
    align,
    cost_matrix,
    pair_costs,
    prepare,
    prepare_all,
)

__all__ = ["ElasticPrototype", "align", "cost_matrix", "pair_costs", "prepare", "prepare_all"]
