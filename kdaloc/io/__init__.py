"""Paths, text, delimited tables, array archives and atomic output."""
