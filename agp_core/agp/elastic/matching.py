"""Drawings are prepared once, and then compared in batches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agp_core.agp.elastic.costs import correspond, energies, log_divergences
from agp_core.agp.elastic.features import Description, describe
from agp_core.agp.elastic.model import PartModel, build_model
from agp_core.agp.elastic.parameters import Parameters, shipped_parameters
from agp_core.agp.elastic.parts import Normalisation, Parts, fit_parts
from agp_core.agp.kernels import BATCH, in_batches
from agp_core.drawings import Drawing
from agp_core.errors import InputError


class ElasticPrototype(NamedTuple):
    """Compare a prototype only with others that were prepared with the same parameters."""

    model: PartModel
    normalisation: Normalisation
    """`normalisation.pixels(model.means)` gives the parts' rows and columns in the drawing."""
    parameters: Parameters
    own_energy: float
    """This is the drawing's energy against itself."""


class _Batch(NamedTuple):
    models: PartModel
    own_energies: NDArray
    parameters: Parameters


def prepare(drawing: Drawing, parameters: Parameters | None = None) -> ElasticPrototype:
    """Prepare a drawing of any size, by default with the parameters that come with the package."""
    return prepare_all([drawing], parameters)[0]


def prepare_all(
    drawings: Sequence[Drawing], parameters: Parameters | None = None
) -> list[ElasticPrototype]:
    """Give what `prepare` would for each of one or more drawings, in three quarters of the time."""
    parameters = shipped_parameters() if parameters is None else parameters
    fitted = list(map(fit_parts, drawings))
    stacked = Description._make(map(np.array, zip(*map(describe, fitted), strict=True)))
    models = build_model(stacked, parameters)
    own_energies = energies(models, models, parameters).tolist()
    return [
        ElasticPrototype(PartModel._make(fields), _uncropped(parts), parameters, own_energy)
        for parts, own_energy, *fields in zip(fitted, own_energies, *models, strict=True)
    ]


def _uncropped(parts: Parts) -> Normalisation:
    return Normalisation(parts.normalisation.centre + parts.corner, parts.normalisation.spread)


def pair_costs(first: Sequence[ElasticPrototype], second: Sequence[ElasticPrototype]) -> NDArray:
    """Return the cost of matching `first[i]` with `second[i]`, for each i."""
    return in_batches(lambda a, b: _costs(_stacked(a), _stacked(b)), first, second)


def cost_matrix(rows: Sequence[ElasticPrototype], columns: Sequence[ElasticPrototype]) -> NDArray:
    """Return the cost of every pair, shape (len(rows), len(columns))."""
    costs = np.empty((len(rows), len(columns)))
    for start in range(0, len(columns), BATCH):
        batch = _stacked(columns[start : start + BATCH])
        for row, prototype in zip(costs, rows, strict=True):
            row[start : start + BATCH] = _costs(
                _repeated(prototype, len(batch.own_energies)), batch
            )
    return costs


def align(moving: ElasticPrototype, fixed: ElasticPrototype) -> tuple[NDArray, NDArray]:
    """Return where the moving parts end up (2, PARTS), and each fixed part's partner (PARTS,)."""
    moved, _, affinity = correspond(moving.model, fixed.model, moving.parameters)
    return moved.means, affinity.argmax(axis=0)


def _stacked(prototypes: Sequence[ElasticPrototype]) -> _Batch:
    fields = zip(*(each.model for each in prototypes), strict=True)
    own_energies = np.array([each.own_energy for each in prototypes])
    return _Batch(PartModel._make(map(np.array, fields)), own_energies, prototypes[0].parameters)


def _repeated(prototype: ElasticPrototype, count: int) -> _Batch:
    fields = (np.broadcast_to(field, (count, *field.shape)) for field in prototype.model)
    own_energies = np.full(count, prototype.own_energy)
    return _Batch(PartModel._make(fields), own_energies, prototype.parameters)


def _costs(a: _Batch, b: _Batch) -> NDArray:
    between = energies(a.models, b.models, a.parameters)
    logs = log_divergences(between, a.own_energies, b.own_energies)
    costs = np.exp(a.parameters["cost_slope"] * logs + a.parameters["cost_intercept"])
    if not np.isfinite(costs).all():
        raise InputError("The weights give costs that are not finite. Train elastic again.")
    return costs
