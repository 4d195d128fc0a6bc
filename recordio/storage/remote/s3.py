"""`s3://`."""

import contextlib
from collections.abc import AsyncIterator
from http import HTTPStatus

from fsspec.config import conf
from s3fs import S3FileSystem

from .buckets import Buckets
from .failures import failing_as
from .reply import Response


class S3(Buckets):
    def __init__(self, scheme: str) -> None:
        client = {"max_pool_connections": 0, **conf.get("s3", {}).get("config_kwargs", {})}
        super().__init__(scheme, S3FileSystem(use_listings_cache=False, config_kwargs=client))

    @contextlib.asynccontextmanager
    async def request(self, url: str, byte_range: str) -> AsyncIterator[Response]:
        bucket, _, name = self.key(url).partition("/")
        try:
            # s3fs documents its coroutines under names with an underscore.
            answer = await self.files._call_s3(
                "get_object", Bucket=bucket, Key=name, Range=byte_range, **self.files.req_kw
            )
        except OSError as error:
            if getattr(error.__cause__, "response", {}).get("Error", {}).get("Code") != "InvalidRange":
                raise
            yield Response(HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, {}, None)
            return
        body, facts = answer["Body"], answer["ResponseMetadata"]
        async with body:
            yield Response(facts["HTTPStatusCode"], facts["HTTPHeaders"], body.read)

    def remove_folder(self, folder: str) -> None:
        """This also ends the uploads that killed writers left, whose parts no listing shows."""
        super().remove_folder(folder)
        with contextlib.suppress(OSError, ValueError), failing_as(folder):
            bucket, _, name = (self.key(folder).rstrip("/") + "/").partition("/")
            for upload in self.files.call_s3("list_multipart_uploads", Bucket=bucket, Prefix=name).get(
                "Uploads", ()
            ):
                self.files.call_s3(
                    "abort_multipart_upload", Bucket=bucket, Key=upload["Key"], UploadId=upload["UploadId"]
                )
