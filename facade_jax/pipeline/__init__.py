"""One photo in memory, from its pixels to a Parse, a Scene and a Building.

A photo goes one way. `Pipeline.__call__` decodes and parses it, `scene_of` rectifies and measures
the parse, the inpainter reuses those views, and `building_of` models one facade.
"""
