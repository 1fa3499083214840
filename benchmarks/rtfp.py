"""RTFP on a 2560x1440 photo, file to file, beside PyTorch's windows at half stride, one by one.

Every side decodes, revises with our LAFR and writes with the same code. With the same weights and
blending, the sides at equal stride hand LAFR the same labels; the difference that is reported is
the share of the final mask's pixels in which they disagree.
"""

import comparison
import sides

if __name__ == "__main__":
    comparison.main(__doc__, "photo", sides.TORCH, rounds=1)
