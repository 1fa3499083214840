"""The twins, converted for each inference runtime, give what they give in PyTorch."""

import pkgutil
from importlib.util import find_spec

import pytest

from benchmarks.peers import cases, runtimes, sides
from benchmarks.peers.agreement import difference

pytest.importorskip("torch")

from benchmarks.peers import materials, pytorch

pytestmark = pytest.mark.slow(on="3.14")


@pytest.fixture(
    scope="module", params=["rpcnet_r50_512", "segmenter_b16_448", "rpcnet_per_iteration"]
)
def written(request, tmp_path_factory):
    case, folder = cases.shrunk(cases.CASES[request.param]), tmp_path_factory.mktemp("case")
    materials.write(case, folder)
    return case, folder


# OpenVINO computes in bfloat16 where the processor has it.
@pytest.mark.parametrize(("name", "tolerance"), [("onnxruntime", 1e-3), ("openvino", 0.15)])
def test_a_converted_twin_agrees_with_pytorch(written, name, tolerance):
    (case, folder), side = written, sides.PEERS[name]
    if not all(map(find_spec, side.needs)):
        pytest.skip(f"it needs {side.needs}")
    pkgutil.resolve_name(side.export)(folder)

    works = (
        runtimes.build(case, folder, "cpu", name),
        pytorch.build(case, folder, "cpu", half=False),
    )
    assert difference(*(work.read(work.run()) for work in works)) < tolerance
