"""Measurements of speed and quality. Run them in a checkout, as `python -m benchmarks.speed.all`.

`speed/` and `quality/` hold the commands, and `gpu.py` is the one for a GPU. `peers/` times other
frameworks beside us, `harness/` is what they all share, and `records/` holds the results.
"""
