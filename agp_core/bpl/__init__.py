"""Bayesian Program Learning (Lake, Salakhutdinov and Tenenbaum, 2015)."""

LESIONS = {
    "no-prior": "No learned prior: any shape, anywhere, with no relations between strokes",
    "triple-noise": "Tripled token noise",
    "one-spline": "One spline for the whole character",
}
