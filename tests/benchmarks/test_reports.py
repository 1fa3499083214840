import pytest

from benchmarks.harness import records, tables
from benchmarks.harness.records import RECORDS, ROOT
from benchmarks.peers import gpu_targets
from benchmarks.quality.study.report import report
from benchmarks.speed import pages
from facade_jax.files import read_json, write_bytes

SIDE = {"ms": 4.0, "lowest_ms": 3.5, "highest_ms": 5.0, "compile_s": 12.0, "cache": "cold"}
ROW = {
    "case": "rpcnet_r50_512",
    "ms": 4.0,
    "peers": {"torch_bf16": 10.0, "torch_compile": 2.0},
    "sides": {"ours": SIDE},
    "left_out": {"openvino": "openvino is not installed"},
}
MACHINE = {
    "processor": "Z80",
    "threads": 2,
    "device": "1 x cpu in float32",
    "versions": {"jax": "0.10"},
    "ceiling_gflops": {"float32": 500.0},
}


def test_only_the_text_between_markers_is_rewritten(tmp_path, caplog):
    pytest.importorskip("matplotlib")
    manual, record = (tmp_path / page for page in pages.PAGES)
    block = "<!-- benchmark: {} -->\n{}\n<!-- end -->\n".format
    before = {
        manual: f"A\n{block('peers', 'stale')}B\n",
        record: block("details", "stale") + block("sweep", "kept"),
    }
    for page, text in before.items():
        page.parent.mkdir(parents=True)
        page.write_text(text)
    row = ROW | {"sides": dict.fromkeys(("ours", *ROW["peers"]), SIDE)}
    pages.render({"machine": MACHINE, "parts": {"inference": {"rows": [row]}}}, tmp_path)

    headlines, details = manual.read_text(), record.read_text()
    assert headlines == before[manual].replace("stale", f"\n{tables.times([row])}\n")
    assert all(x in headlines for x in ("10 (2.50x)", "2 (0.50x)", "openvino is not installed"))
    assert "3.5 to 5" in details and "12.0 cold" in details
    assert details.endswith(block("sweep", "kept"))
    assert "benchmark: machine" in caplog.text
    assert (tmp_path / pages.CHART).exists()


def test_the_pages_show_the_saved_results(tmp_path):
    pytest.importorskip("matplotlib")
    for page in (*pages.PAGES, "benchmarks/records/study.md"):
        write_bytes(tmp_path / page, (ROOT / page).read_bytes())
    pages.render(read_json(RECORDS / "speed.json"), tmp_path)
    study = report(read_json(RECORDS / "study_cpu.json"))
    assert "cpu" in records.fill(tmp_path / "benchmarks/records/study.md", {"cpu": study})
    for page in tmp_path.rglob("*.md"):
        assert page.read_text() == (ROOT / page.relative_to(tmp_path)).read_text()


def test_gpu_targets_are_met_missed_or_unmeasured():
    met = {(v["case"], v["target"]): v["met"] for v in gpu_targets.verdicts([ROW])}
    assert met["rpcnet_r50_512", "at most 3 ms"] is False
    assert met["rpcnet_r50_512", "2x torch_bf16"] is True
    assert met["rpcnet_r50_512", "1.2x torch_compile"] is False
    assert met["segmenter_b16_448", "2x torch_bf16"] is None


def test_a_gpu_result_that_was_not_checked_is_a_fault():
    assert not gpu_targets.faults([ROW], ["rpcnet_r50_512"])
    unchecked = ROW | {"left_out": {"cpu": "not done by the deadline"}}
    assert len(gpu_targets.faults([unchecked], ["rpcnet_r50_512", "segmenter_b16_448"])) == 2
