"""JAX's distributed runtime is a mock here, since the real one may ask a cloud for its hosts."""

import errno
import os
import tempfile
from unittest.mock import Mock

import jax
import pytest

from facade_jax import FacadeError, cache, devices
from facade_jax.devices.choices import Choices


@pytest.fixture
def settings(monkeypatch):
    """What the code under test asks of JAX's config, which stays as it is."""
    settings = {}
    monkeypatch.setattr(jax.config, "update", settings.__setitem__)
    return settings


@pytest.fixture
def join(monkeypatch, settings):
    monkeypatch.setattr(jax.distributed, "initialize", initialize := Mock())
    monkeypatch.setattr(devices.hosts, "host", Mock())

    def join(*arguments, **environment):
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", {name: str(x) for name, x in environment.items()})
            devices.join_hosts(*arguments)
        return initialize.call_args.kwargs

    return join


def test_jax_searches_for_a_cluster_only_if_nothing_names_one(join):
    assert "cluster_detection_method" not in join()
    assert join("10.0.0.1:8476", 0, 2)["cluster_detection_method"] == "deactivate"
    assert "cluster_detection_method" not in join(OMPI_COMM_WORLD_RANK=1, SLURM_STEP_NODELIST="a")
    with pytest.raises(FacadeError, match="start the command with srun"):
        join(SLURM_JOB_ID=7)


def test_a_loopback_coordinator_listens_there_only(join):
    assert join("127.0.0.1:8476", 0, 2)["coordinator_bind_address"] == "127.0.0.1:8476"
    assert "coordinator_bind_address" not in join("10.0.0.1:8476", 0, 2)


@pytest.mark.parametrize(
    ("tasks", "seen", "on_node", "expected"),
    [
        (4, "0,1,2,3", 4, [[0], [1], [2], [3]]),
        (1, "0,1,2,3", 4, [[0, 1, 2, 3]]),
        (2, "4,5,6,7", 4, [[0, 1], [2, 3]]),
        (2, "2,3", 4, [[0, 1], [0, 1]]),  # --gpus-per-task=2
        (2, "1", 2, [[0], [0]]),
        (4, "0,1", 2, [[0], [0], [1], [1]]),
        (1, "", 0, [[]]),
        (2, "", 0, [None, None]),
    ],
)
def test_slurm_tasks_share_their_nodes_gpus(join, tasks, seen, on_node, expected):
    step = {
        "SLURM_STEP_NODELIST": "node[1-4]",
        "SLURM_STEP_TASKS_PER_NODE": f"8(x2),{tasks},5",
        "SLURM_NODEID": 2,
        "SLURM_GPUS_ON_NODE": on_node,
        "CUDA_VISIBLE_DEVICES": seen,
    }
    joined = [join(**step, SLURM_LOCALID=task) for task in range(tasks)]
    assert [x["local_device_ids"] for x in joined] == expected
    assert {x["cluster_detection_method"] for x in joined} == {"slurm"}
    assert join(**step, SLURM_LOCALID=0, JAX_LOCAL_DEVICE_IDS=3)["local_device_ids"] is None


@pytest.fixture
def set_up(monkeypatch, settings, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def set_up(chosen=None):
        values = {"jax_compilation_cache_dir": chosen, "jax_enable_compilation_cache": True}
        settings.clear()
        with monkeypatch.context() as patch:
            patch.setattr(jax, "config", Mock(values=values))
            settings.update(cache._settings())
        return settings.get("jax_compilation_cache_dir")

    return set_up


def test_jaxs_cache_is_turned_on_in_a_private_folder_only(set_up, tmp_path, caplog):
    assert set_up() == str(tmp_path / "facade-jax/programs")
    tmp_path.chmod(0o1777)
    assert set_up()
    tmp_path.chmod(0o777)
    assert set_up() is None
    assert f"another user can write {tmp_path}\n" in caplog.text


@pytest.mark.parametrize(("members", "is_private"), [([], True), (["guest"], False)])
def test_a_group_may_write_only_if_it_is_one_user(
    set_up, tmp_path, monkeypatch, members, is_private
):
    if not os.getegid():
        os.chown(tmp_path, -1, 1000)
    monkeypatch.setattr("pwd.getpwuid", lambda _: Mock(pw_name="me"))
    monkeypatch.setattr("grp.getgrgid", lambda _: Mock(gr_name="me", gr_mem=members))
    tmp_path.chmod(0o775)
    assert bool(set_up()) == is_private


def test_xla_is_not_sent_to_a_folder_that_it_cannot_write(set_up, settings, tmp_path, monkeypatch):
    set_up(str(tmp_path))
    assert settings == {}
    monkeypatch.setattr(tempfile, "TemporaryFile", Mock(side_effect=OSError(errno.EDQUOT, "Quota")))
    for chosen in (None, str(tmp_path)):
        set_up(chosen)
        assert settings == {"jax_persistent_cache_enable_xla_caches": "none"}


def test_xla_flags_go_before_our_compiler_options(monkeypatch):
    monkeypatch.setattr(devices, "chosen", lambda: Choices(graphs=True, triton=False))
    assert devices.jit(lambda x: x + 1)(1) == 2  # XLA refuses a name or value that it lacks.
    assert "xla_gpu_enable_triton_gemm" in devices.compiler_options()
    monkeypatch.setenv("XLA_FLAGS", "--xla_gpu_enable_triton_gemm=true")
    assert "xla_gpu_enable_triton_gemm" not in devices.compiler_options()
