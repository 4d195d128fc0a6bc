"""The parsers and renderers of the text formats."""
