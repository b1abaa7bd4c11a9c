"""A real local cluster, one of whose workers crashes during the work."""

import os

import numpy as np
import pytest

from kdaloc import build_profiles, read_pssm
from kdaloc.cli.cluster import use_cluster
from kdaloc.features.embeddings import compute_embeddings

pytestmark = pytest.mark.slow
distributed = pytest.importorskip("distributed")


@pytest.fixture
def scheduler_address(tmp_path):
    marker_path = str(tmp_path / "crashed")

    class CrashOnce(distributed.WorkerPlugin):
        task_count = 0

        def transition(self, key, start, finish, **_):
            self.task_count += start == "executing"
            if (
                self.task_count >= 2
                and finish == "executing"
                and not os.access(marker_path, os.F_OK)
            ):
                os.close(os.open(marker_path, os.O_CREAT))
                os._exit(1)

    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        with distributed.Client(cluster) as client:
            client.register_plugin(CrashOnce(), name="crash once")
        yield cluster.scheduler_address
    assert (tmp_path / "crashed").exists()


def test_cluster_profiles_match_local(
    scheduler_address, database, queries, tmp_path, monkeypatch, run_cli, format_fasta
):
    sequences = [query[start:] for query in queries for start in range(4)]
    (tmp_path / "p.faa").write_text(format_fasta(sequences))
    command = [
        "profile",
        str(tmp_path / "p.faa"),
        "--db",
        str(database),
        "--scheduler",
        scheduler_address,
    ]
    assert "12 built" in run_cli(*command).output
    monkeypatch.setenv("KDALOC_CACHE", str(tmp_path / "other cache"))
    for i, profile in enumerate(build_profiles(sequences, database).profiles):
        np.testing.assert_array_equal(
            read_pssm(tmp_path / f"pssm/p{i}.pssm").scores, profile.scores
        )


def test_cluster_embeddings_match_local(tiny_encoder, scheduler_address, proteins):
    with use_cluster(scheduler_address):
        remote = compute_embeddings(proteins.sequences[:200], tiny_encoder)
    np.testing.assert_allclose(
        remote, compute_embeddings(proteins.sequences[:200], tiny_encoder), atol=1e-6
    )
