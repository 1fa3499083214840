"""Running a trained model on photos of any size."""
