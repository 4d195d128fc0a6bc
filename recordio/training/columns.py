from ..columns import BadRow as BadRow
