import json
import platform

from assist_bringup.cli import main
from assist_bringup.commands import doctor
from assist_common.findings import Finding


def examine(capsys):
    status = main(["doctor", "--json"])
    return status, {check["name"]: check for check in json.loads(capsys.readouterr().out)["checks"]}


def test_a_missing_runtime_is_reported_and_not_fetched(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("ASSIST_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("ROS_DISTRO", raising=False)
    status, checks = examine(capsys)
    assert status == 1
    assert "assist setup" in checks["runtime"]["detail"]
    assert not (tmp_path / "cache").exists()


def test_another_processor_is_refused_by_name(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("ASSIST_CACHE", str(tmp_path))
    monkeypatch.delenv("ROS_DISTRO", raising=False)
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    assert examine(capsys)[1]["platform"]["state"] == "missing"
    assert main(["setup"]) == 1
    assert "x86-64" in capsys.readouterr().err


def test_a_long_name_does_not_run_into_its_detail(monkeypatch, capsys):
    findings = [Finding("wrist camera", "note", "no lens"), Finding("arm", "ok", "7 joints")]
    monkeypatch.setattr(doctor, "examine", lambda: findings)
    assert main(["doctor"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "note    wrist camera no lens",
        "ok      arm          7 joints",
    ]
