"""Fixed-length feature vectors from sequences, profiles and tables."""
