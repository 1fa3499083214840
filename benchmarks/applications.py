"""`inpaint` and `reconstruct` on rendered facades, beyond the parse."""

import pipelines

CASES = {name: f"pipeline.applications:{name}" for name in ("inpaint", "reconstruct")}

if __name__ == "__main__":
    pipelines.main(__doc__, CASES)
