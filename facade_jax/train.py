"""`python -m facade_jax.train` is `facade-jax train`."""

import sys

from facade_jax.cli.main import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
