"""The whole model: parts are encoded as a Gaussian over prototypes, and a flow decodes parts.

The decoder is trained to undo the encoder on people's drawings. So a drawing that is encoded and
decoded again is, as far as training succeeds, one more drawing that a person could have made.
"""

from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from agp_core.agp.learned import settings
from agp_core.agp.learned.controls import Controls
from agp_core.agp.learned.decoder import GAINS, Decoder, Latent
from agp_core.agp.learned.encoder import KERNELS, Encoder, fields
from agp_core.agp.learned.examples import DEPARTURES, departures
from agp_core.agp.learned.habits import Habits, measure_habits
from agp_core.agp.learned.novelty import Known
from agp_core.agp.learned.outlines import Outline
from agp_core.agp.learned.parts import Batch, Parts, Traced, normal
from agp_core.agp.learned.picking import Picker, picks
from agp_core.agp.learned.prior import Brood, Prior
from agp_core.drawings import Drawing
from agp_core.files.weights import Arrays, read_arrays


class AgpVae(nn.Module):
    controls: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.habits, self.decoder = Encoder(), Habits(), Decoder()
        self.picker, self.prior = Picker(DEPARTURES), Prior()
        self.register_buffer("controls", torch.tensor(Controls()))

    @classmethod
    def read(cls, source: str | Path | bytes) -> Self:
        with torch.random.fork_rng([]):
            model = cls()
        arrays = read_arrays(source, "agp-vae", like=model.arrays())
        model.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return model.requires_grad_(False).eval()

    def arrays(self) -> Arrays:
        """Return the weights, with the large matrices at half precision."""
        state = self.state_dict().items()
        return {name: (t.half() if t.numel() > 1000 else t).cpu().numpy() for name, t in state}

    def encode(
        self,
        batch: Batch,
        moves: Tensor,
        log_gains: Tensor,
        habits: Tensor,
        symmetry: Tensor,
        rng: np.random.Generator,
    ) -> Latent:
        """Complete a draw from the encoder, given the `moves` that it drew at these gains."""
        part_gain, contact_gain = log_gains[:, KERNELS:, None].exp().split(1, 1)
        prototype = batch.means + moves + settings.PART_SD * part_gain * normal(rng, moves)
        doubt = settings.CONTACT_SD * contact_gain * normal(rng, moves)
        return Latent(batch.at(prototype), batch.to_other_ink + doubt, log_gains, habits, symmetry)

    def start_noise(self, latent: Latent, rng: np.random.Generator) -> Tensor:
        """Draw the flow's start, as a displacement from the prototype."""
        usual = (self.encoder.log_amplitudes[0] + latent.log_gains[:, :KERNELS]).exp()
        amplitudes = settings.START_SHARE * usual
        tremor = settings.START_SD * latent.log_gains[:, KERNELS].exp()
        amplitudes[:, -1] += tremor
        smooth = (amplitudes[..., None, None] * fields(latent.prototype, rng)).sum(1)
        return smooth + tremor[:, None, None] * normal(rng, smooth)

    def write(
        self,
        characters: Sequence[Traced],
        habits: Tensor,
        controls: Controls,
        rng: np.random.Generator,
        *,
        temperature: float = 1.0,
    ) -> list[Traced]:
        """Have several writers, with habits (characters × writers, HABITS), draw each character."""
        batch = Batch.of(
            [Parts.along(each.strokes, rng, bluntness=controls.bluntness) for each in characters]
        )
        of_kernel = torch.arange(GAINS) < KERNELS
        by_length = controls.by_length * batch.log_length * of_kernel
        log_gains = torch.tensor(controls.log_gains) + by_length + float(np.log(temperature))
        rows = torch.arange(len(characters)).repeat_interleave(len(habits) // len(characters))
        prototypes = self._prototypes(batch, log_gains[:, :KERNELS], rows, controls.shared, rng)
        batch, told = batch[rows], log_gains[rows] - controls.trust * of_kernel
        corrections = torch.tensor([0, controls.tremor, controls.waviness, controls.ruling])
        asked = self.habits.standardised(habits) + corrections
        latent = self.encode(batch, prototypes.means - batch.means, told, asked, 0 * rows, rng)
        start = latent.prototype.means + np.exp(controls.start) * self.start_noise(latent, rng)
        steps = settings.FLOW_STEPS if temperature > 0.5 else settings.QUICK_FLOW_STEPS
        decoded = self.decoder.decode(start, latent, steps).characters()
        backlash = max(controls.backlash, 0) * temperature**0.5
        lines = [parts.finished(boldness=controls.boldness, backlash=backlash) for parts in decoded]
        return list(map(Traced, lines, habits[:, 0].tolist()))

    def _prototypes(
        self, batch: Batch, log_gains: Tensor, rows: Tensor, shared: float, rng: np.random.Generator
    ) -> Batch:
        """Warp the character of each row. Several writers of one share some of their noise."""
        if len(rows) == len(log_gains):
            return self.encoder.warp(batch, log_gains, rng)
        common, own = functional.logsigmoid(shared * torch.tensor([1.0, -1.0])) / 2
        characters = self.encoder.warp(batch, log_gains + common, rng)
        return self.encoder.warp(characters[rows], log_gains[rows] + own, rng)

    def try_examples(
        self, given: Drawing, count: int, rng: np.random.Generator, *, temperature: float = 1.0
    ) -> list[Drawing]:
        """Decode `count` examples, before any picking."""
        traced = [Traced.of(given)]
        habits = self.habits.of_others(measure_habits(traced), count, rng)
        controls = Controls(*self.controls.tolist())
        written = self.write(traced, habits, controls, rng, temperature=temperature)
        return [each.penned() for each in written]

    @torch.inference_mode()
    def new_examples(
        self, given: Drawing, count: int, rng: np.random.Generator, *, temperature: float = 1.0
    ) -> list[Drawing]:
        tries = self.try_examples(
            given, count * settings.EXAMPLES_TRIED, rng, temperature=temperature
        )
        log_odds = self.picker.log_odds(departures(given, tries))
        return [tries[index] for index in rng.permutation(picks(log_odds, count, rng))]

    @torch.inference_mode()
    def new_characters(
        self,
        given: Sequence[Drawing],
        count: int,
        rng: np.random.Generator,
        *,
        temperature: float = 1.0,
    ) -> list[Drawing]:
        """Redraw each host's best grafts with that host's habits, and keep the best that is new."""
        traced = list(map(Traced.of, given))
        brood = Brood(self.prior, [Outline.of(each.strokes) for each in traced], count, rng)
        if not brood.hosts:
            hosts = islice(cycle(given), count)
            return [self.new_examples(each, 1, rng, temperature=temperature)[0] for each in hosts]
        brood.breed()
        finalists = brood.finalists()
        written = self.write(
            [Traced.standardised(graft.strokes()) for row in finalists for graft in row],
            measure_habits(traced[n] for n in brood.hosts).repeat_interleave(settings.FINALISTS, 0),
            Controls(*self.controls.tolist()),
            rng,
            temperature=temperature * settings.GRAFT_TEMPERATURE,
        )
        order = brood.log_odds([Outline.of(each.strokes) for each in written]).argsort(1, True)
        order += settings.FINALISTS * torch.arange(count)[:, None]
        known = Known(given, float(self.prior.far_enough))
        return [known.first_new(written[n].brushed() for n in row) for row in order.tolist()]
