"""The built-in document formats, one a file. They use only the interface that any plug-in has."""
