"""Every cure that a table's refusals and notices offer is followed, and must work."""

import ast
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from assist_bringup.cli import main
from assist_common.errors import InputError
from assist_data import column_names, columns, delimited, sheets, table
from assist_study.evaluation import grid
from support.samples import SAMPLES
from support.scripted_runs import scripted_run

pytest.importorskip("statsmodels")
openpyxl = pytest.importorskip("openpyxl")

GOOD = (SAMPLES / "psychopy_renamed.csv").read_text(encoding="utf-8-sig")
HEADER, ROW, *ROWS = GOOD.splitlines()
OBJECTS = [
    json.dumps(dict(zip(HEADER.split(","), r.split(","), strict=True))) for r in [ROW, *ROWS]
]
ANALYZE = "analyze t.csv --json"
EVALUATE = "evaluate t.csv --policy random --team-size 2 --teams 1 --workers 1"
STAFF = (
    "staff t.csv --robots 9 --operators 1 --autonomy-s 900 --hours 1 --policy random --workers 1"
)
PRINTED = r"((?:--column (?:'[^']*'|\S+) ?)+)$"


def first_row(old, new):
    return GOOD.replace(ROW, ROW.replace(old, new, 1))


def with_more(count, name="x"):
    names, cells = "".join(f",{name}{n}" for n in range(count)), ",1.5" * count
    return "\n".join([HEADER + names, *(row + cells for row in [ROW, *ROWS])])


MANY = " ".join(f"x{n}" for n in range(201))
GAP = GOOD.replace(ROW + "\n", "")
# The file, the command, the cure, and the file once it is followed. Without a file, the cure is a
# pattern whose group is added to the command.
CASES = [
    (first_row("4.958", ""), ANALYZE, "fill it in", GOOD),
    (first_row("4.958", ""), ANALYZE, "remove the row", GAP),
    (first_row("4.958", "None"), ANALYZE, "add (--drop-blank)", None),
    (first_row("4.958", "soon"), ANALYZE, "like 00:02:23", first_row("4.958", "00:02:23")),
    (first_row("4.958", "0"), ANALYZE, "above 0", GOOD),
    (first_row("4.958", "1e40"), ANALYZE, "larger unit", GOOD),
    (first_row("4.958", '"4,958"'), ANALYZE, "without thousands", first_row("4.958", "4958")),
    (first_row("4.958", "9999"), ANALYZE, "as 9999.001", first_row("4.958", "9999.001")),
    (first_row("4.958", "9999"), ANALYZE, "remove those rows", GAP),
    (first_row(",0,1,", ",0,fair,"), ANALYZE, "such as 0.5$", first_row(",0,1,", ",0,0.5,")),
    (first_row(",0,1,", ",0,-1,"), ANALYZE, "0 or more", GOOD),
    (first_row("p1", "P1"), ANALYZE, "spell them alike", GOOD),
    (first_row("p1", "P1"), ANALYZE, "rename one", first_row("p1", "p9")),
    (first_row("60.0", "6,0"), ANALYZE, "quote any cell", first_row("60.0", '"6,0"')),
    (first_row("drive", '"drive'), ANALYZE, "close or remove it", GOOD),
    (first_row("drive", "fly"), ANALYZE, "its own event", first_row("item0,drive", "new,fly")),
    (GOOD + "\n" + ROW, ANALYZE, "remove one of the rows", GOOD),
    (GOOD + "\n" + ROW, ANALYZE, "event of its own", GOOD + "\n" + ROW.replace("item0", "new")),
    (GOOD.replace("frameRate", "Score"), ANALYZE, "rename one", GOOD),
    (
        GOOD.replace("frameRate", "simulated"),
        ANALYZE,
        "write yes or no",
        GOOD.replace("frameRate", "simulated").replace(",60.0", ",no"),
    ),
    (GOOD.encode("utf-16"), ANALYZE, "save it as CSV UTF-8", GOOD),
    ("", ANALYZE, "give a table", GOOD),
    (with_more(2000), ANALYZE, "remove some", GOOD),
    (with_more(201), f"{EVALUATE} --indicators {MANY}", "use fewer", (MANY, "x1")),
    (GOOD, f"{ANALYZE} --indicators mood", "one of: trials_thisn", ("mood", "trials_thisn")),
    (GOOD, f"{ANALYZE} --column operater=9", "did you mean operator", ("operater", "operator")),
    (GOOD, f"{ANALYZE} --column event=item", "a number from 1", ("item", "1")),
    (GOOD, f"{ANALYZE} --column event=item", "one of: 'event'", ("item", "event")),
    (GOOD, "analyze u.csv --json", "check the path", ("u.csv", "t.csv")),
    (GOOD, "analyze u.xlsx --json", "check the path", ("u.xlsx", "good.xlsx")),
    (GOOD, "analyze empty --json", "give the path of a table", ("empty", "t.csv")),
    (GOOD, "analyze t.ods --json", "save it as .xlsx", ("t.ods", "good.xlsx")),
    (GOOD, "analyze t.xlsx --json", "save it again as .xlsx", ("t.xlsx", "good.xlsx")),
    (GOOD, "analyze lines.json --json", "name it .jsonl", ("lines.json", "lines.jsonl")),
    (GOOD, "analyze number.json --json", "write a list", ("number.json", "list.json")),
    ((SAMPLES / "psychopy_trials.csv").read_bytes(), ANALYZE, PRINTED, None),
    ((SAMPLES / "psychopy_trials.csv").read_bytes(), EVALUATE, PRINTED, None),
    (GOOD.replace("duration_s", "Duration"), STAFF, PRINTED, None),
    (HEADER, EVALUATE, "add a row for each attempt", GOOD),
    (GAP, EVALUATE, "add the missing rows", GOOD),
    (GAP, EVALUATE, "(--incomplete drop-events)", None),
    (GAP, EVALUATE, "(--incomplete drop-operators)", None),
]


