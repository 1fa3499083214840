import gpu_targets
import pages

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


def test_only_the_text_between_markers_is_rewritten():
    page = "A\n<!-- benchmark: peers -->\nstale\n<!-- end -->\nB\n"
    page += "<!-- benchmark: sweep -->\nkept\n<!-- end -->\n"
    texts = pages.blocks({"machine": MACHINE, "parts": {"inference": {"rows": [ROW]}}})
    new, unmarked = pages.filled(page, texts)

    assert new == page.replace("stale\n", f"\n{texts['peers']}\n\n")
    assert "10 (2.50x)" in new and "2 (0.50x)" in new and "openvino is not installed" in new
    assert "3.5 to 5" in texts["details"] and "12.0 cold" in texts["details"]
    assert unmarked == ["details", "machine"]
    assert pages.filled(new, texts)[0] == new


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
