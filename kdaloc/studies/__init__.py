"""The experiments that a chapter runs live, and that `data/build` runs for the stored results."""
