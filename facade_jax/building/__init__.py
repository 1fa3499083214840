"""From a facade's layout to a 3-D building: its massing, its faces and their triangles."""
