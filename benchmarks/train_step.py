"""A whole training step on a batch of 2 (losses, gradients and Adam), beside PyTorch."""

import comparison
import sides

if __name__ == "__main__":
    comparison.main(__doc__, "train", sides.TORCH, rounds=5)
