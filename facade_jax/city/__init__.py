"""A district: its footprints and walls, the cameras that see them, and what they measure."""
