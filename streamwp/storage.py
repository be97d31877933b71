"""Files that appear whole or not at all, and the versioned JSON of strengths and model files."""

import gzip
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeVar

import msgspec

from streamwp.errors import StreamwpError

Document = TypeVar("Document", bound=msgspec.Struct)


def check_output(path: Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse, before any long work, an output that has no folder or is one of the inputs."""
    if not path.parent.is_dir():
        raise StreamwpError(f"{path}: there is no folder {path.parent}")
    if path.is_file() and any(
        Path(source).is_file() and path.samefile(source) for source in inputs
    ):
        raise StreamwpError(f"{path}: this is also an input, and would be overwritten")


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes its name only once it is complete. A device or pipe is simply opened."""
    if path.exists() and not path.is_file():
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(target)
    except OSError as error:
        raise StreamwpError(f"{path}: {error.strerror or error}") from error
    finally:
        draft.unlink(missing_ok=True)


def write_document(path: Path, document: msgspec.Struct) -> None:
    content = msgspec.json.encode(document)
    with whole_file(path) as file:
        file.write(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)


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
