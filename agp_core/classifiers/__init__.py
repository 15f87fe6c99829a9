"""One-shot classifiers: name a drawing from as little as one example of each class.

Every method is a scikit-learn estimator over drawings (boolean arrays, True for ink):

    classifier = make_classifier("elastic").fit(examples, labels)
    classifier.predict(queries)             # a label for each query
    classifier.decision_function(queries)   # higher is more alike

For elastic distances without classes, prepare each drawing once and then ask for many pairs:

    from agp_core.agp.elastic import cost_matrix, pair_costs, prepare

    prototypes = [prepare(drawing) for drawing in drawings]
    cost_matrix(prototypes[:4], prototypes[4:])   # every row against every column
    pair_costs(prototypes[:4], prototypes[4:8])   # first with first, second with second, ...

A cost is symmetric, and lower for drawings that are more alike. It has no unit and is not zero
for a copy, so compare costs with one another, never with a fixed number. A blank drawing
raises `InputError`.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from agp_core.errors import InputError

if TYPE_CHECKING:
    from agp_core.classifiers.base import OneShotClassifier

DEFAULT_METHOD = "elastic"
METHODS = {
    "elastic": "agp_core.classifiers.elastic:ElasticClassifier",
    "agp-paper": "agp_core.classifiers.agp_paper:PaperClassifier",
    "bpl": "agp_core.classifiers.bpl:BplClassifier",
    "affine": "agp_core.classifiers.affine:AffineClassifier",
    "hausdorff": "agp_core.classifiers.hausdorff:HausdorffClassifier",
    "pixel": "agp_core.classifiers.pixel:PixelClassifier",
}


def make_classifier(method: str = DEFAULT_METHOD) -> "OneShotClassifier":
    """An unfitted estimator for one of `METHODS`."""
    if method not in METHODS:
        raise InputError(f"There is no classifier '{method}'. Choose from: {', '.join(METHODS)}.")
    return resolve_name(METHODS[method])()
