"""Two real processes, on the loopback address."""

import os
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pytest

from facade_jax.training.loop import train
from tests.tiny import config, overrides
from tests.training.test_faults import weights
from tests.training.test_loop import checkpoints, metrics

pytestmark = pytest.mark.slow(on="3.15")


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return "{}:{}".format(*probe.getsockname())


@pytest.fixture
def start_hosts(tmp_path):
    """Each host has a folder of its own, as on machines that share no disk."""
    hosts = []

    def start(*changes):
        address = free_address()
        for number, own in enumerate(changes):
            fields = [f"--config.{name}={x}" for name, x in (overrides("segmenter") | own).items()]
            command = [sys.executable, "-m", "facade_jax.train", "--config=rtfp_ecp", *fields]
            command += ["--workdir", tmp_path / str(number), f"--hosts={address},{number}/2"]
            alone = os.environ | {
                "JAX_NUM_CPU_DEVICES": "1",
                "JAX_COMPILATION_CACHE_DIR": str(tmp_path / "cache"),
            }
            hosts.append(subprocess.Popen(command, env=alone, stderr=subprocess.PIPE, text=True))
        return hosts[-2:]

    yield start
    for host in hosts:
        host.kill()


def endings(hosts):
    return [(host.communicate(timeout=200)[1], host.returncode) for host in hosts]


def test_two_hosts_give_the_run_of_one(start_hosts, tmp_path):
    # Padding is unlabelled, so the hosts' shares of labelled pixels differ.
    changes = {"steps": 5, "data.scale": (0.5, 1.2)}
    hosts = start_hosts(changes, changes)
    train(config("segmenter", **changes), tmp_path / "alone")
    for messages, status in endings(hosts):
        assert status == 0, messages
    assert not (tmp_path / "1").exists()
    assert not (tmp_path / "cache").exists()  # It would hold the first host's programs only.
    together, alone = ([x["loss"] for x in metrics(tmp_path / name)] for name in ("0", "alone"))
    assert together == pytest.approx(alone, abs=1e-4) and len(alone) == 5

    def assert_weights_agree():
        for name, expected in weights(tmp_path / "alone").items():
            np.testing.assert_allclose(weights(tmp_path / "0")[name], expected, atol=1e-4, rtol=0)

    assert_weights_agree()
    # Each checkpoint goes on with another number of devices.
    for name, devices in [("0", 1), ("alone", 2)]:
        train(config("segmenter", **changes | {"steps": 7, "devices": devices}), tmp_path / name)
    assert_weights_agree()


def test_a_signal_to_one_host_stops_and_saves_both(start_hosts, tmp_path):
    changes = {"steps": 100_000, "checkpoint_every": 100_000}
    hosts, log = start_hosts(changes, changes), tmp_path / "0/metrics.jsonl"
    while not (log.exists() and log.stat().st_size) and hosts[0].poll() is None:
        time.sleep(0.1)
    hosts[1].terminate()
    results = endings(hosts)
    (step,) = checkpoints(tmp_path / "0")
    assert all(f"saved at step {step};" in text and status for text, status in results)


def test_a_host_that_does_not_train_ends_at_sigterm():
    program = f"""
import signal, facade_jax.devices
facade_jax.devices.join_hosts({free_address()!r}, 0, 1)
signal.raise_signal(signal.SIGTERM)
"""
    assert (
        subprocess.run([sys.executable, "-c", program], timeout=200).returncode == -signal.SIGTERM
    )


def test_a_host_that_fails_does_not_leave_the_other_waiting(start_hosts, tmp_path):
    for messages, status in endings(start_hosts({"seed": 1}, {"seed": 2})):
        assert status and "different configs" in messages
    (tmp_path / "0").mkdir()
    (tmp_path / "0/config.json").write_text("{}")
    (messages, status), (_, other_status) = endings(start_hosts({}, {}))
    assert status and other_status and "not from a training run" in messages
