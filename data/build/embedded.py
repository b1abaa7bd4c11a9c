"""Sample the embedded data sets from PSORTb's labelled proteins, and build their profiles."""

import random

from debian import SWISS_PROT, read_psortb_proteins

from kdaloc import Record, build_profiles
from kdaloc.io.paths import DATA_DIRECTORY
from kdaloc.proteins.fasta import format_fasta
from kdaloc.proteins.profiles import save_profile_archive

SEED = 0
# Seven in ten of PSORTb's proteins are cytoplasmic. Quotas keep the rare classes measurable.
SAMPLES = {
    "gram-negative": (
        "gramneg",
        {
            "cytoplasm": 500,
            "cytoplasmic_membrane": 400,
            "periplasm": 220,
            "outer_membrane": 200,
            "extracellular": 180,
        },
    ),
    "gram-positive": (
        "grampos",
        {"cytoplasm": 220, "cytoplasmic_membrane": 180, "cell_wall": 60, "extracellular": 140},
    ),
}


def sample_proteins(group: str, quotas: dict[str, int]) -> list[tuple[Record, str]]:
    """Return shuffled (record, location) pairs, drawn from the proteins with one location."""
    proteins = read_psortb_proteins(group)
    rng = random.Random(SEED)
    rows = []
    for location, quota in quotas.items():
        candidates = [record for record, locations in proteins if locations == [location]]
        rows += [(record, location) for record in rng.sample(candidates, quota)]
    rng.shuffle(rows)
    return rows


def main() -> None:
    for name, (group, quotas) in SAMPLES.items():
        rows = sample_proteins(group, quotas)
        records = [record for record, _ in rows]
        built = build_profiles([record.sequence for record in records], SWISS_PROT)
        directory = DATA_DIRECTORY / name
        save_profile_archive(directory / "profiles.npz", built.profiles)
        (directory / "proteins.fasta").write_text(format_fasta(records), "ascii")
        table = "".join(f"{record.id}\t{location}\n" for record, location in rows)
        (directory / "labels.tsv").write_text("id\tlocation\n" + table, "ascii")
        print(f"{name}: {len(rows)} proteins, {built.has_hits.count(False)} with no hits")


if __name__ == "__main__":
    main()
