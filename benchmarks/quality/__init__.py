"""The commands that score results on real photos, one for each feature."""
