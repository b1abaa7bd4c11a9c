"""PsePSSM and PSSM-S: fixed-length feature vectors from profiles of any length."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import batched, groupby

import numpy as np
from scipy import fft

from kdaloc.errors import InputError
from kdaloc.features.base import BlockTransformer, check_integer
from kdaloc.proteins.profiles import Profile
from kdaloc.proteins.residues import AMINO_ACIDS

_MAX_BATCH_RESIDUES = 1500  # so that a batch fits in the CPU cache


def scale_scores(scores: np.ndarray, scaling: str) -> np.ndarray:
    """Rescale L x 20 scores: ``"logistic"``, ``"standardized"`` (each row) or ``"raw"``."""
    if scaling == "logistic":
        return 1 / (1 + np.exp(-scores.clip(-500, None)))
    if scaling in ("standardized", "standardised"):
        centered = scores - scores.mean(axis=-1, keepdims=True)
        deviations = np.sqrt(np.einsum("...a,...a->...", centered, centered) / scores.shape[-1])
        return centered / np.where(deviations > 1e-12, deviations, 1)[..., None]
    if scaling == "raw":
        return scores
    raise InputError(f"scaling must be 'logistic', 'standardized' or 'raw'; got {scaling!r}.")


def compute_pse_pssm(P: np.ndarray, max_lag: int) -> np.ndarray:
    """Return the column means of P, then each column's mean squared difference at each lag.

    P is one L x 20 profile, or a stack of profiles of one length.
    """
    columns = np.ascontiguousarray(P.mT)
    length = columns.shape[-1]
    lag_count = min(max_lag, length - 1)
    means = columns.mean(axis=-1, keepdims=True)
    centered = columns - means
    squares = centered**2
    sum_of_squares = squares.sum(axis=-1, keepdims=True)

    # (a - b)^2 = a^2 + b^2 - 2ab, and one FFT sums the products ab for all lags.
    fft_size = fft.next_fast_len(length + lag_count, real=True)
    spectrum = fft.rfft(centered, fft_size)
    products = fft.irfft(spectrum * spectrum.conj(), fft_size)[..., 1 : lag_count + 1]
    end_squares = squares[..., :lag_count] + squares[..., ::-1][..., :lag_count]
    sums = 2 * sum_of_squares - end_squares.cumsum(axis=-1) - 2 * products
    differences = sums.clip(0) / (length - np.arange(1, lag_count + 1))

    # A lag >= length gets the expected value for two independent rows.
    padding = (2 * sum_of_squares / length).repeat(max_lag - lag_count, axis=-1)
    features = np.concatenate([means, differences, padding], axis=-1)
    return features.mT.reshape(*P.shape[:-2], -1)


def compute_pssm_s(P: np.ndarray, lag: int, per_residue: bool) -> np.ndarray:
    """Return the four parts of PSSM-S, from a stack of non-negative profiles of one length."""
    length = P.shape[1]
    column_sums = P.sum(axis=1, keepdims=True)
    is_row_maximum = P.max(axis=2, keepdims=True) == P
    consensus_votes = is_row_maximum / is_row_maximum.sum(axis=2, keepdims=True)
    consensus_counts = consensus_votes.sum(axis=1, keepdims=True)

    centered = P - column_sums / length
    products = centered[:, :-lag] * centered[:, lag:]
    segment_lengths, covariances = [], []
    for step in (1, -1):  # from the top, then from the bottom
        cumulative_scores = P[:, ::step].cumsum(axis=1)
        cumulative_products = np.cumulative_sum(products[:, ::step], axis=1, include_initial=True)
        for fraction in (0.25, 0.5):
            is_below = cumulative_scores < (fraction - 1e-12) * column_sums
            row_counts = 1 + is_below.sum(axis=1, keepdims=True)
            pair_counts = (row_counts - lag).clip(0)
            product_sums = np.take_along_axis(cumulative_products, pair_counts, axis=1)
            segment_lengths.append(row_counts)
            covariances.append(product_sums / pair_counts.clip(1))
    covariances.append(products.sum(axis=1, keepdims=True) / max(length - lag, 1))

    counts = np.hstack([consensus_counts, column_sums, *segment_lengths])
    return np.hstack([counts / length if per_residue else counts, *covariances]).reshape(len(P), -1)


class _ProfileTransformer(BlockTransformer):
    @abstractmethod
    def _transform_batch(self, scores: np.ndarray) -> np.ndarray:
        """Return the features of a stack of profiles of one length."""

    def transform(self, X: Iterable[Profile | np.ndarray]) -> np.ndarray:
        """Compute the features of each profile.

        Parameters
        ----------
        X : iterable of :class:`Profile`, or of ndarray of shape (length, 20)
            The profiles, whose lengths may differ.

        Returns
        -------
        ndarray of shape (n_profiles, n_features)
            The features, in the order of :meth:`get_feature_names_out`.
        """
        feature_count = len(AMINO_ACIDS) * len(self._get_block_names())
        matrices = list(_validate_profiles(X))
        features = np.empty((len(matrices), feature_count))
        for indices in _batch_by_length([len(matrix) for matrix in matrices]):
            batch = np.array([matrices[index] for index in indices], dtype=float)
            features[indices] = self._transform_batch(batch)
        return features


class PsePSSM(_ProfileTransformer):
    """The pseudo position-specific scoring matrix: ``20 * (max_lag + 1)`` features.

    The 20 column means come first, then 20 mean squared differences for each lag. At a lag
    that a protein is too short to have, the value is twice the column's variance, which is what
    two independent rows of that protein would give.

    Parameters
    ----------
    max_lag : int, default=49
        The largest distance between two rows that are compared.
    scaling : {"logistic", "standardized", "raw"}, default="logistic"
        ``"logistic"`` maps each score to (0, 1), ``"standardized"`` gives each row mean 0 and
        standard deviation 1, and ``"raw"`` leaves the scores unchanged.
    missing : bool, default=False
        Whether the lags that a protein is too short to have are NaN, for :class:`ProbabilisticPCA`.

    Examples
    --------
    >>> from kdaloc import PsePSSM, load_dataset
    >>> PsePSSM().transform(load_dataset("gram-positive").profiles[:3]).shape
    (3, 1000)
    """

    def __init__(self, max_lag: int = 49, scaling: str = "logistic", missing: bool = False) -> None:
        self.max_lag = max_lag
        self.scaling = scaling
        self.missing = missing

    def _get_block_names(self) -> list[str]:
        check_integer("max_lag", self.max_lag, minimum=0)
        return ["mean", *(f"lag{lag}" for lag in range(1, self.max_lag + 1))]

    def _transform_batch(self, scores: np.ndarray) -> np.ndarray:
        features = compute_pse_pssm(scale_scores(scores, self.scaling), self.max_lag)
        if self.missing:
            features[:, scores[0].size :] = np.nan  # L rows define the means and L - 1 lags
        return features


class PSSMS(_ProfileTransformer):
    """The 220 segmented features of a profile, PSSM-S.

    They are the composition of the consensus sequence (20; tied scores share a row's count),
    the column sums (20), the rows needed to reach 25% and 50% of each sum from either end (80),
    and the autocovariance over those four segments and the whole column (100). A segment no
    longer than the lag has autocovariance 0.

    Parameters
    ----------
    lag : int, default=1
        The distance between the rows in the autocovariances.
    scaling : {"logistic", "minmax"}, default="logistic"
        ``"minmax"`` maps each protein's scores linearly onto [0, 1].
    per_residue : bool, default=True
        Whether the counts and sums are divided by the length of the protein.

    Examples
    --------
    >>> from kdaloc import PSSMS, load_dataset
    >>> PSSMS().transform(load_dataset("gram-positive").profiles[:3]).shape
    (3, 220)
    """

    def __init__(self, lag: int = 1, scaling: str = "logistic", per_residue: bool = True) -> None:
        self.lag = lag
        self.scaling = scaling
        self.per_residue = per_residue

    def _get_block_names(self) -> list[str]:
        check_integer("lag", self.lag, minimum=1)
        if self.scaling not in ("logistic", "minmax"):
            raise InputError(
                "PSSM-S requires non-negative scores, so scaling must be 'logistic' or 'minmax'; "
                f"got {self.scaling!r}."
            )
        segments = ["top25", "top50", "bottom25", "bottom50"]
        covariances = [f"cov_{segment}" for segment in [*segments, "all"]]
        return ["consensus", "sum", *(f"rows_{segment}" for segment in segments), *covariances]

    def _transform_batch(self, scores: np.ndarray) -> np.ndarray:
        if self.scaling == "minmax":
            P = scores - scores.min(axis=(1, 2), keepdims=True)
            P /= P.max(axis=(1, 2), keepdims=True).clip(1e-300)
        else:
            P = scale_scores(scores, self.scaling)
        return compute_pssm_s(P, self.lag, self.per_residue)


def _validate_profiles(profiles: Iterable[Profile | np.ndarray]) -> Iterator[np.ndarray]:
    if isinstance(profiles, Profile):
        raise InputError("Expected a list of profiles; got a Profile. Put one profile in a list.")
    for index, profile in enumerate(profiles):
        scores = np.asarray(getattr(profile, "scores", profile))
        if scores.shape[1:] != (len(AMINO_ACIDS),) or not len(scores):
            raise InputError(f"X[{index}] has shape {scores.shape}; expected (length, 20) scores.")
        if scores.dtype.kind not in "iu" and not np.isfinite(scores.astype(float)).all():
            raise InputError(f"X[{index}] contains NaN or infinity.")
        yield scores


def _batch_by_length(lengths: list[int]) -> Iterator[list[int]]:
    """Yield batches of indices that have equal `lengths`."""
    for length, indices in groupby(np.argsort(lengths).tolist(), key=lengths.__getitem__):
        batch_size = max(1, _MAX_BATCH_RESIDUES // length)
        yield from map(list, batched(indices, batch_size, strict=False))
