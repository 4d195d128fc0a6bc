"""Records as Arrow tables, and back. Nothing else imports pyarrow, and nothing imports this until it is needed."""

from ..errors import RecordioError

try:
    import pyarrow  # noqa: F401
except ImportError:
    raise RecordioError("Parquet and Arrow need pyarrow: pip install 'recordio-nlp[arrow]'") from None
