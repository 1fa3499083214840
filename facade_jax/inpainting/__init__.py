"""Painting over what hides a facade."""
