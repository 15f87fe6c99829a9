"""The default method: prototypes whose parts may move."""

from collections.abc import Sequence

from numpy.typing import NDArray

from agp_core.agp.elastic import ElasticPrototype, cost_matrix, prepare
from agp_core.classifiers.base import OneShotClassifier
from agp_core.drawings import Drawing


class ElasticClassifier(OneShotClassifier[ElasticPrototype]):
    """Bends each example onto the query and back, and charges for what still differs."""

    def prepare(self, drawing: Drawing) -> ElasticPrototype:
        return prepare(drawing)

    def costs(self, query: ElasticPrototype, examples: Sequence[ElasticPrototype]) -> NDArray:
        return cost_matrix([query], examples)[0]
