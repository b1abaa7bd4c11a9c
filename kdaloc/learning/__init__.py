"""Kernels, discriminant analysis and model evaluation, on arrays only."""
