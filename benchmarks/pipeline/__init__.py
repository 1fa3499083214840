"""The cases of pipelines.py. Each takes a scratch folder and the options, and returns rows."""
