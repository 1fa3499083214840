import platform
import subprocess
import sys

import pytest

PROGRAM = """
from facade_jax import heap

def use_memory():
    b"x" * (256 << 20)
    heap.release_stranded_memory()
    print(open("/proc/self/statm").read().split()[1])

heap.keep_freed_memory()
use_memory()
use_memory()
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc is tuned")
def test_freed_memory_is_released_while_the_heap_grows_and_then_kept():
    pages = subprocess.check_output([sys.executable, "-c", PROGRAM], text=True).split()
    growing, settled = map(int, pages)
    assert settled > 5 * growing
