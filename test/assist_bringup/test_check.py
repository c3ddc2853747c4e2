import json

import pytest

from assist_bringup.cli import main
from assist_common.resources import resource
from assist_common.yaml_file import read_settings
from assist_study.protocol.model import Study

CART = "rovers: [{id: cart, external: true}]\n"


def check(tmp_path, capsys, text, *options):
    path = tmp_path / "file.yaml"
    path.write_text(text)
    status = main(["check", str(path), *options])
    assert list(tmp_path.iterdir()) == [path]
    return status, *capsys.readouterr()


def test_the_kind_of_file_is_told_from_its_keys(tmp_path, capsys):
    sample = resource("config", "mars_site.yaml").read_text()
    for text, kind in ((sample, "mission"), ("Trials: 3", "study")):
        status, out, _ = check(tmp_path, capsys, text, "--json")
        assert (status, json.loads(out)["kind"], json.loads(out)["warnings"]) == (0, kind, [])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CART, "operators: missing"),
        ("operatrs: [{id: a}]", "did you mean operators?"),
        ("trials: 3\nblok_size: 2", "did you mean block_size?"),
        (CART + "operators: [{id: a}]\npolicy: adaptiv", "adaptive"),
        ("operators: [{id: a}]\ngoals: [{tasks: [{subtasks: [{type: flying}]}]}]", "flying"),
        (
            CART + "operators: [{id: a}, {id: b, sources: [{kind: recording, path: no.csv}]}]",
            "operators[1].sources[0]",
        ),
        ("", "found nothing"),
        ("- a", "found a list"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, capsys, text, words):
    status, out, error = check(tmp_path, capsys, text, "--json")
    assert (status, out) == (2, "")
    assert "file.yaml" in error and words in error


def test_ids_that_invite_mistakes_are_warned_of(tmp_path, capsys):
    operators = "operators: [{id: Pat}, {id: pat}]"
    status, out, _ = check(tmp_path, capsys, CART + operators)
    assert status == 0
    assert "Pat and pat differ only by letter case" in out


@pytest.mark.parametrize(
    "path", sorted(resource("config").glob("study*.yaml")), ids=lambda p: p.name
)
def test_every_study_file_that_we_ship_is_read(path):
    assert read_settings(Study, path).trials


def test_an_operator_who_could_lift_any_stop_is_refused(tmp_path, capsys):
    status, _, error = check(tmp_path, capsys, CART + "operators: [{id: Supervisor}]")
    assert status == 2 and "anybody's stop" in error
