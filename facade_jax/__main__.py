"""`python -m facade_jax` is the `facade-jax` command."""

from facade_jax.cli.main import main

if __name__ == "__main__":
    main()
