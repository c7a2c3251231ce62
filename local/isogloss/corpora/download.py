"""Stage 0 of a corpus that is freely offered: fetch its files resumably, check them, and unpack them."""

import gzip
import hashlib
import http.client
import shutil
import tarfile
import urllib.error
import urllib.request
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import Field

from isogloss.corpora.script import run_script
from isogloss.errors import IsoglossError
from isogloss.runtime.progress import Progress
from isogloss.runtime.text import read_text, write_text
from isogloss.settings import Section

_BLOCK, _TIMEOUT_SECONDS, _ATTEMPTS = 1 << 20, 60, 3
_ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar")


class Settings(Section):
    base: Annotated[str, Field(pattern=r"^(https?|file)://")]
    files: list[Annotated[str, Field(pattern=r"^\w[\w.-]*( (md5|sha256):[0-9a-f]+)?$")]]
    """A name under `base`, with its checksum where one is known."""


def download(out: Path, settings: Settings) -> None:
    """Each archive is unpacked into a folder of its own name. Fetched files wait in the stage's scratch."""
    scratch = out / ".scratch"
    scratch.mkdir(parents=True, exist_ok=True)
    wanted = {name: checksum for name, _, checksum in (entry.partition(" ") for entry in settings.files)}
    for name, checksum in wanted.items():
        if not (scratch / name).exists():
            _fetch(f"{settings.base.rstrip('/')}/{name}", partial := scratch / f"{name}.part")
            _check(partial, checksum)
            partial.rename(scratch / name)
    for name in wanted:
        if suffix := next((suffix for suffix in _ARCHIVES if name.endswith(suffix)), None):
            unpack(scratch / name, out / name.removesuffix(suffix))
        else:
            shutil.copyfile(scratch / name, out / name)


def unpack(archive: Path, folder: Path) -> None:
    """Only plain files and folders within `folder` are accepted. The formats' own checksums reveal damage."""
    try:
        if archive.suffix == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                _check_members(archive, {one.filename: one.file_size for one in zipped.infolist()})
                zipped.extractall(folder)
        else:
            with tarfile.open(archive) as tarred:
                _check_members(archive, {one.name: one.size if one.isfile() or one.isdir() else -1 for one in tarred})
                tarred.extractall(folder, filter="data")
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, gzip.BadGzipFile) as error:
        archive.unlink()
        raise IsoglossError(f"{archive.name} is damaged ({error}). Run again to fetch it anew.") from error


def _check_members(archive: Path, sizes: dict[str, int]) -> None:
    for name, size in sizes.items():
        if size < 0 or name.startswith("/") or ".." in PurePosixPath(name).parts:
            raise IsoglossError(
                f"{archive.name} holds {name!r}, a link or a path outside it. Use another download.base."
            )
    if (total := sum(sizes.values())) > shutil.disk_usage(archive).free:
        raise IsoglossError(
            f"{archive.name} unpacks to {total / 1e9:.1f} GB, more than is free. Use another --workdir."
        )


def _fetch(address: str, partial: Path) -> None:
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            return _continue(address, partial)
        except (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError) as error:
            if getattr(error, "code", None) == http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                partial.unlink()
            if not attempts_left:
                raise IsoglossError(
                    f"cannot fetch {address}: {getattr(error, 'reason', error)}. Run again to resume, set "
                    "download.base to a mirror, or fetch the corpus yourself and give --corpus."
                ) from error


def _continue(address: str, partial: Path) -> None:
    """The server sends the rest only if its file is still the one that was begun."""
    version_file = partial.with_suffix(".version")
    version = read_text(version_file) if partial.exists() and version_file.exists() else ""
    headers = {"Range": f"bytes={partial.stat().st_size}-", "If-Range": version} if version else {}
    answer = urllib.request.urlopen(urllib.request.Request(address, headers=headers), timeout=_TIMEOUT_SECONDS)
    with answer, partial.open("ab" if answer.status == http.HTTPStatus.PARTIAL_CONTENT else "wb") as stream:
        write_text(version_file, answer.headers.get("ETag") or answer.headers.get("Last-Modified") or "")
        total = stream.tell() + int(answer.headers.get("Content-Length") or 0)
        with Progress(f"fetching {partial.stem}", total / _BLOCK, "MB", stream.tell() / _BLOCK) as progress:
            while block := answer.read1(_BLOCK):
                progress.advance(stream.write(block) / _BLOCK)
        if stream.tell() < total:
            raise ConnectionError(f"the connection closed after {stream.tell():,} of {total:,} bytes")


def _check(path: Path, checksum: str) -> None:
    if checksum:
        algorithm, _, expected = checksum.partition(":")
        with path.open("rb") as stream:
            found = hashlib.file_digest(stream, algorithm).hexdigest()
        if found != expected:
            path.unlink()
            raise IsoglossError(f"{path.stem} has the {algorithm} {found}, not {expected}. Run again to fetch it anew.")


if __name__ == "__main__":
    run_script(download, Settings)
