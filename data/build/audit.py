"""Chapter 7's tables: download the benchmarks, build their profiles, and run the experiments."""

from sample_sets import compute_checksums, load_paper_sets

from kdaloc.studies import stored
from kdaloc.studies.audit import Audit

if __name__ == "__main__":
    results = {name: Audit(*data).compute_tables() for name, data in load_paper_sets().items()}
    stored.save_tables("audit", stored.concatenate_runs(results, "set"), compute_checksums())
