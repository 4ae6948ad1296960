"""A URL on one of Hadoop's file systems, with the methods of `pathlib.Path` that tables need."""

from __future__ import annotations

import contextlib
import io
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from ringspark._files.locations import Location, resolved
from ringspark._spark.launch import root_cause
from ringspark._spark.session import is_connect

_CHUNK_BYTES = 4 << 20
_ERRORS = {
    "FileNotFoundException": FileNotFoundError,
    "AccessControlException": PermissionError,
    "AccessDeniedException": PermissionError,
}


class Status(NamedTuple):
    st_size: int
    st_mtime: float
    is_dir: bool


def hadoop_path(spark: SparkSession, url: str) -> HadoopPath:
    if is_connect(spark):
        raise ValueError(f"{url}: a Spark Connect session cannot list files. Use a classic one.")
    session: Any = spark
    with _as_os_error(url):
        hadoop = session._jvm.org.apache.hadoop.fs
        new_path, new_permission = hadoop.Path, hadoop.permission.FsPermission
        path = new_path(url)
        files = path.getFileSystem(session._jsparkSession.sessionState().newHadoopConf())
        return HadoopPath(files.makeQualified(path).toString(), files, new_path, new_permission)


@dataclass(frozen=True)
class HadoopPath:
    """`listed` is what a listing said of it, which saves asking the server again."""

    url: str
    files: Any
    new_path: Any
    new_permission: Any
    listed: Status | None = None

    def __str__(self) -> str:
        return self.url

    @property
    def name(self) -> str:
        return self._split()[1].rpartition("/")[2]

    @property
    def parent(self) -> HadoopPath:
        server, path = self._split()
        return self._at(server + (path.rpartition("/")[0] or "/"))

    def __truediv__(self, name: str) -> HadoopPath:
        return self._at(f"{self.url.removesuffix('/')}/{name}")

    def exists(self) -> bool:
        return self.listed is not None or bool(self._call("exists"))

    def is_dir(self) -> bool:
        return self.exists() and self.stat().is_dir

    def is_file(self) -> bool:
        return self.exists() and not self.stat().is_dir

    def stat(self) -> Status:
        return self.listed or _status(self._call("getFileStatus"))

    def iterdir(self) -> Iterator[HadoopPath]:
        for entry in self._call("listStatus"):
            yield self._at((self / entry.getPath().getName()).url, _status(entry))

    def glob(self, pattern: str) -> Iterator[HadoopPath]:
        for entry in self._at(f"{unglobbed(self.url)}/{pattern}")._call("globStatus") or ():
            yield self._at(entry.getPath().toString(), _status(entry))

    def resolve(self) -> Location:
        """Follow mounts and links, and name the server in one way."""
        if not self.exists():
            return self.parent.resolve() / self.name if self.name else self
        path = self._call("resolvePath")
        with _as_os_error(self.url):
            uri = path.toUri()
            if uri.getScheme() == "file":
                return resolved(Path(uri.getPath()))
            service = path.getFileSystem(self.files.getConf()).getCanonicalServiceName()
            return self._at(f"{uri.getScheme()}://{service or uri.getAuthority()}{uri.getPath()}")

    def open(self, mode: Literal["rb", "wb"]) -> IO[bytes]:
        if mode == "wb":
            return io.BufferedWriter(_Upload(self))
        return io.BufferedReader(_Download(self), 1 << 16)

    def mkdir(self, *, parents: bool = False, exist_ok: bool = False) -> None:
        """Hadoop always makes the parents, and never minds a folder that exists."""
        if not self.is_dir() and not self._call("mkdirs"):
            raise OSError(f"{self} could not be made")

    def rename(self, target: HadoopPath) -> None:
        # Hadoop would move it into a folder of that name.
        if target.exists() or not self._call("rename", self.new_path(target.url)):
            raise OSError(f"{self} could not be renamed to {target}")

    def replace(self, target: HadoopPath) -> None:
        """Copy a file over another, on a store that shows an upload only once it is complete."""
        if not self._call("hasPathCapability", "fs.capability.outputstream.abortable"):
            raise NotImplementedError
        with self.open("rb") as source, _as_os_error(target.url):
            upload = target._call("create")
            try:
                while chunk := source.read(_CHUNK_BYTES):
                    upload.write(chunk)
            except BaseException:
                upload.abort()
                raise
            upload.close()

    def chmod(self, mode: int) -> None:
        self._call("setPermission", self.new_permission(f"{mode:03o}"))

    def rmdir(self) -> None:
        self._call("delete", False)

    def unlink(self, *, missing_ok: bool = False) -> None:
        self._call("delete", True)

    def delete_on_exit(self) -> None:
        self._call("deleteOnExit")

    def _split(self) -> tuple[str, str]:
        found = re.fullmatch(r"(?s)([^:]+:(?://[^/]*)?)(.*)", self.url)
        assert found, "a qualified path has a scheme"
        return found[1], found[2]

    def _at(self, url: str, listed: Status | None = None) -> HadoopPath:
        return HadoopPath(url, self.files, self.new_path, self.new_permission, listed)

    def _call(self, method: str, *arguments: object) -> Any:
        with _as_os_error(self.url):
            return getattr(self.files, method)(self.new_path(self.url), *arguments)


def unglobbed(url: str) -> str:
    """The pattern that matches only this path."""
    return re.sub(r"[][{}*?\\]", r"\\\g<0>", url)


def _status(entry: Any) -> Status:
    return Status(entry.getLen(), entry.getModificationTime() / 1000, entry.isDirectory())


@contextlib.contextmanager
def _as_os_error(url: str) -> Iterator[None]:
    try:
        yield
    except (Py4JError, PySparkException) as error:
        thrown = "".join(str(error).splitlines()[:2])  # py4j's own, then the exception's
        kind = next((kind for name, kind in _ERRORS.items() if name in thrown), OSError)
        raise kind(f"{url}: {root_cause(str(error))}") from error


class _Download(io.RawIOBase):
    def __init__(self, path: HadoopPath) -> None:
        self._stream = None
        self._url, self._size, self._position = path.url, path.stat().st_size, 0
        self._stream = path._call("open")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        count = min(len(buffer), _CHUNK_BYTES, self._size - self._position)
        if count <= 0 or self._stream is None:
            return 0
        with _as_os_error(self._url):
            self._stream.seek(self._position)
            data = self._stream.readNBytes(count)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        if not self.closed and self._stream is not None:
            with contextlib.suppress(Py4JError, ConnectionError):
                self._stream.close()
        super().close()


class _Upload(io.FileIO):
    """A local file with no name, which is sent when it is closed. Hadoop's own cannot seek."""

    def __init__(self, path: HadoopPath) -> None:
        self._path, self._local = path, tempfile.TemporaryFile()  # noqa: SIM115
        super().__init__(self._local.fileno(), "wb", closefd=False)

    def close(self) -> None:
        if self.closed:
            return
        super().close()
        with (
            self._local as local,
            _as_os_error(self._path.url),
            contextlib.closing(self._path._call("create")) as stream,
        ):
            local.seek(0)
            while chunk := local.read(_CHUNK_BYTES):
                stream.write(chunk)
