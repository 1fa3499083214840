"""Line acquisition, filtering and revision: straight outlines for windows and doors.

NumPy and OpenCV on the host, for the masks of any model.
"""

from facade_jax.lafr.elements import Detection
from facade_jax.lafr.revision import RULES, Revision, revise
from facade_jax.lafr.stages import draw_stages

__all__ = ["RULES", "Detection", "Revision", "draw_stages", "revise"]
