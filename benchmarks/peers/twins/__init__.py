"""Our models written in PyTorch: the peers of the benchmarks, and the check on our arithmetic."""
