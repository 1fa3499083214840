"""What every architecture says of itself."""

from typing import ClassVar

import flax.linen as nn


class BaseModel(nn.Module):
    """It is called with images of any size and a `Mode`. The defaults are a plain parser's."""

    classes: tuple[str, ...]
    task: ClassVar[str] = "parsing"
    """The name of what it learns, among the training tasks."""
    other_use: ClassVar[str] = ""
    """If it cannot parse a photo, the rest of the message that begins "this model"."""
    input_channels: ClassVar[int] = 3
    finds_occluders: ClassVar[bool] = False
    has_completion: ClassVar[bool] = False