@pytest.fixture
def assist(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("empty").mkdir()
    files = {"t.xlsx": GOOD, "t.ods": "", "number.json": "3", "list.json": f"[{','.join(OBJECTS)}]"}
    for name, text in (
        files | dict.fromkeys(["lines.json", "lines.jsonl"], "\n".join(OBJECTS))
    ).items():
        Path(name).write_text(text)
    book = openpyxl.Workbook()
    for line in GOOD.splitlines():
        book.active.append(line.split(","))
    book.save("good.xlsx")

    def assist(command, content=None):
        if content is not None:
            Path("t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        status, printed = main(shlex.split(command)), capsys.readouterr()
        return status, (printed.err if status else printed.out).strip()

    return assist


@pytest.mark.parametrize(("content", "command", "cure", "mended"), CASES, ids=range(len(CASES)))
def test_a_cure_works_when_it_is_followed(assist, content, command, cure, mended):
    status, message = assist(command, content)
    offered = re.search(cure, message)
    assert status == 2 and offered, message
    if isinstance(mended, str):
        status, message = assist(command, mended)
    else:
        status, message = assist(command.replace(*mended) if mended else f"{command} {offered[1]}")
    assert status == 0, message


def test_what_evaluate_cannot_judge_is_sent_to_a_command_that_can(assist):
    shutil.copy(SAMPLES / "intervention_clean.csv", "my log.csv")
    scripted_run(run := Path("run"), 40)
    assert assist(re.search("`assist (.*)`", assist(f"evaluate {run}")[1])[1])[0] == 0
    shutil.copy("table.csv", run / "recoveries.csv")
    for source, verb in (("'my log.csv'", "staff"), (run, "replay")):
        command = re.search(f"`assist ({verb} .*)`", assist(f"evaluate {source}")[1])[1]
        assert assist(command + (" --hours 1 --workers 1" if verb == "staff" else ""))[0] == 0


def test_an_option_that_would_keep_nothing_is_not_offered(assist):
    rows = [row for n, row in enumerate([ROW, *ROWS]) if n % 4 != n // 12]
    assert assist(EVALUATE, "\n".join([HEADER, *rows]))[1].endswith("; add the missing rows")


def test_the_options_in_notices_work(assist):
    notices = json.loads(assist(ANALYZE, GOOD.replace("task_type", "condition"))[1])["notices"]
    column = re.search(PRINTED, notices[0])[1]
    unused = re.search(r"attempt: ([^,]+),.* add (--indicators) NAME", "\n".join(notices))
    found = json.loads(assist(f"{ANALYZE} {column} {unused[2]} {unused[1]}")[1])
    assert "task_type" in found["formula"] and found["indicators"] == ["trials_thisn"]


def test_no_refusal_lacks_a_case(assist, monkeypatch):
    """Apart from the limits of size, and a NUL, which only Python 3.10 refuses."""
    raised = set()

    def note(error, message):
        raised.add((sys._getframe(1).f_code.co_filename, sys._getframe(1).f_lineno))
        Exception.__init__(error, message)

    monkeypatch.setattr(InputError, "__init__", note)
    for content, command, _, _ in CASES:
        assist(command, content)
    assist(EVALUATE, (SAMPLES / "intervention_clean.csv").read_bytes())
    Path("empty/journal.sqlite").touch()
    assist("evaluate empty")
    untried = [
        ast.unparse(node)
        for module in (column_names, columns, delimited, sheets, table, grid)
        for node in ast.walk(ast.parse(Path(module.__file__).read_text()))
        if isinstance(node, ast.Raise) and node.exc and (module.__file__, node.lineno) not in raised
    ]
    assert [
        each for each in untried if not re.search("MAX_(BYTES|ROWS|CELLS)|its quotes", each)
    ] == []
