"""Writing and reading tensorflow-datasets, without TensorFlow."""
