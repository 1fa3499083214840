"""What the jobs share: finding inputs, naming results, the record of them, and shards.

A job describes its files as a `Job`, enters `running`, and gives `Run.each` a function that writes
one photo's files among its `Drafts`.
"""

from facade_jax.jobs.runner.inputs import Inputs, Photos, as_paths, photos_in
from facade_jax.jobs.runner.output import claim, output_folder, publishing
from facade_jax.jobs.runner.plan import Job
from facade_jax.jobs.runner.record import Drafts
from facade_jax.jobs.runner.run import Outcome, Run, running

__all__ = [
    "Drafts",
    "Inputs",
    "Job",
    "Outcome",
    "Photos",
    "Run",
    "as_paths",
    "claim",
    "output_folder",
    "photos_in",
    "publishing",
    "running",
]
