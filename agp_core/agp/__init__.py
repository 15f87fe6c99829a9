"""Abstracted Gaussian Prototypes: a drawing as Gaussian parts, and what can be done with them."""
