"""A site's STOP ALL, which is one stop for each robot."""

from assist_common.records import Stop
from support.selector_bench import Bench


def test_stops_that_come_together_hold_at_once_and_are_written_together(tmp_path, monkeypatch):
    names = [f"r{number}" for number in range(50)]
    bench, writes = Bench(tmp_path, rovers=names), []
    journal, stops = bench.selector.journal, bench.selector.stops
    append = journal.append
    monkeypatch.setattr(journal, "append", lambda *e, **how: writes.append(append(*e, **how)))
    for name in names:
        stops.hear_stop(Stop(owner="sam", rover=name, origin="site", number=1), later=True)
    assert (len(bench.selector.state.stops.held), len(writes)) == (50, 0)
    stops.write()
    assert len(writes) == 1
    bench.restart()
    assert len(bench.selector.state.stops.held) == 50
