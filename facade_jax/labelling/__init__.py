"""Labels for photos that have none: from named clusters, and then from a trained model."""
