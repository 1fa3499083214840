"""The commands that measure time: `networks`, `commands`, `lafr`, `sweep`, and `all` of them."""
