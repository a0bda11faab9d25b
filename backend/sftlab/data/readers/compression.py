"""Single files that are compressed, as R's are by default."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Callable
from typing import IO, Any

import pyarrow as pa

_METHODS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda file: pa.CompressedInputStream(file, "zstd"),
}
ENDINGS = {".gz", ".bz2", ".xz", ".zst"}


def is_compressed(data: bytes) -> bool:
    return any(re.match(start, data) for start in _METHODS)


def opened(data: bytes) -> IO[bytes]:
    """The file's content as a stream, whether or not it is compressed."""
    file = io.BytesIO(data)
    return next((method(file) for start, method in _METHODS.items() if re.match(start, data)), file)
