"""Files that kdaloc may not redistribute: pinned to a commit, and checked by SHA-256."""

import os
from pathlib import Path
from typing import NamedTuple

import pooch

from kdaloc.errors import InputError
from kdaloc.io.paths import get_cache_directory


class Source(NamedTuple):
    url: str
    sha256: str


_GITHUB_URL = "https://raw.githubusercontent.com"
_MPLOC_URL = (
    f"{_GITHUB_URL}/QUST-AIBBDRC/Mps-mvRBRL/54c15784cd4eb11a15a71318e31b9a9e11fb5f1d/Dataset"
)
SOURCES = {
    "Gram-positive": Source(
        f"{_MPLOC_URL}/Gram-positive",
        "7f59d1c941401d102b60fc64ec64e0b7f353b754ed2bb53b4b3d0c54df9e686b",
    ),
    "Gram-negative": Source(
        f"{_MPLOC_URL}/Gram-negative",
        "e490360235b8f908340e66988676e4cbf22f56493a361041ad6599897ed8f188",
    ),
    "GRAM+SIG_13.red.txt": Source(
        f"{_GITHUB_URL}/abtl21/INF442_Project2/dad35701f8ee4f22d9671b971c6ab036254956e4"
        "/Datasets/GRAM%2BSIG_13.red.txt",
        "73aec4b2c139be2254278a9f8614e7739b4ea90110957247ccb0f754b0bb6078",
    ),
    "prok.txt": Source(
        f"{_GITHUB_URL}/psobczyk/signal-peptide/58ee07638d40538093224b7af23bd67647e47fe9/prok.txt",
        "454cc15935da69e494f61ff29deef43814dc92fc84809bbfd0efb76cc9a0318c",
    ),
    "ovariancancer.mat": Source(
        f"{_GITHUB_URL}/fatihaydin1/CDE/76239459bdd6b638f53663ba2122fa81ed68f741"
        "/data/ovariancancer.mat",
        "456bb2bfe1a13153cbe1f9b1867bce3a9b1b5b16b701044e9e062980631a0c17",
    ),
}


def fetch_file(name: str) -> Path:
    """Return the path of a file in SOURCES: under KDALOC_DATA, in the cache, or downloaded."""
    url, sha256 = SOURCES[name]
    if data_directory := os.environ.get("KDALOC_DATA"):
        for path in sorted(Path(data_directory).expanduser().glob(f"**/{name}")):
            # On a case-insensitive file system, the directory gram-positive matches too.
            if path.is_file():
                if pooch.file_hash(path) != sha256:
                    raise InputError(f"{path} has the wrong SHA-256 checksum. Get it from {url}")
                return path
    pooch.get_logger().setLevel("WARNING")
    download_directory = get_cache_directory() / "downloads"
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", name, download_directory))
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not download {url}. Put that file in a directory, and set the environment "
            f"variable KDALOC_DATA to its path. ({error})"
        ) from None
