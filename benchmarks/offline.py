"""The slowest offline commands, each beside an earlier commit in the same run.

offline.py evaluate|staff|physio [--against COMMIT] [--seed N]; `physio` also times NeuroKit2, if
that is installed. Run it on a quiet machine.
"""

import argparse
import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "test")]

from assist_data.table import write_table  # noqa: E402
from assist_selector.policies import compiled  # noqa: E402
from assist_study.cohorts import synthesize  # noqa: E402
from support.made_up_signals import beat_times, wave  # noqa: E402

FLEET = "--robots 100 --operators 4 --autonomy-s 1800 --policy adaptive --hours"
OPTIONS = {  # For a short run, which fills the caches, and for the run that counts.
    "evaluate": ("--teams 1 --team-size 3 --policy random", ""),
    "staff": (f"{FLEET} 1", f"{FLEET} 720"),
    "physio": ("", ""),
}
# The command reports its own peak: a child's count would start from this process's.
PEAK = "print(*(line for line in open('/proc/self/status') if 'VmHWM' in line), end='')"
ASSIST = f"from assist_bringup.cli import main; assert not main(); {PEAK}"
# Its least work for a heart rate and its variability: no quality index, no artefacts, no plot.
NEUROKIT = f"""
import sys, neurokit2 as nk, pandas
ecg = nk.ecg_clean(pandas.read_csv(sys.argv[1])["ecg_mv"].to_numpy(), 250)
nk.hrv_time(nk.ecg_peaks(ecg, 250)[1], 250)
{PEAK}
"""


def write_ecg(path, thousands_s):
    times_s, values = wave("ecg", beat_times(1000), 1000, 250)
    block = "".join(map("@{:07.3f},{:.3f}\n".format, times_s, values))
    with path.open("w") as file:
        file.write("time_s,ecg_mv\n")
        file.writelines(block.replace("@", str(1_700_000 + n)) for n in range(thousands_s))
    return path


def timed(program, arguments, tree):
    """Seconds on the clock and of CPU, and the main process's peak in MB."""
    start_s, used_s = time.perf_counter(), sum(os.times()[2:4])
    output = subprocess.check_output([sys.executable, "-c", program, *arguments], cwd=tree)
    used_s = sum(os.times()[2:4]) - used_s
    return time.perf_counter() - start_s, used_s, int(output.split()[-2]) / 1000


def checked_out(commit, folder):
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    folder.mkdir()
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def compare(args, folder):
    if args.command == "physio":
        inputs = write_ecg(folder / "short.csv", 1), write_ecg(folder / "day.csv", 87)
    else:
        inputs = (folder / "table.csv",) * 2
        write_table(inputs[0], synthesize("paper", seed=args.seed).rows())
        compiled.load()  # As set-up does.
    trees = {"this checkout": ROOT}
    if args.against:
        trees[args.against] = checked_out(args.against, folder / "earlier")
    costs = {}
    for name, tree in trees.items():
        for path, options in zip(inputs, OPTIONS[args.command], strict=True):
            out = Path(tempfile.mkdtemp(dir=folder), "out")
            costs[name] = timed(ASSIST, [args.command, path, *options.split(), "--out", out], tree)
    if args.command == "physio" and importlib.util.find_spec("neurokit2"):
        for path in inputs:
            costs["NeuroKit2"] = timed(NEUROKIT, [path], folder)
    own = costs["this checkout"]
    for name, (clock_s, cpu_s, peak_mb) in costs.items():
        line = f"{name}: {clock_s:.1f} s, {cpu_s:.1f} s of CPU, {peak_mb:.0f} MB"
        shares = f"; this checkout takes {own[0] / clock_s:.2f} and {own[1] / cpu_s:.2f} of those"
        print(line + shares * (costs[name] is not own))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=OPTIONS)
    parser.add_argument("--against", metavar="COMMIT")
    parser.add_argument("--seed", type=int, default=0, help="of the simulated table")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # A user's libraries are compiled once.
    with tempfile.TemporaryDirectory() as scratch:
        compare(parser.parse_args(), Path(scratch))
