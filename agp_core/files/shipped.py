"""Two models come with weights, which `turing train` made from Omniglot's background alphabets."""

from pathlib import Path

_MODELS = Path(__file__).parents[1] / "agp"
SHIPPED_WEIGHTS = {
    "agp-vae": _MODELS / "learned" / "weights.safetensors",
    "elastic": _MODELS / "elastic" / "weights.safetensors",
}
