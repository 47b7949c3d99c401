"""Private storage in an S3 bucket, failing in the same ways as a folder."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage
from storages.utils import clean_name

IN_MEMORY = 8 * 2**20


@contextmanager
def _as_os_error() -> Iterator[None]:
    """Raise what callers expect of any storage, without the addresses that boto quotes."""
    try:
        yield
    except ClientError as error:
        code = error.response.get("Error", {}).get("Code", "error")
        # A missing bucket is also a 404, but says nothing about the file.
        raise OSError(errno.ENOENT if code == "NoSuchKey" else errno.EIO, f"S3: {code}") from None
    except (BotoCoreError, Boto3Error) as error:
        raise OSError(errno.EIO, f"S3: {type(error).__name__}") from None


class BucketStorage(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        # By default boto waits a minute, five times over: far longer than a pass may take.
        patience = Config(
            connect_timeout=5,
            read_timeout=20,
            retries={"mode": "standard", "total_max_attempts": 2},
        )
        super().__init__(client_config=patience, use_threads=False, **options)

    @_as_os_error()
    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        """Fetch the object in one request, so that no later read can fail."""
        answer = self.connection.meta.client.get_object(
            Bucket=self.bucket_name, Key=self._normalize_name(clean_name(name))
        )
        copy = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115  The caller closes it.
        shutil.copyfileobj(answer["Body"], copy)
        file = File(copy, name)
        file.size = copy.tell()
        file.seek(0)
        return file

    _save = _as_os_error()(S3Storage._save)
    delete = _as_os_error()(S3Storage.delete)
    exists = _as_os_error()(S3Storage.exists)
    listdir = _as_os_error()(S3Storage.listdir)
    size = _as_os_error()(S3Storage.size)
