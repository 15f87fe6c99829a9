"""Bayesian Program Learning (Lake, Salakhutdinov and Tenenbaum, 2015)."""
