"""A trained predictor and its file. Prediction avoids scikit-learn, which is slow to import."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from kdaloc.errors import InputError
from kdaloc.features.signals import find_motif
from kdaloc.io.archives import check_format_version, open_arrays, write_arrays
from kdaloc.io.paths import DATA_DIRECTORY, StrPath
from kdaloc.learning.kernels import apply_kernel_expansion
from kdaloc.predictor.choices import ENVELOPE_GROUPS, FEATURE_SETS, SHIPPED_MODELS
from kdaloc.predictor.feature_sets import compute_feature_blocks
from kdaloc.proteins.profiles import Profile
from kdaloc.proteins.residues import check_sequences

FORMAT_VERSION = 1
_ARRAY_KEYS = ("centre", "scale", "landmarks", "coefficients", "offsets")
_MIN_LOG_ODDS = -600  # keeps every probability positive, so that any subset can be renormalized


@dataclass(frozen=True, eq=False)
class Model:
    """A trained predictor of protein location, as :func:`load_model` returns it.

    It is KDA in explicit form: ``softmax(K @ coefficients + offsets)``, where K is the Gaussian
    kernel between the scaled features and the landmarks.

    Attributes
    ----------
    classes : list of str
        The locations, in the column order of :meth:`predict_proba`.
    features : str
        The name of the feature set: ``"fast"``, ``"esm"``, ``"psepssm"`` or ``"pssms"``.
    needs_profiles : bool
        Whether the model was trained on PSI-BLAST profiles.
    encoder : str or None
        The name or directory of the ESM-2 network, if the model uses one.
    sigma : float
        The kernel width.
    centre, scale : ndarray of shape (n_features,)
        The features are scaled as ``(X - centre) / scale``.
    landmarks : ndarray of shape (n_landmarks, n_features)
        The scaled features of a sample of the training proteins.
    coefficients : ndarray of shape (n_landmarks, n_classes)
        Each landmark's weight in each class score.
    offsets : ndarray of shape (n_classes,)
        The intercept of each class score.

    Examples
    --------
    >>> from kdaloc import load_model
    >>> model = load_model("fast")
    >>> model.classes[:2], model.needs_profiles
    (['cytoplasm', 'cytoplasmic_membrane'], False)
    """

    classes: list[str]
    features: str
    needs_profiles: bool
    encoder: str | None
    sigma: float
    centre: np.ndarray = field(repr=False)
    scale: np.ndarray = field(repr=False)
    landmarks: np.ndarray = field(repr=False)
    coefficients: np.ndarray = field(repr=False)
    offsets: np.ndarray = field(repr=False)

    def predict_proba(
        self,
        sequences: Iterable[str],
        group: str = "any",
        profiles: Sequence[Profile] | None = None,
    ) -> np.ndarray:
        """Estimate the probability of each location.

        Parameters
        ----------
        sequences : iterable of str
            The protein sequences.
        group : {"any", "negative", "positive"}, default="any"
            The cell envelope. A ``"positive"`` cell has no periplasm or outer membrane. Their
            probability goes to the cytoplasmic membrane for a lipoprotein, and otherwise to
            ``extracellular``.
        profiles : sequence of :class:`Profile`, optional
            One profile per sequence, if `needs_profiles` is true.

        Returns
        -------
        ndarray of shape (n_sequences, n_classes)
            The probabilities, in the order of `classes`.
        """
        if group not in ENVELOPE_GROUPS:
            raise InputError(f"group must be 'any', 'negative' or 'positive'; got {group!r}.")
        sequences = check_sequences(sequences)
        if not self.needs_profiles:
            profiles = None
        elif profiles is None or len(profiles) != len(sequences):
            raise InputError(
                f"This model requires one profile per sequence; got {len(profiles or [])} profiles "
                f"for {len(sequences)} sequences."
            )
        if not sequences:
            return np.empty((0, len(self.classes)))
        blocks = compute_feature_blocks(self.features, sequences, profiles, self.encoder)
        probabilities = self.predict_from_features(np.hstack(blocks))
        if group == "positive":
            return self._restrict_to_gram_positive(probabilities, sequences)
        return probabilities

    def scale_features(self, X: np.ndarray) -> np.ndarray:
        """Return X on the scale of the landmarks."""
        if X.shape[1] != len(self.centre):
            raise InputError(
                f"The input has {X.shape[1]} features; the model expects {len(self.centre)}. "
                "Check that the encoder is the one that the model was trained with."
            )
        return (X - self.centre) / self.scale

    def predict_from_features(self, X: np.ndarray) -> np.ndarray:
        """Return the probabilities for unscaled features, with group="any"."""
        scaled = self.scale_features(X)
        scores = apply_kernel_expansion(scaled, self.landmarks, self.sigma, self.coefficients)
        scores += self.offsets
        odds = np.exp((scores - scores.max(axis=1, keepdims=True)).clip(_MIN_LOG_ODDS))
        return odds / odds.sum(axis=1, keepdims=True)

    def save(self, path: StrPath) -> None:
        """Write an .npz archive with a JSON header. It contains no pickle."""
        header = {"format": FORMAT_VERSION} | vars(self)
        arrays = {key: header.pop(key) for key in _ARRAY_KEYS}
        arrays["landmarks"] = self.landmarks.astype(np.float16)  # lossless: training rounds them
        write_arrays(Path(path), header=json.dumps(header), **arrays)

    def _restrict_to_gram_positive(
        self, probabilities: np.ndarray, sequences: list[str]
    ) -> np.ndarray:
        locations = [name.lower().replace(" ", "_") for name in self.classes]
        is_excluded = np.isin(locations, ["periplasm", "outer_membrane"])
        if is_excluded.all():
            raise InputError(f"group='positive' excludes all the model's classes: {self.classes}.")
        restricted = probabilities * ~is_excluded
        excluded_mass = probabilities[:, is_excluded].sum(axis=1)
        is_lipoprotein = find_motif("lipobox", sequences)
        recipients = {"cytoplasmic_membrane": is_lipoprotein, "extracellular": ~is_lipoprotein}
        for location, row_mask in recipients.items():
            if location in locations:
                restricted[:, locations.index(location)] += excluded_mass * row_mask
        return restricted / restricted.sum(axis=1, keepdims=True)


def load_model(name: StrPath = "fast") -> Model:
    """Load a shipped model, or one that ``kdaloc train`` wrote.

    Parameters
    ----------
    name : str or path, default="fast"
        ``"fast"``, ``"esm"``, or the path of a model file.

    Returns
    -------
    :class:`Model`
        The predictor.

    Examples
    --------
    >>> from kdaloc import load_model
    >>> model = load_model("fast")
    >>> model.predict_proba(["MKKTAIAIAVALAGFATVAQAAPKDNTWYTGAKLGWSQYHDTGF"], "negative").shape
    (1, 6)
    """
    path = DATA_DIRECTORY / "models" / f"{name}.npz" if name in SHIPPED_MODELS else Path(name)
    if not path.is_file():
        shipped = ", ".join(SHIPPED_MODELS)
        raise InputError(f"{name} is neither a file nor one of the models {shipped}.")
    with open_arrays(path, "model") as archive:
        header = json.loads(archive["header"].item())
        check_format_version(path, header.pop("format"), FORMAT_VERSION)
        model = Model(**header, **{key: archive[key].astype(float) for key in _ARRAY_KEYS})
        _validate_model(model)
    return model


def _validate_model(model: Model) -> None:
    landmark_count, feature_count = model.landmarks.shape
    class_count = len(model.classes)
    expected_shapes = {
        "centre": (feature_count,),
        "scale": (feature_count,),
        "landmarks": (landmark_count, feature_count),
        "coefficients": (landmark_count, class_count),
        "offsets": (class_count,),
    }
    for key, expected_shape in expected_shapes.items():
        array = getattr(model, key)
        if array.shape != expected_shape:
            raise ValueError(f"{key} has shape {array.shape}; expected {expected_shape}.")
        if not (array.size and np.isfinite(array).all()):
            raise ValueError(f"{key} is empty, or contains NaN or infinity.")
    if not all(isinstance(name, str) for name in model.classes):
        raise ValueError(f"classes is {model.classes}; expected strings.")
    if model.features not in FEATURE_SETS:
        raise ValueError(f"features is {model.features!r}; expected one of {FEATURE_SETS}.")
    if not model.sigma > 0:
        raise ValueError(f"sigma is {model.sigma}; expected a positive number.")
    if not model.scale.all():
        raise ValueError("scale contains 0.")
