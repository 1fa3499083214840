"""Weights on disk: pretrained encoders, and the saved-model folder."""
