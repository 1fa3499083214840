import gzip
import json
import time

from facade_jax import profiling


def traced_names(folder):
    (trace,) = folder.rglob("*.trace.json.gz")
    return {
        event.get("name")
        for event in json.loads(gzip.decompress(trace.read_bytes()))["traceEvents"]
    }


def test_a_trace_ends_soon_after_the_model_first_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(profiling, "SECONDS", 0)
    with profiling.recording(tmp_path):
        with profiling.stage("early"):
            pass
        with profiling.stage("model"):
            pass
        deadline = time.monotonic() + 30
        while not any(tmp_path.rglob("*.pb")) and time.monotonic() < deadline:
            time.sleep(0.01)
        with profiling.stage("late"):
            pass
    assert traced_names(tmp_path) & {"early", "model", "late"} == {"early", "model"}
