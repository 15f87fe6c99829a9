"""The AGP paper's recipe written plainly: scikit-learn's mixtures and a stock torch loop."""

import numpy as np
import torch
from sklearn.mixture import GaussianMixture
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

from agp_core.drawings import Drawing
from agp_core.generators.agp_vae_paper import COMPONENTS, rasterise


def train_plainly(drawing: Drawing) -> None:
    """All but the last, instant, step of the recipe for one given drawing."""
    points = np.argwhere(drawing)
    clouds = [GaussianMixture(k).fit(points).sample(300)[0] for k in COMPONENTS for _ in range(100)]
    images = torch.from_numpy(rasterise(np.array(clouds))).float()[:, None]
    model = PlainVAE()
    optimiser = torch.optim.Adam(model.parameters(), lr=1e-4)
    loader = DataLoader(TensorDataset(images), batch_size=32, shuffle=True)
    for _ in range(50):
        for (batch,) in loader:
            optimiser.zero_grad()
            model(batch).backward()
            optimiser.step()


class PlainVAE(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            *(nn.Conv2d(1, 32, 3, 2), nn.ReLU()),
            *(nn.Conv2d(32, 64, 3, 2), nn.ReLU()),
            *(nn.Flatten(), nn.Linear(64 * 6 * 6, 4)),
        )
        self.decoder = nn.Sequential(
            *(nn.Linear(2, 32 * 7 * 7), nn.ReLU(), nn.Unflatten(1, (32, 7, 7))),
            *(nn.ConvTranspose2d(32, 64, 3, 2, 1, 1), nn.ReLU()),
            *(nn.ConvTranspose2d(64, 32, 3, 2, 1, 1), nn.ReLU()),
            nn.ConvTranspose2d(32, 1, 3, 1, 1),
        )

    def forward(self, images: Tensor) -> Tensor:
        mean, log_variance = self.encoder(images).chunk(2, dim=1)
        logits = self.decoder(mean + torch.randn_like(mean) * (log_variance / 2).exp())
        error = nn.functional.binary_cross_entropy_with_logits(logits, images, reduction="sum")
        return (error + (mean**2 + log_variance.exp() - 1 - log_variance).sum() / 2) / len(images)
