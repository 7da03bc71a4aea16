import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flarecat_catalog import targets
from flarecat_catalog.records.event import Event
from flarecat_catalog.records.flare import Flare
from flarecat_ingest.kinds.events.adopting import adopt_events
from flarecat_ingest.kinds.events.matching import group_events
from flarecat_ingest.kinds.events.meeting import targets_met
from flarecat_ingest.kinds.events.watching import event_watches
from flarecat_ingest.labels.labelling import label_flares
from flarecat_ingest.labels.stated import negative_targets
from tests.ingest.rules.made import DAY, at, event, files, flare, held, publisher, users, values

FLARE_DAYS = range(0, 40, 5)


def named(day, pfu=50):
    """An event two hours after the flare of that day, whose id is the day and one."""
    return event(day * DAY + 120, day * DAY + 600, pfu, flare_time=at(day * DAY))


def events_of(*listed):
    reports, lists = held(Event, *listed)
    parent = (reports["flare_time"] - at(0)).dt.days + 1
    reports = reports.assign(flare_id=parent.astype("Int64"), no_flare_reason=None)
    reports = reports.assign(onset_unseen=False, seen_until=pd.NaT)
    return adopt_events(group_events(reports), lists), lists


def labelled(*listed, spans=(), stating=None, target="spe"):
    """A letter for each flare: T or F if settled, t or f if not, and a dot if unknown."""
    verdict, rows = stating or (users("table", 9), [])
    events, lists = events_of(*listed, (verdict, []))
    reports, _ = held(Flare, *((each, []) for each, _ in listed), (verdict, rows))
    flare_id = (reports["start_time"] - at(0)).dt.days + 1
    reports = reports.assign(flare_id=flare_id, group=flare_id, overrides=verdict.overrides)
    starts = pd.Series([at(day * DAY) for day in FLARE_DAYS])
    flares = pd.DataFrame(
        {"flare_id": np.array(FLARE_DAYS) + 1, "start_time": starts, "end_time": starts}
    )
    spans = files(lists, *((n, first * DAY, last * DAY) for n, first, last in spans))
    watches = event_watches(events.reports, spans, lists)
    negatives = negative_targets(reports)
    columns, tables = label_flares(flares, reports, negatives, events, watches, lists)
    isolated = tables["isolated_labels"].query("target == @target")["flare_id"]
    letters = ["." if v is None else "FT"[int(v)] for v in values(columns[f"caused_{target}"])]
    letters = np.where(flares["flare_id"].isin(isolated), np.char.lower(letters), letters)
    if target == "spe":
        assert list(columns["settled"]) == [letter in "TF" for letter in letters]
    return "".join(letters)


STATED = {"complete": True, "kind": "event", "since": "2022-01-06", "until": "2022-01-27"}


@pytest.mark.parametrize(
    ("verdict", "events", "spans", "labels"),
    [
        (publisher("srag"), [named(5), named(25)], (), ".tFFFT.."),
        (users(), [named(5), named(25)], (), ".t...t.."),
        (users(complete=True), [named(5), named(25)], (), ".tFFFT.."),
        # One event spans no time, so its parent is labelled where no other flare could be.
        (users(complete=True), [named(15)], (), "...t...."),
        # A user may not have looked for the parent of the event of day 16. A publisher did.
        (users(complete=True), [named(5), event(16 * DAY), named(25)], (), ".tF.FT.."),
        (publisher("srag"), [named(5), event(16 * DAY), named(25)], (), ".tFFFT.."),
        # The event of the flare of day 25 could have begun after day 27.
        (users(**STATED), [], [(0, 5, 27)], ".FFFF..."),
        (users(**STATED), [named(15)], [(0, 5, 28)], ".FFTFF.."),
    ],
)
def test_a_flare_is_negative_and_settled_only_where_a_complete_list_watched(
    verdict, events, spans, labels
):
    assert labelled((verdict, events), spans=spans) == labels


def test_a_statement_that_another_continues_holds_to_its_end():
    lists = (users("a", 1, **STATED), []), (users("b", 2, **STATED), [])
    assert labelled(*lists, spans=[(0, 5, 26), (1, 26, 34)]) == ".FFFFFF."


def test_a_statement_covers_only_its_target_and_the_larger_ones():
    empty = {"spans": [(0, 0, 40)]}
    assert labelled((users(**STATED), []), **empty, target="s3") == "FFFFFFFF"
    assert labelled((users(**STATED), []), **empty, target="100mev") == "........"
    assert labelled((users(**STATED, target="s2"), []), **empty) == "........"


def test_absence_from_one_list_never_outweighs_anothers_event():
    srag = publisher("srag"), [named(0), named(35)]
    assert labelled(srag, (users(), [named(15)])) == "tFFTFFFT"


@pytest.mark.parametrize(
    ("stated", "target", "labels"),
    [
        ([True, False, False], "spe", "TFF....."),
        ([True, None, None], "spe", "t......."),  # It marks only its parents.
        ([True, False, False], "s2", ".ff....."),  # It could not have marked an S2 storm.
    ],
)
def test_a_table_settles_only_the_targets_of_which_it_gives_both_classes(stated, target, labels):
    rows = [flare(5 * n * DAY, stated_spe=label) for n, label in enumerate(stated)]
    assert labelled(stating=(users(complete=True), rows), target=target) == labels


@settings(max_examples=20)
@given(st.lists(st.tuples(st.booleans(), st.sets(st.sampled_from(FLARE_DAYS))), max_size=2))
def test_whether_a_flare_is_settled_does_not_depend_on_its_own_label(lists):
    def settled(named_too):
        listed = [
            (users(str(n), n, complete=complete), [named(day) for day in {*days, *named_too[n]}])
            for n, (complete, days) in enumerate([*lists, (False, set())], 1)
        ]
        return [letter in "TF" for letter in labelled(*listed)]

    nothing = dict.fromkeys(range(1, 4), ())
    assert settled(nothing) == settled(nothing | {len(lists) + 1: FLARE_DAYS})


@pytest.mark.parametrize(
    ("second_row", "count"),
    [
        (event(DAY, 3 * DAY, 102), 1),  # It has the peak that the publisher gives.
        (event(DAY, 2 * DAY, 15), 1),
        (event(DAY, 2 * DAY, 15, flare_time=at(DAY)), 2),  # It names another parent.
        (event(8 * DAY, 9 * DAY, 102), 2),
    ],
)
def test_a_list_that_splits_an_event_adds_none(second_row, count):
    whole = event(120, 3 * DAY, 102, flare_time=at(0), end_time=at(6 * DAY))
    events, _ = events_of((publisher("srag"), [whole]), (users(), [named(0, 24), second_row]))
    assert len(events.adopted) == count
    assert events.adopted["peak_pfu"].iloc[0] == 102


def test_a_target_of_another_energy_is_not_read_from_the_100_mev_columns(monkeypatch):
    monkeypatch.setitem(targets.TARGETS, "50mev", targets.Target("50mev", "", 50, 1))
    rows = [
        event(0, peak_100mev_pfu=20, onset_100mev_time=at(0)),
        event(DAY, stated_target="50mev"),
    ]
    reports, _ = held(Event, (users(), rows))
    assert values(targets_met(reports)[:, -1]) == [None, 1]
