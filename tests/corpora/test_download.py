import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from isogloss.corpora.download import Settings, download
from isogloss.errors import IsoglossError


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.files.get(self.path[1:])
        if body is None:
            return self.send_error(404)
        tag = f'"{hashlib.md5(body).hexdigest()}"'
        start = int(self.headers["Range"][6:-1]) if self.headers["If-Range"] == tag else 0
        self.server.starts.append(start)
        self.send_response(206 if start else 200)
        self.send_header("ETag", tag)
        self.send_header("Content-Length", len(body) - start)
        self.end_headers()
        self.wfile.write(body[start:][: self.server.most])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.starts, server.most = {}, [], None
        server.fetch = lambda out, *files: download(
            out, Settings(base=f"http://127.0.0.1:{server.server_port}", files=files)
        )
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def zipped(name, content=b"x"):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return stream.getvalue()


def tarred(name, link=""):
    member = tarfile.TarInfo(name)
    member.type, member.linkname = tarfile.SYMTYPE if link else tarfile.REGTYPE, link
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(member)
    return stream.getvalue()


def test_a_broken_download_resumes_where_it_stopped(server, tmp_path):
    server.files, server.most = {"a.zip": zipped("in/a.wav", bytes(range(250)) * 4), "b.tar.gz": tarred("b.wav")}, 300
    files = f"a.zip sha256:{hashlib.sha256(server.files['a.zip']).hexdigest()}", "b.tar.gz"
    with pytest.raises(IsoglossError, match="Run again to resume"):
        server.fetch(tmp_path, *files)
    server.fetch(tmp_path, *files)
    assert server.starts == [0, 300, 600, 900, 0]
    assert (tmp_path / "a/in/a.wav").read_bytes() == bytes(range(250)) * 4 and (tmp_path / "b/b.wav").exists()


def test_a_file_that_changed_meanwhile_is_fetched_whole(server, tmp_path):
    server.files, server.most = {"a.csv": b"old" * 100}, 10
    with pytest.raises(IsoglossError):
        server.fetch(tmp_path, "a.csv")
    server.files, server.most = {"a.csv": b"new" * 100}, None
    server.fetch(tmp_path, "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == b"new" * 100


@pytest.mark.parametrize(
    ("entry", "body", "message"),
    [
        ("a.zip md5:00", zipped("a"), "has the md5"),
        ("a.zip", b"<html>Log in</html>", "is damaged"),
        ("a.zip", zipped("../../out"), "a path outside"),
        ("a.tgz", tarred("/out"), "a path outside"),
        ("a.tgz", tarred("link", "../.."), "a link"),
        ("a.zip", None, "Not Found"),
    ],
    ids=["checksum", "not an archive", "zip upwards", "tar from the root", "link", "absent"],
)
def test_a_bad_download_is_refused_and_unpacks_nothing(server, tmp_path, entry, body, message):
    server.files = {entry.split()[0]: body}
    with pytest.raises(IsoglossError, match=message):
        server.fetch(tmp_path / "deep" / "downloads", entry)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and ".scratch" not in path.parts]
