import json

import pytest

pytest.importorskip("rosbags", reason="reading bags needs rosbags")

from rosbags.highlevel import AnyReader

from assist_bringup.cli import main
from assist_common.records import FORMAT_VERSION
from assist_data.bag.codec import typestore
from support.samples import all_records, sample


@pytest.mark.parametrize("name", ["v1", "v3_run", "v3_service"])
def test_the_copy_has_the_same_records_in_todays_format_and_safe_names(tmp_path, name, capsys):
    (bag,) = (path.parent for path in sample(name, tmp_path / name).rglob("metadata.yaml"))
    out = tmp_path / "converted"
    assert main(["convert", str(bag), "--out", str(out), "--json"]) == 0
    done = json.loads(capsys.readouterr().out)
    with AnyReader([out]) as reader:
        read = [typestore().deserialize_cdr(data, c.msgtype) for c, _, data in reader.messages()]
        live = {c.topic for c in reader.connections if not c.topic.startswith("/recorded/")}
        (info,) = (c for c in reader.connections if c.topic == "/recorded/assist/run")
    assert (len(read), done["notes"]) == (done["messages"], [])
    assert not live
    assert info.ext.offered_qos_profiles[0].durability.name == "TRANSIENT_LOCAL"
    expected = repr(all_records(bag)).replace(
        "format_version=1", f"format_version={FORMAT_VERSION}"
    )
    assert repr(all_records(out)) == expected


def test_what_is_no_bag_is_not_converted(tmp_path, capsys):
    (tmp_path / "a.db3").write_bytes(b"noise" * 1000)
    for source in (tmp_path / "absent", tmp_path):
        assert main(["convert", str(source), "--out", str(tmp_path / "out")]) == 2
        assert str(source) in capsys.readouterr().err and not (tmp_path / "out").exists()
