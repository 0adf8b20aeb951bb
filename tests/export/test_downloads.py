"""Fetching, with a stand-in for the registry's client, and the folder that a site goes to."""

import hashlib
import sys

import pytest

from solver.export import site
from solver.export.downloads import Download, fetch
from solver.export.errors import ExportError
from solver.jit import cache

GENUINE = hashlib.sha256(b"genuine").hexdigest()


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr(cache, "_cache_root", lambda: folder)


def client(code):
    return Download("Thing 1.0", (sys.executable, "-c", code), GENUINE)


def test_a_checked_download_is_kept():
    assert fetch(client("open('thing', 'w').write('genuine')")) == b"genuine"
    assert fetch(client("raise SystemExit('no network')")) == b"genuine"


@pytest.mark.parametrize(
    ("download", "message"),
    [
        (
            client("open('thing', 'w').write('altered')"),
            "Thing 1.0 is not the file that was tested",
        ),
        (client("raise SystemExit('no network')"), "cannot fetch Thing 1.0.*\nno network"),
        (client("pass"), "cannot fetch Thing 1.0"),
        (Download("Thing 1.0", ("no-such-client",), GENUINE), "no-such-client is not installed"),
    ],
)
def test_a_download_that_fails_says_why_and_nothing_is_written(
    download, message, tmp_path, monkeypatch
):
    monkeypatch.setattr(site, "PYODIDE", download)
    with pytest.raises(ExportError, match=message):
        site.export_site(tmp_path / "site")
    assert not (tmp_path / "site").exists()


def test_only_an_earlier_export_is_overwritten(tmp_path, monkeypatch):
    monkeypatch.setattr(site, "_python", lambda: {"solver.zip": b"first"})
    (tmp_path / "index.html").write_text("my own page")
    with pytest.raises(ExportError, match=r"index\.html would be overwritten"):
        site.export_site(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my own page"]

    (tmp_path / "index.html").rename(tmp_path / "mine.html")
    site.export_site(tmp_path)
    first_version = (tmp_path / "offline.js").read_text()
    monkeypatch.setattr(site, "_python", lambda: {"solver.zip": b"second"})
    site.export_site(tmp_path)
    assert (tmp_path / "offline.js").read_text() != first_version
    assert (tmp_path / "mine.html").read_text() == "my own page"
    assert 'rel="manifest"' in (tmp_path / "index.html").read_text()
