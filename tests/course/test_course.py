"""This directory reveals solutions, so the wheel and `kdaloc init` exclude it."""

import io
import json
import re
import zipfile

import nbformat
import pandas as pd
import pytest

from kdaloc.course.assignments import find_sources, make_solution_notebook, make_student_notebook
from kdaloc.course.submissions import find_submissions

pytest.importorskip("nbgrader")

# Per assignment: three typical mistakes, a call to kdaloc, and a hard-coded expected value.
WRONG_ANSWERS = {
    "1_featurization": [
        ("log_odds", "counts.sum(axis=1, keepdims=True)", "len(family)"),
        ("lag_differences", ".mean(axis=0)", ".sum(axis=0) / len(P)"),
        ("cross_covariance", "P - P.mean(axis=0)", "P"),
        (
            "lag_differences",
            "((P[:-lag] - P[lag:]) ** 2).mean(axis=0)",
            "kdaloc.features.profiles.compute_pse_pssm(P, lag)[-P.shape[1]:]",
        ),
        ("largest_moment", "return ", "return 2 or "),
    ],
    "2_kda": [
        ("gaussian_kernel", "sigma**2", "(2 * sigma**2)"),
        ("directions", "[:, ::-1]", ""),
        ("scatter_matrices", "np.average(K, axis=0, weights=w)", "K.mean(axis=0)"),
        (
            "gaussian_kernel",
            "return ",
            "return kdaloc.learning.kernels.compute_kernel_matrix(X, Z, sigma) + 0 * ",
        ),
        ("distances_to_means", "return ", "return [[0.5, 2]] or "),
    ],
    "3_jackknife": [
        ("honest_jackknife", "means[0] - means[1]", "X[y == 0].mean(0) - X[y == 1].mean(0)"),
        ("left_out", "H @ t / H.diagonal()", "alpha * H @ t"),
        ("p_value", ">=", ">"),
        (
            "left_out",
            "return ",
            "return kdaloc.jackknife_predict(kdaloc.KernelDiscriminantAnalysis(1, alpha), K, t > "
            "t.mean()) * 0 + ",
        ),
        ("ceiling", "return ", "return 0.75 or "),
    ],
    "4_reconstruction": [
        ("distance_to_span", "np.linalg.solve(a.T @ K @ a, t.T).T", "t"),
        ("kernel_pca_error", "diagonal - 2 * row_means + overall", "diagonal"),
        ("edge_share", "1 : k + 1", ":k"),
        ("rank_criterion", "return ", "return kdaloc.separation(edge, internal) * 0 + "),
        ("alignment", "return ", "return 3**-0.5 or "),
    ],
    "5_weights": [
        ("triangular_weights", "w = 1 / ", "w = "),
        ("weighted_mcc", "w[(truth == a) & (called == b)]", "((truth == a) & (called == b))"),
        (
            "family_error",
            "residuals[families == f].sum() ** 2",
            "(residuals[families == f] ** 2).sum()",
        ),
        ("weighted_mcc", "return ", "return kdaloc.quality_report(truth, called, w).mcc or "),
        ("family_folds", "return ", "return [1, 0, 0, 0, 1] or "),
    ],
    "6_ppca": [
        ("ppca", "values[q:].sum() / (X.shape[1] - q)", "values[q:].mean()"),
        ("em_step", "len(X) * covariance + ", ""),
        ("fill", " + psi[~seen]", ""),
        (
            "ppca",
            "return ",
            "model = kdaloc.ProbabilisticPCA(int(q)).fit(X)\n    return (model.components_.T, "
            "model.noise_variance_) or ",
        ),
        ("log_likelihood", "return ", "return -(np.log(8 * np.pi) + 1) / 2 or "),
    ],
}


def find_cell(notebook, name):
    return next(c for c in notebook.cells if c.metadata.nbgrader.grade_id == name)


def run_grade(run_cli, export, *options):
    result = run_cli("grade", str(export), *options)
    return pd.read_csv(io.StringIO(result.stdout), keep_default_na=False).set_index("student")


def make_answered_notebook(name, seed=0):
    notebook = make_student_notebook(name, seed)
    for cell, solution_cell in zip(
        notebook.cells, make_solution_notebook(name, seed).cells, strict=True
    ):
        cell.source = solution_cell.source if cell.metadata.nbgrader.solution else cell.source
    return notebook


