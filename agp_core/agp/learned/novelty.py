"""A new character should lie as far from the given ones as real ones do from their fellows."""

from collections.abc import Iterable, Sequence

from agp_core.agp.elastic import cost_matrix, prepare, prepare_all
from agp_core.drawings import Drawing
from agp_core.drawings.plain import LINE, breadth


class Known:
    """These are the given characters, and the new ones so far, as elastic matching sees them."""

    def __init__(self, given: Sequence[Drawing], far_enough: float) -> None:
        self.prototypes, self.far_enough = prepare_all(given), far_enough

    def first_new(self, drawings: Iterable[Drawing]) -> Drawing:
        """Return the first that is far enough from all known, or else the furthest, and add it.

        A dot or a straight line is never new. People's sides have none, so it would be a giveaway.
        """
        tried = []
        for drawing in drawings:
            prototype = prepare(drawing)
            distance = cost_matrix([prototype], self.prototypes).min()
            tried.append((distance if breadth(drawing) >= LINE else 0, drawing, prototype))
            if tried[-1][0] >= self.far_enough:
                break
        _, drawing, prototype = max(tried, key=lambda each: each[0])
        self.prototypes.append(prototype)
        return drawing
