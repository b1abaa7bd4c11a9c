"""The base class of the stateless feature transformers."""

from abc import ABC, abstractmethod
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from kdaloc.errors import InputError
from kdaloc.proteins.residues import AMINO_ACIDS


class BlockTransformer(TransformerMixin, BaseEstimator, ABC):
    """A stateless transformer whose output consists of blocks of one column per amino acid."""

    @abstractmethod
    def _get_block_names(self) -> list[str]:
        """Validate the parameters, and return the name of each block of 20 columns."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Validate the parameters. Nothing is learned from the data."""
        self._get_block_names()
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the output columns.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        ndarray of shape (n_features,)
            Names such as ``lag3_K``: the block, then the amino acid.
        """
        blocks = self._get_block_names()
        return np.array([f"{block}_{acid}" for block in blocks for acid in AMINO_ACIDS], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array = False
        return tags


def check_integer(name: str, value: Any, minimum: int) -> None:
    """Raise an InputError unless `value` is an integer of at least `minimum`."""
    if not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} must be an integer >= {minimum}; got {value!r}.")
