import hashlib
import json
from pathlib import Path

import pytest

from assist_bringup.cli import main
from assist_bringup.commands import physio


@pytest.fixture(autouse=True)
def band(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{n},{340330 if n < 3 else 500},{980 + 40 * (n % 2)}\n" for n in range(40))
    Path("<b>$x$.csv").write_text("Time (s),Resistance,RR (ms)\n" + rows)


def test_json_is_alone_on_standard_output_and_writes_nothing(capsys):
    assert main(["physio", "<b>$x$.csv", "--unit", "gsr=kohm", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [found[name] for name in ("heart_rate_bpm", "rmssd_ms", "gsr_us")] == [60, 40, 2]
    assert len(list(Path().iterdir())) == 1


def test_reports_keep_names_as_text_and_are_never_overwritten(capsys):
    command = ["physio", "<b>$x$.csv", "--unit", "gsr=kohm"]
    assert main(command) == 0
    page = Path("physio_001/report.html").read_text()
    assert "&lt;b&gt;" in page and "data:image/svg+xml" in page
    assert "physio_001" in capsys.readouterr().out
    assert main([*command, "--out", "physio_001"]) == 2


def test_a_long_file_is_reported_with_its_checksum_or_refused(monkeypatch):
    monkeypatch.setattr(physio, "_LONG_BYTES", 0)
    assert main(["physio", "<b>$x$.csv"]) == main(["physio", "absent.csv"]) == 2
    assert main(["physio", "<b>$x$.csv", "--unit", "gsr=kohm"]) == 0
    checksum = hashlib.sha256(Path("<b>$x$.csv").read_bytes()).hexdigest()
    assert checksum in Path("physio_001/report.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--unit gsr=UNIT"),
        (["--unit", "kohm"], "--unit gsr=kohm"),
        (["--unit", "gsr=volts"], "kohm"),
        (["--column", "gsr=Skin"], "'Resistance'"),
        (["--rate-hz", "0"], "rate_hz"),
    ],
)
def test_bad_options_exit_2_with_the_cure(capsys, options, message):
    assert main(["physio", "<b>$x$.csv", "--json", *options]) == 2
    captured = capsys.readouterr()
    assert message in captured.err and not captured.out
