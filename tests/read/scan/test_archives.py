"""Source bundles are read in memory, as their folder would be."""

import gzip
import io
import struct
import tarfile
import zipfile

import pytest

from symverify.read.documents import scan_documents
from symverify.read.scan import archives
from symverify.read.scan.files import Memory
from tests.read.scan.scanning import errors, formulas_of, spelled

PAPER = {
    "./paper/a-intro.tex": rb"$x=\a$",
    "paper/ms.tex": rb"\documentclass{own}\begin{document}\input{a-intro}\end{document}",
    "paper/own.cls": rb"\def\a{1}",
    "paper/drafts/old.tex": b"$old$",
    "paper/symverify.toml": b"exclude = ['drafts']",
    "__MACOSX/paper/._ms.tex": b"\0\5",
}


def tar(files, mode="w:gz"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
            else:
                member.size = len(content)
            archive.addfile(member, None if member.issym() else io.BytesIO(content))
    return data.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o120777 << 16 if isinstance(content, str) else 0
            archive.writestr(member, content, method)
    return data.getvalue()


def read(name, data):
    return list(scan_documents([name], files=Memory({name: data})))


@pytest.mark.parametrize(
    ("name", "data"),
    [("p.tar.gz", tar(PAPER)), ("p.gz", tar(PAPER)), ("p.tar", tar(PAPER, "w")), ("p.ZIP", zipped(PAPER))],
    ids=["tar.gz", "gz", "tar", "zip"],
)
def test_a_bundle_is_read_from_its_root(name, data):
    (found,) = read(name, data)
    assert (found.named, found.file, spelled(found)) == (name, f"{name}/paper/ms.tex", ["x=1"])
    assert formulas_of(found)[0].span.file == f"{name}/paper/a-intro.tex"


@pytest.mark.parametrize(
    ("name", "inner"), [("2101.1.gz", "2101.1.tex"), ("a.md.gz", "a.md"), ("p.tar.gz", "p.tex")]
)
def test_a_lone_file_is_latex_unless_its_name_says_otherwise(name, inner):
    (found,) = read(name, gzip.compress(b"$x$"))
    assert (found.file, spelled(found)) == (f"{name}/{inner}", ["x"])


@pytest.mark.parametrize("pack", [tar, zipped])
def test_no_path_or_link_leads_out(pack):
    members = {
        "a.tex": rb"\input{../b}\input{c}$a$",
        "../b.tex": b"$b$",
        "/d.tex": b"$d$",
        "c.tex": "../b.tex",
    }
    files = Memory({"p.zip": pack(members), "b.tex": b"$b$"})
    (found,) = scan_documents(["p.zip"], files=files)
    assert spelled(found) == ["a"] and len(errors(found)) == 2


def header(size, kind=tarfile.REGTYPE):
    member = tarfile.TarInfo("a.tex")
    member.size, member.type = size, kind
    return member.tobuf(tarfile.GNU_FORMAT)


def claiming(size):
    data = bytearray(zipped({"a.tex": b"$a$"}))
    struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, size)
    return bytes(data)


ZEROS = gzip.compress(bytes(10**6))
BAD = {
    "200 MB unpacked": gzip.compress(header(10**10)) + ZEROS * 10_000,
    "size for its headers": gzip.compress(header(10**10, tarfile.GNUTYPE_LONGNAME)) + ZEROS * 10_000,
    "5 MB for a file": ZEROS * 10_000,
    "MB unpacked": claiming(4 * 10**9),
    "method": zipped({"a.tex": b"$a$"}, zipfile.ZIP_BZIP2),
    "cannot open": tar(PAPER)[:150],
    "not a zip, tar or gzip": b"%PDF-1.5",
    "no document": zipped({"a.pdf": b""}),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_archive_is_refused_with_the_cause(cause):
    (found,) = read("p.tar.gz", BAD[cause])
    (problem,) = found.problems
    assert problem.severity == "fatal" and cause in problem.message


@pytest.mark.parametrize(("limit", "cause"), [("MEMBERS", "files"), ("TEXT_BYTES", "of text")])
def test_many_small_files_meet_a_limit(monkeypatch, limit, cause):
    monkeypatch.setattr(archives, limit, 3)
    assert cause in read("p.tgz", tar(PAPER))[0].problems[0].message
