"""On a tiny network with random weights, so that nothing is downloaded."""

import numpy as np
import pytest
lazy import torch
lazy import transformers

from kdaloc import InputError
from kdaloc.features.embeddings import compute_embeddings

pytestmark = pytest.mark.slow


def test_pooling_excludes_special_and_padding_tokens(tiny_encoder):
    short, long = "MKUVLAAGC", "MKT" * 20 + "DE" * 90 + "WY" * 20
    network = transformers.EsmModel.from_pretrained(tiny_encoder).eval()
    tokenizer = transformers.EsmTokenizer.from_pretrained(tiny_encoder)
    for row, cropped in zip(
        compute_embeddings([short, long], tiny_encoder),
        ["MKXVLAAGC", long[:86] + long[-40:]],
        strict=True,
    ):
        tokens = tokenizer.convert_tokens_to_ids(["<cls>", *cropped, "<eos>"])
        states = network(torch.tensor([tokens])).last_hidden_state[0, 1:-1].detach().numpy()
        expected = np.hstack([states.mean(0), states[:30].mean(0), states[-30:].mean(0)])
        np.testing.assert_allclose(row, expected, atol=1e-5)


def test_invalid_encoder_directory_is_rejected(tiny_encoder, tmp_path):
    with pytest.raises(InputError, match="--encoder"):
        compute_embeddings(["MKV"], str(tmp_path))
