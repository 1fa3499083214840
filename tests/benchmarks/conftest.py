import sys
from pathlib import Path

# As when a benchmark is run as a script. Its workers inherit the path.
sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
