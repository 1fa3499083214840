"""A district in three dimensions: its measured openings, set in given or extruded walls."""
