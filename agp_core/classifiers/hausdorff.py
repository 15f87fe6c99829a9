"""The baseline that comes with Omniglot: Dubuisson and Jain's modified Hausdorff distance."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from agp_core.agp.prototypes import ink_points
from agp_core.classifiers.base import OneShotClassifier
from agp_core.drawings import Drawing


class HausdorffClassifier(OneShotClassifier[KDTree]):
    """The mean distance from one centred drawing's ink to the other's, whichever way is longer."""

    def prepare(self, drawing: Drawing) -> KDTree:
        points = ink_points(drawing)
        return KDTree(points - points.mean(axis=0))

    def costs(self, query: KDTree, examples: Sequence[KDTree]) -> NDArray:
        return np.array([max(_mean_gap(query, one), _mean_gap(one, query)) for one in examples])


def _mean_gap(source: KDTree, target: KDTree) -> float:
    return float(target.query(source.data)[0].mean())
