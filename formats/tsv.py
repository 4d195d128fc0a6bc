"""Tables with a header row and tabs between the cells."""

from recordio import register_format

from .csv import Csv


@register_format
class Tsv(Csv):
    """Rows with a header, divided by tabs."""

    name = "tsv"
    delimiters = "\t,;|"
    _signs = rb"\t"
