"""The forward pass on one image, from pixels to probabilities, beside every peer."""

import comparison
import sides

if __name__ == "__main__":
    comparison.main(__doc__, "inference", list(sides.PEERS), rounds=7)
