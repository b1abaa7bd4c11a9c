import warnings

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from matplotlib import rc_context

from kdaloc import InputError, pages


@pytest.fixture
def outputs(monkeypatch):
    """The Markdown that a Page displays. Its changes to global state are undone."""
    displayed = []
    monkeypatch.setattr(pages, "display", lambda markdown: displayed.append(markdown.data))
    with warnings.catch_warnings(), rc_context():
        yield displayed


def test_false_conclusion_fails_a_reference_run(outputs):
    page = pages.Page(1, dataset="gram-negative", seed=0)
    with pytest.raises(AssertionError, match="Claim"):
        page.conclude(False, "Claim")
    assert outputs == []


def test_false_conclusion_is_marked_with_other_parameters(outputs):
    pages.Page(1, dataset="gram-negative", seed=1).conclude(False, "Claim")
    note, conclusion = outputs
    assert "other data or parameters" in note
    assert conclusion.endswith("not of this run:** Claim")


def test_parameter_without_reference_value_is_rejected(outputs):
    with pytest.raises(InputError, match=r"REFERENCE_PARAMETERS.*sigma"):
        pages.Page(1, sigma=2)


def test_table_formats_numbers_and_escapes_text(outputs):
    table = pd.DataFrame({"n": [7, 8], "a|b": [0.5, np.nan]}, index=["<i>|*x*", "007"])
    pages.Page(None).show_table(table, digits=2)
    tokens = MarkdownIt("js-default").parse(outputs[0])
    inline_tokens = [token for token in tokens if token.type == "inline"]
    cells = ["".join(child.content for child in token.children) for token in inline_tokens]
    assert cells == ["", "n", "a|b", "<i>|*x*", "7", "0.50", "007", "8", "–"]
