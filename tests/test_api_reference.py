"""Every public name is in the API reference, with a complete numpydoc docstring."""

import inspect
import re
import typing

import pytest
from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate

import kdaloc
from kdaloc.io.paths import COMPENDIUM_DIRECTORY

REFERENCE = (COMPENDIUM_DIRECTORY / "book" / "api.md").read_text("utf-8")
ENTRIES = dict(re.findall(r"\.\. auto\w+:: (\w+).*(?:\n +:members: (.*))?", REFERENCE))
METHODS = [f"{name}.{m}" for name, members in ENTRIES.items() for m in re.findall(r"\w+", members)]
RESULT_CLASSES = re.findall(r"autoclass:: (\w+)\(\)", REFERENCE)
FUNCTIONS = [name for name in kdaloc.__all__ if inspect.isfunction(getattr(kdaloc, name))]
# The summary is on the first line, and "Extended Summary" and "See Also" are optional.
IGNORED_CHECKS = {"GL01", "ES01", "SA01"}


def test_reference_lists_exactly_the_public_names():
    assert sorted(ENTRIES) == sorted(kdaloc.__all__)
    assert set(kdaloc.__all__) <= set(dir(kdaloc))


@pytest.mark.parametrize("name", [*kdaloc.__all__, *METHODS])
def test_docstring_passes_numpydoc_validation(name):
    ignored = set(IGNORED_CHECKS)
    if name in METHODS:
        ignored.add("EX01")  # the class has the example
    if name in RESULT_CLASSES:
        ignored.add("PR01")  # the fields are under "Attributes"
    errors = validate(f"kdaloc.{name}")["errors"]
    assert [message for code, message in errors if code not in ignored] == []


@pytest.mark.parametrize("name", RESULT_CLASSES)
def test_result_class_documents_every_field(name):
    cls = getattr(kdaloc, name)
    fields = cls.__annotations__
    attributes = NumpyDocString(inspect.getdoc(cls))["Attributes"]
    assert set(fields) <= {*attribute.name.split(", ") for attribute in attributes}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function_links_to_its_result_class(name):
    function = getattr(kdaloc, name)
    return_type = str(typing.get_type_hints(function)["return"])
    returns = NumpyDocString(inspect.getdoc(function))["Returns"]
    linked = re.findall(r":class:`(\w+)`", " ".join(item.type for item in returns))
    assert linked == re.findall(r"kdaloc[\w.]*\.(\w+)", return_type)
    assert set(linked) <= set(RESULT_CLASSES)
