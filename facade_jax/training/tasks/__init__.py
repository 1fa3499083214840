"""Every training task by name. A new one is a subclass of `Task` in a file, and a line here."""

from facade_jax.training.tasks import completion, inpainting, parsing, pretraining
from facade_jax.training.tasks.task import Task

TASKS: dict[str, type[Task]] = {
    "parsing": parsing.ParsingTask,
    "pretraining": pretraining.PretrainingTask,
    "completion": completion.CompletionTask,
    "inpainting": inpainting.InpaintingTask,
}
