"""Scoring predictions against labels."""
