"""The critic gives the odds that a picture is a real character, and not a graft.

It does the picking that the paper does by eye. It also estimates the measures of shape, thirty
times as fast as tracing would give them.
"""

import torch
from torch import Tensor, nn

from agp_core.agp.learned.settings import GLANCE
from agp_core.drawings.shape import WORDS

TEXTURES = 48 + 96
_PLACED = 6
"""The measures are also told where in the picture this many features lie."""


class Critic(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_layer(1, 24, 5, 2), _layer(24, 32, 3, 2), _layer(32, 48, 3, 1))
        self.broad = nn.Sequential(_layer(48, 64, 3, 2), _layer(64, 96, 3, 1))
        self.judge = nn.Linear(TEXTURES, 1)
        self.place = nn.Conv2d(96, _PLACED, 1)
        seen = TEXTURES + _PLACED * (GLANCE // 8) ** 2
        self.measure = nn.Sequential(nn.Linear(seen, 128), nn.SiLU(), nn.Linear(128, len(WORDS)))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, glances: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return log odds (n,), standardised measures (n, len(WORDS)) and textures (n, TEXTURES).

        Textures are averages over the picture. The odds rest on them alone, and so on no memory of
        whole characters.
        """
        fine = self.fine(glances.contiguous(memory_format=torch.channels_last))
        broad = self.broad(fine)
        textures = torch.cat([fine.mean((2, 3)), broad.mean((2, 3))], 1)
        measures = self.measure(torch.cat([3 * textures, self.place(broad).flatten(1) / 3], 1))
        return self.judge(textures)[:, 0].float(), measures.float(), textures.float()


def _layer(inputs: int, outputs: int, size: int, stride: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
