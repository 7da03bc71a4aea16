"""When a list of proton events was watching, and for which targets."""

import numpy as np
import pandas as pd

from flarecat_catalog.targets import SPE, TARGETS, Target, implied_by, implying
from flarecat_ingest.kinds.events.meeting import columns_of, targets_met
from flarecat_ingest.lists.coverage import Watch
from flarecat_ingest.lists.held import Lists
from flarecat_ingest.lists.spans import Spans
from flarecat_ingest.lists.verdict import Verdict
from flarecat_ingest.minutes import DAY_MIN, Floats, minutes

# The Sun has not gone four years without an event since 1976, so such a list has a hole.
LONGEST_SILENCE_MIN = 5 * 365 * DAY_MIN


def event_watches(reports: pd.DataFrame, files: pd.DataFrame, lists: Lists) -> list[Watch]:
    """A complete list watches over the span that its user declared, or else between its events."""
    watches = []
    undeclared = reports[lists.ask(reports, lambda v: v.complete and not v.declares_span)]
    for verdict, rows in lists.by_source(undeclared):
        listed = undeclared.iloc[rows]
        spans, targets = between_events(listed), targets_of(verdict, targets_met(listed))
        watches += [Watch(verdict, spans, target.name) for target in targets]
    declared = files[lists.ask(files, lambda v: v.declares_span and v.holds("event"))]
    for number, own in declared.groupby("list"):
        verdict, spans = lists.verdicts[number], Spans(own["first"], own["last"])
        targets = targets_of(verdict, targets_met(lists.reports_of(number, reports)))
        watches += [Watch(verdict, spans, target.name) for target in targets]
    return watches


def between_events(reports: pd.DataFrame) -> Spans:
    onsets = np.unique(minutes(reports["start_time"]))
    unbroken = np.diff(onsets) <= LONGEST_SILENCE_MIN
    return Spans(onsets[:-1][unbroken], onsets[1:][unbroken])


def targets_of(verdict: Verdict, meets: Floats) -> list[Target]:
    """The targets of which a complete list has every event, given what its rows meet."""
    if verdict.options.target:
        return implying(TARGETS[verdict.options.target])
    if not len(meets):
        return implying(SPE)
    # A list without a single event of some energy has no column for it.
    targets = [TARGETS[name] for name in verdict.traits.targets or TARGETS]
    return [target for target in targets if (meets[:, columns_of(implied_by(target))] == 1).any()]
