"""Sequence and profile formats, data sets, PSI-BLAST, alignment and families."""
