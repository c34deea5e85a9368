"""Fetching, against a server on the loopback interface."""

import gzip
import hashlib
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from metafs import MetafsError, load
from metafs.data import fetch
from metafs.data.catalogue import CATALOGUE


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.server.busy_for > 0:
            self.server.busy_for -= 1
            return self.send_error(503)
        if (body := self.server.files.get(self.path)) is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body) + self.server.withheld))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.withheld, server.busy_for = {}, [], 0, 0
        server.url, server.cache = f"http://127.0.0.1:{server.server_port}", tmp_path / "cache"
        monkeypatch.setattr(fetch, "GEO", server.url)
        monkeypatch.setattr(fetch, "GEO_QUERY", f"{server.url}/query")
        monkeypatch.setattr(fetch, "_PAUSES_SECONDS", (0, 0))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("METAFS_CACHE", str(server.cache))
        monkeypatch.delenv("METAFS_DATA", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(params=["sha256", "git"])
def body(request, server, table, monkeypatch):
    body = server.files["/a.csv"] = table.to_csv().encode()
    digest = hashlib.sha256(body) if request.param == "sha256" else hashlib.sha1(b"blob %d\0%b" % (len(body), body))
    entry = replace(CATALOGUE["dlbcl"], url=f"{server.url}/a.csv", checksum=f"{request.param}:{digest.hexdigest()}")
    monkeypatch.setitem(CATALOGUE, "dlbcl", entry)
    return body


def test_downloads_once_and_again_if_the_cache_is_damaged(server, body, check, capsys):
    check(load("dlbcl"))
    assert "Downloading a.csv" in capsys.readouterr().err
    check(load("DLBCL"))
    assert len(server.requests) == 1
    (server.cache / "a.csv").write_bytes(body[:-9])
    check(load("dlbcl"))


@pytest.mark.parametrize(("fault", "message"), [("cut", "IncompleteRead"), ("corrupt", "checksum"), ("gone", "404")])
def test_a_failed_download_leaves_nothing(fault, message, server, body, check):
    server.files["/a.csv"] = {"cut": body[:-99], "corrupt": body.replace(b"1", b"2"), "gone": None}[fault]
    server.withheld = 99 * (fault == "cut")
    with pytest.raises(MetafsError, match=rf"Could not download.*{message}.*METAFS_DATA"):
        load("dlbcl")
    assert not list(server.cache.iterdir())
    server.files["/a.csv"], server.withheld = body, 0
    check(load("dlbcl"))


def test_the_data_folder_comes_first(server, body, write, check, monkeypatch):
    monkeypatch.setenv("METAFS_DATA", str(write(body, "a.csv").parent))
    check(load("dlbcl"))
    write(body + b"\n", "a.csv")
    with pytest.raises(MetafsError, match="checksum"):
        load("dlbcl")
    assert not server.requests


def test_geo_accessions(server, genes, y, check):
    lines = [
        "\t".join(["!Sample_geo_accession", *genes.index]),
        "\t".join(["!Sample_characteristics_ch1", *y]),
        "!series_matrix_table_begin",
        genes.T.to_csv(sep="\t", index_label="ID_REF") + "!series_matrix_table_end",
    ]
    archive = gzip.compress("\n".join(lines).encode())
    path = "/series/GSE40nnn/GSE40435/matrix/GSE40435_series_matrix.txt.gz"
    platform = (
        "^Annotation\n!platform_table_begin\nID\tGene title\tGene symbol\nG1\t5' end\tTP53\n!platform_table_end\n"
    )
    server.files["/platforms/GPLnnn/GPL96/annot/GPL96.annot.gz"] = gzip.compress(platform.encode())
    with pytest.raises(MetafsError, match=r"404.*several platforms"):
        load("GSE40435")
    server.files[path] = archive[:-20]
    with pytest.raises(MetafsError, match="truncated"):
        load("GSE40435")
    assert not list(server.cache.iterdir())
    server.files[path] = archive
    check(data := load("gse40435", platform="GPL96"))
    assert (data.name, data.symbols[1]) == ("GSE40435", "TP53")


def test_a_busy_server_is_tried_again_but_not_for_ever(server, body, check):
    server.busy_for = 3
    with pytest.raises(MetafsError, match="answered 503"):
        load("dlbcl")
    server.busy_for = 2
    check(load("dlbcl"))
    assert len(server.requests) == 6


def test_a_platform_without_annotation_gives_its_submitters_table(server, table):
    query = "/query?targ=self&acc=GPL77777&form=text&view=full"
    whole = b"^PLATFORM = GPL77777\n!platform_table_begin\nID\tGENE_SYMBOL\nG1\tTP53\n!platform_table_end\n"
    for answer in (b"<html>Could not find it</html>", whole[:-22]):
        server.files[query] = answer
        with pytest.raises(MetafsError, match="no whole table"):
            load(table, platform="GPL77777")
    server.files[query] = whole
    assert load(table, platform="GPL77777").symbols[1] == "TP53"
    server.requests.clear()
    assert load(table, platform="GPL77777").symbols[1] == "TP53"
    assert not server.requests


def test_the_catalogue_imports_nothing_heavy():
    code = "import sys, metafs.data.catalogue; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
