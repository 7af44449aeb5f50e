"""Named downloads, from a server on this machine."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import ordersketch_core as osk
from ordersketch_core.base import progress
from ordersketch_core.files import downloads

RELEASE = b"format-version: 1.4\n\n[Term]\nid: X:1\nname: One\n"


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(404 if "gone" in self.path else 200)
        self.send_header("Content-Length", str(len(RELEASE)))
        self.end_headers()
        self.wfile.write(RELEASE[: 9 if "cut" in self.path else None])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def publisher(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        catalogue = {name: downloads.Download("HPO", f"{address}/{name}/hp.obo") for name in ("hpo", "cut", "gone")}
        monkeypatch.setattr(downloads, "DOWNLOADS", catalogue)
        yield
        server.shutdown()


def test_a_download_reports_progress_and_reads():
    steps = []
    with progress.listening(lambda *step: steps.append(step)):
        path = downloads.download("HPO")
    assert steps[-1] == ("Downloading HPO", 1)
    assert osk.read(path).concepts["label"].tolist() == ["One"]


@pytest.mark.parametrize(("name", "cause"), [("cut", "broke off"), ("gone", "404"), ("other", "no download")])
def test_a_failed_download_keeps_the_earlier_copy(run, name, cause):
    path = downloads.download("hpo")
    code, _, err = run("download", name)
    assert code == 2
    assert cause in err
    assert [file.read_bytes() for file in path.parent.iterdir()] == [RELEASE]
