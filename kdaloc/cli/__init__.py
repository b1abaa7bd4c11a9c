"""The `kdaloc` command. Implementations are imported lazily, so that --help is fast."""
