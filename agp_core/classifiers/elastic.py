"""The default method classifies by elastic matching."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage
from threadpoolctl import ThreadpoolController

from agp_core.agp.elastic import ElasticPrototype, cost_matrix, pair_costs, prepare, prepare_all
from agp_core.agp.elastic.parameters import read_parameters, shipped_parameters
from agp_core.classifiers.base import OneShotClassifier
from agp_core.drawings import Drawing

CLOSE_CALL, MOST_CONTENDERS = 1.2, 3
"""Up to this many examples get a second look, if they cost within this factor of the cheapest."""
_thread_pools = cache(ThreadpoolController)


@dataclass(frozen=True, eq=False)
class Prepared:
    drawing: Drawing
    prototype: ElasticPrototype

    @cached_property
    def other_views(self) -> list[ElasticPrototype]:
        """These are the drawing mirrored, upside down, transposed, and larger with a finer pen."""
        drawing = self.drawing
        larger = ndimage.zoom(drawing.astype(np.float32), 1.3, order=1)
        views = drawing[:, ::-1], drawing[::-1, ::-1], drawing.T, larger > 0.62 * larger.max()
        return prepare_all(views, self.prototype.parameters)


class ElasticClassifier(OneShotClassifier[Prepared]):
    """Each example is bent onto the query and back, and charged for what still differs.

    `weights` is a file that `turing train elastic` wrote, or its bytes. The default ones were
    fitted on Omniglot's background alphabets.
    """

    def __init__(self, *, weights: str | Path | bytes | None = None) -> None:
        self.weights = weights

    def fit(self, X: Iterable[Drawing], y: ArrayLike) -> Self:
        given = self.weights
        self._parameters = shipped_parameters() if given is None else read_parameters(given)
        return super().fit(X, y)

    def example_costs(self, X: Iterable[Drawing]) -> NDArray:
        # The matrices are so small that further threads only wait for one another.
        with _thread_pools().limit(limits=1, user_api="blas"):
            return super().example_costs(X)

    def prepare(self, drawing: Drawing) -> Prepared:
        return Prepared(drawing.copy(), prepare(drawing, self._parameters))

    def costs(self, query: Prepared, examples: Sequence[Prepared]) -> NDArray:
        """Settle a close call by averaging over other views, which have parts of their own."""
        costs = cost_matrix([query.prototype], [example.prototype for example in examples])[0]
        best = costs.argsort(kind="stable")[:MOST_CONTENDERS]
        contenders = best[costs[best] <= CLOSE_CALL * costs.min()]
        if len(contenders) > 1:
            again = [pair_costs(query.other_views, examples[n].other_views) for n in contenders]
            logs = np.log(np.column_stack([costs[contenders], again]))
            # Keeping their mean keeps the contenders comparable with the other examples.
            costs[contenders] = np.exp(logs.mean(axis=1) - logs.mean() + logs[:, 0].mean())
        return costs
