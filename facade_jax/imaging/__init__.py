"""Photos, their EXIF, masks as files, and pictures for people to look at. It needs no JAX."""
