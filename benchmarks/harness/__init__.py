"""What the benchmarks share: options, timing, processes, tables and synthetic inputs."""