@pytest.mark.parametrize("name", WRONG_ANSWERS)
def test_solution_runs_and_each_wrong_answer_fails_its_check(name):
    notebook, namespace = make_solution_notebook(name, 3), {}
    exec("import kdaloc.features.profiles, kdaloc.learning.kernels", namespace)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            exec(cell.source, namespace)
    kinds = ["mistake", "mistake", "mistake", "kdaloc call", "constant"]
    for kind, (question, original, replacement) in zip(kinds, WRONG_ANSWERS[name], strict=True):
        source = find_cell(notebook, f"answer-{question}").source
        assert original in source
        mutated_namespace = dict(namespace)
        exec(replacement.join(source.rsplit(original, 1)), mutated_namespace)
        if kind == "constant":  # it must pass the visible check, and fail only the hidden one
            visible_check = find_cell(make_student_notebook(name, 3), f"check-{question}")
            exec(visible_check.source, mutated_namespace)
        message = "calls kdaloc" if kind == "kdaloc call" else "Expected"
        with pytest.raises(AssertionError, match=message):
            exec(find_cell(notebook, f"check-{question}").source, mutated_namespace)


@pytest.mark.slow
def test_solutions_score_maximum_and_templates_zero(tmp_path, monkeypatch, run_cli):
    monkeypatch.chdir(tmp_path)
    run_cli("assignments", "course", "--seed", "5")
    scores = run_grade(run_cli, "course")
    assert sorted(scores.loc["student", "assignment"]) == list(find_sources())
    assert (scores.loc["solution", "score"] == scores.loc["solution", "max_score"]).all()
    assert (scores["max_score"].min(), scores.loc["student", "score"].max()) == (13, 0)
    for path in (tmp_path / "course/student").glob("*.ipynb"):
        text = path.read_text("utf-8")
        assert not re.search("HIDDEN|SOLUTION|hidden =|hidden\\.", text.replace("is_hidden", ""))
        assert "SEED = 5" in text
        nbformat.validate(nbformat.reads(text, 4))
    assert "not empty" in run_cli("assignments", "course").output


@pytest.mark.slow
def test_modified_and_corrupt_submissions_are_graded(tmp_path, monkeypatch, run_cli):
    monkeypatch.chdir(tmp_path)
    reordered, broken, tampered = (
        make_answered_notebook("2_kda"),
        make_answered_notebook("2_kda"),
        make_student_notebook("2_kda", 0),
    )
    reordered.metadata.kernelspec.name = "conda-env-mine"
    answer = find_cell(reordered, "answer-gaussian_kernel")
    answer.source = "%pip install numpy\n" + answer.source.replace("np.exp", "my_exp")
    find_cell(reordered, "written-rank").source = "My proof."
    reordered.cells += [
        find_cell(tampered, "answer-directions"),
        find_cell(reordered, "check-classify"),
        nbformat.v4.new_code_cell("my_exp = np.exp\n1 / 0"),
    ]
    find_cell(
        broken, "answer-directions"
    ).source = "def directions(*_):\n    import os; os._exit(1)"
    find_cell(broken, "answer-classify").source += "\nwhile True: print(1)"
    for check in tampered.cells:
        check.source = (
            "expect = print" if "check" in check.metadata.nbgrader.grade_id else check.source
        )
    constant_answer = "def distances_to_means(*_): return [[0.5, 2]]"
    find_cell(tampered, "answer-distances_to_means").source = constant_answer
    with zipfile.ZipFile("export.zip", "w") as export:
        export.writestr("all/ada_1_2_final (1).ipynb", json.dumps(reordered))
        export.writestr("all/bo_LATE_3_4_x.ipynb", json.dumps(broken))
        export.writestr("all/=cy_5_6_x.ipynb", json.dumps(tampered))
        export.writestr("all/di_7_8_x.ipynb", json.dumps(reordered)[:999])
    scores = run_grade(run_cli, "export.zip", "--timeout", "15")
    assert scores["score"].to_dict() == {"'=cy": 0, "ada": 13, "bo": 7, "di": 0}
    assert "corrupt" in scores.loc["di", "note"]
    feedback = "".join(
        path.read_text("utf-8") for path in (tmp_path / "feedback/students").iterdir()
    )
    assert "not those on other inputs" in feedback
    assert "crashed Python" in feedback
    assert "hidden" not in feedback
    assert "My proof." in (tmp_path / "feedback/written/2_kda-written-rank.txt").read_text("utf-8")


def test_student_names_are_parsed_from_each_export_format(tmp_path):
    names = {
        "Ada Byron_123_assignsubmission_file_/hw.ipynb": "Ada Byron",
        "HW 1_abyron_attempt_2027-01-04-10-00-00_hw_1.ipynb": "abyron",
        "12-34 - Bo Li - Jan 4, 2027 1000 AM/hw.ipynb": "Bo Li",
        "cy/work/hw.ipynb": "cy",
        "di.ipynb": "di",
        "ed/report.pdf": "ed",
    }
    for name in [*names, "cy/.ipynb_checkpoints/hw.ipynb", "index.html"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("{}")
    assert {s.file: s.student for s in find_submissions(tmp_path)} == names


def test_malformed_zip_member_names_are_handled(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as export:
        for name in "//ada/hw.ipynb", "////\\", "bo\\hw.ipynb", "../cy.ipynb":
            export.writestr(name, "{}")
    assert [s.student for s in find_submissions(tmp_path / "export.zip")] == ["ada", "bo"]
