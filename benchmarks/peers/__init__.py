"""Our networks beside other frameworks: `contest` times the `sides` of each of the `cases`."""
