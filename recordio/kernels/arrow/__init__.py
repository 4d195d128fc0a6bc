"""Records to and from the buffers of Arrow arrays. Nothing here needs pyarrow."""
