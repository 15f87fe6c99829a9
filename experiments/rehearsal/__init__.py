"""Simulated judges of known skill, sent through the real judge API."""
