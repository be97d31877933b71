"""Versioned JSON documents on disk: the form of strengths and model files."""

import gzip
import os
import zlib
from pathlib import Path
from typing import TypeVar

import msgspec

from streamwp.errors import StreamwpError

Document = TypeVar("Document", bound=msgspec.Struct)


def write_document(path: Path, document: msgspec.Struct) -> None:
    """Write atomically, so that a reader or a crash never meets half a file."""
    content = msgspec.json.encode(document)
    if path.suffix == ".gz":
        content = gzip.compress(content, mtime=0)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise StreamwpError(f"{path}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def read_document(path: Path, kind: type[Document], description: str) -> Document:
    """Read a `kind`, whose `version` field is a Literal of the versions that it understands."""
    try:
        content = path.read_bytes()
        if path.suffix == ".gz":
            content = gzip.decompress(content)
        return msgspec.json.decode(content, type=kind)
    except (ValueError, EOFError, RecursionError, gzip.BadGzipFile, zlib.error) as error:
        raise StreamwpError(
            f"{path}: not a {description} that this release reads: {error}"
        ) from error
    except OSError as error:
        raise StreamwpError(f"{path}: {error.strerror}") from error
