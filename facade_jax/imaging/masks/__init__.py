"""Masks as image files, in every form in which tools save them."""
