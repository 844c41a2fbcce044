"""A .csv export, as a spreadsheet reads it."""

import csv
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

import playproof

RISKY = [
    *("=1+1", " =1+1", "\t=1+1", "\n=1+1", "+1", "-x", "@SUM(1)", "\uff1d1+1", "#N/A", "'quoted"),
    *("007", "1e5", "12345e67", "1,000", ".5", "50%", "$5", "(5)", "1 1/2", "12345678901234567890"),
    *("1-1", "3/4", "2024-01-02", "2024-01-02T10:00:00", "10:30", "3 pm", "SEPT2", "March 1", "1 Jan 2024"),
    *("TRUE", "false"),
]
PLAIN = ["jump", "level 1", "may", "Größe 日本語 🦖", 'a "b", c', "one\ntwo", "x;=1+1", "x\t=1+1"]
LONG = ["x" * 40_000, "🦖" * 20_000]


@pytest.fixture
def exported(monkeypatch):
    """Each text as the choice of one decision."""
    playproof.run("dino", "rule", episodes=1)
    first = next(playproof.decisions("last"))
    rows = [replace(first, choice=text) for text in (*RISKY, *PLAIN, *LONG)]
    monkeypatch.setattr("playproof.api.tables.decisions", lambda *_, **__: rows)
    playproof.export("last", path := Path("all.csv"))
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row["choice"] for row in csv.DictReader(file)]


def test_only_text_that_would_be_misread_is_marked_and_long_text_is_cut(exported):
    assert exported[: -len(LONG)] == [f"'{text}" for text in RISKY] + PLAIN
    assert Path("all.csv").read_bytes().startswith(b"\xef\xbb\xbfrun,")
    for cell in exported[-len(LONG) :]:
        assert 32_760 < len(cell.encode("utf-16-le")) // 2 <= 32_767
        assert cell.endswith("has it whole]")


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_reads_text_as_text_and_numbers_as_numbers(exported, tmp_path):
    # Its most eager import: split at , ; and tab, look for dates even in quotes, and run formulas.
    eager = "--infilter=CSV:44/59/9,34,76,1,,1033,false,true,false,false,false,0,true"
    profile = f"-env:UserInstallation={tmp_path.as_uri()}/profile"
    subprocess.run(["soffice", profile, "--headless", eager, "--convert-to", "fods", "all.csv"], check=True)

    def cells(row):
        for cell in row:
            said = {name.rpartition("}")[2]: value for name, value in cell.attrib.items()}
            text = "".join("".join(line.itertext()) for line in cell)
            kind = "formula" if "formula" in said else said.get("value-type")
            yield from [(kind, "".join(text.split()))] * int(said.get("number-columns-repeated", 1))

    header, *rows = (list(cells(row)) for row in ElementTree.parse("all.fods").findall(".//{*}table-row"))
    choice, score = (header.index(("string", name)) for name in ("choice", "score"))
    assert [row[choice] for row in rows] == [("string", "".join(text.split())) for text in exported]
    assert {row[score] for row in rows} == {("float", "1")}
