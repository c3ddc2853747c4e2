"""What a run leaves behind once its processes have ended."""

from pathlib import Path

from assist_common.errors import AssistError
from assist_data.bag.disk_budget import left_out
from assist_data.bag.metadata import METADATA, close_bag
from assist_data.table import RUN_TABLE, write_table
from assist_selector import journal
from assist_selector.prior import recovery_rows
from assist_selector.salvage import bags_in
from assist_server.runs.log import RunLog, read_run
from assist_server.runs.report.page import run_report

REPORT = "report.html"


def write_run_outputs(folder: Path) -> list[str]:
    """Close the bag and write the table and the report. Returns notes on what was lost."""
    bag = folder / "bag"
    notes = left_out(bag)
    if bag.is_dir() and not (bag / METADATA).exists():
        try:
            close_bag(bag)
        except OSError as error:
            raise AssistError(f"{bag}: {error.strerror}; make room on the disk") from None
        notes.append("The recorder did not close the bag, so its last moments are lost.")
    path = folder / journal.FILE_NAME
    log = read_run(folder) if path.exists() or bags_in(folder) else RunLog(path)
    log.notes += notes
    if not (folder / RUN_TABLE).exists():
        write_table(folder / RUN_TABLE, recovery_rows([log.offers()]))
    run_report(log, folder).write(folder / REPORT, replace=True)  # One from mid-run is out of date.
    return log.notes
