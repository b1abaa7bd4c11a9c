"""The names of the locations, from the inside of the cell out, with PSORTb's name for each."""

PSORTB_NAMES = {
    "cytoplasm": "Cytoplasmic",
    "cytoplasmic_membrane": "CytoplasmicMembrane",
    "periplasm": "Periplasmic",
    "outer_membrane": "OuterMembrane",
    "cell_wall": "Cellwall",
    "extracellular": "Extracellular",
    "unknown": "Unknown",
}
