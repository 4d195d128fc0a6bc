"""From records to padded arrays. Nothing is imported here, so that counting terms does not load NumPy."""
