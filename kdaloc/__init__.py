"""Protein localization with Gaussian kernel discriminant analysis."""

# The imports are lazy, so that `import kdaloc` loads neither NumPy nor scikit-learn.
lazy from kdaloc.errors import InputError, InputWarning
lazy from kdaloc.features.pairs import GappedPairs
lazy from kdaloc.features.profiles import PSSMS, PsePSSM
lazy from kdaloc.learning.density import effective_size, inverse_density, vc_bound
lazy from kdaloc.learning.estimates import Estimate, bootstrap_quality, estimate_quality
lazy from kdaloc.learning.jackknife import jackknife_predict
lazy from kdaloc.learning.kda import KernelDiscriminantAnalysis
lazy from kdaloc.learning.ppca import ProbabilisticPCA
lazy from kdaloc.learning.quality import QualityReport, quality_report
lazy from kdaloc.learning.reconstruction import edge_and_internal, separation
lazy from kdaloc.learning.selection import select_sigma
lazy from kdaloc.learning.tuning import Selection
lazy from kdaloc.predictor.model import Model, load_model
lazy from kdaloc.proteins.alignment import zega_scores
lazy from kdaloc.proteins.datasets import Dataset, load_dataset
lazy from kdaloc.proteins.families import density_weights, find_families, reduce_redundancy
lazy from kdaloc.proteins.fasta import Record, read_fasta
lazy from kdaloc.proteins.profiles import Profile
lazy from kdaloc.proteins.psiblast import BuiltProfiles, build_profiles
lazy from kdaloc.proteins.pssm import read_pssm

__version__ = "0.1.0"

__all__ = [
    "PSSMS",
    "BuiltProfiles",
    "Dataset",
    "Estimate",
    "GappedPairs",
    "InputError",
    "InputWarning",
    "KernelDiscriminantAnalysis",
    "Model",
    "ProbabilisticPCA",
    "Profile",
    "PsePSSM",
    "QualityReport",
    "Record",
    "Selection",
    "bootstrap_quality",
    "build_profiles",
    "density_weights",
    "edge_and_internal",
    "effective_size",
    "estimate_quality",
    "find_families",
    "inverse_density",
    "jackknife_predict",
    "load_dataset",
    "load_model",
    "quality_report",
    "read_fasta",
    "read_pssm",
    "reduce_redundancy",
    "select_sigma",
    "separation",
    "vc_bound",
    "zega_scores",
]
