"""Whole jobs over folders: the pipeline, the names of results, and failures."""
