"""Records as Arrow tables, and back. Nothing else imports pyarrow, and nothing imports this until it is needed."""

from ..errors import RecordioError

try:
    import pyarrow  # noqa: F401
except ModuleNotFoundError:
    raise RecordioError("Parquet and Arrow need pyarrow; install recordio with its `arrow` extra") from None
except ImportError as error:  # such as one that needs a newer NumPy
    raise RecordioError(f"pyarrow fails to load: {error}") from error
