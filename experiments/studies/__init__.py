"""Designing a study, and its life from draft to closed."""
