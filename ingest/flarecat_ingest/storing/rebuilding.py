"""From the current records to flares, events, eruptions, coverage and labels.

All that a change can alter is derived anew from the records, in a fixed order, so that apart from
ids the result cannot depend on what was ingested when.
"""

from collections.abc import Callable

import pandas as pd

from flarecat_catalog.session import Session
from flarecat_ingest.kinds.bursts.merging import burst_answers, ids_with_type_ii, merge_bursts
from flarecat_ingest.kinds.bursts.watching import burst_watches
from flarecat_ingest.kinds.cmes.merging import cme_answers, merge_cmes
from flarecat_ingest.kinds.cmes.watching import cme_watches
from flarecat_ingest.kinds.eruptions.merging import candidate_flares
from flarecat_ingest.kinds.events.adopting import Events
from flarecat_ingest.kinds.events.merging import merge_events
from flarecat_ingest.kinds.events.watching import event_watches
from flarecat_ingest.kinds.flares.merging import (
    Flares,
    judge_flare_lists,
    merge_flares,
    store_flares,
)
from flarecat_ingest.kinds.flares.watching import FLARE_STARTS, flare_watches
from flarecat_ingest.labels.early import label_by_flux
from flarecat_ingest.labels.labelling import label_flares
from flarecat_ingest.labels.stated import negative_targets, spe_parents, stated_labels
from flarecat_ingest.lists.coverage import Watch, file_spans, store_coverage, store_flux_coverage
from flarecat_ingest.lists.flux import FluxShown
from flarecat_ingest.lists.held import Lists
from flarecat_ingest.lists.spans import Spans
from flarecat_ingest.merge.context import EVERYTHING, Change, Merge
from flarecat_ingest.series.protons.detecting import read_flux
from flarecat_ingest.storing.reach import FarFacts, with_lists_matched_whole
from flarecat_ingest.storing.rule_versions import (
    has_current_rules,
    has_older_rules,
    refuse_newer_rules,
)
from flarecat_ingest.storing.superseding import supersede_reimported


def rebuild(
    session: Session,
    change: Change | None = None,
    before_rewriting: Callable[[Spans], None] | None = None,
) -> None:
    """Without a `change`, derive everything.

    If a merge leaves something undone, a second one includes that, and a third takes everything.
    """
    refuse_newer_rules(session)
    if has_older_rules(session):  # They also decided which imports replace which.
        supersede_reimported(session)
    if change is None or not has_current_rules(session):
        change = EVERYTHING
    is_first_try = True
    while True:
        lists = Lists.read(session)
        merge = Merge(session, with_lists_matched_whole(session, change, lists), lists)
        if before_rewriting:
            before_rewriting(merge.change.rewritten)
        earlier = None if merge.change.is_whole else FarFacts.read(merge)
        _derive(merge)
        undone = earlier and earlier.left_undone(merge, lists.rejudged(session))
        if not undone:
            break
        change = merge.change | undone if is_first_try else EVERYTHING
        is_first_try = False
    lists.store(session)


def _derive(merge: Merge) -> None:
    """The steps are functions, so that their frames are freed before the flares are stored."""
    flux = read_flux(merge.session)
    store_flares(merge, _labelled_flares(merge, flux))
    store_flux_coverage(merge.session, flux)
    label_by_flux(merge.session, flux, merge.change.rewritten)


def _labelled_flares(merge: Merge, flux: FluxShown) -> pd.DataFrame:
    """The rows of `adopted_flares`. Everything else is stored on the way."""
    flares = merge_flares(merge)
    events = merge_events(merge, flares, flux.events)
    stated = stated_labels(merge)
    judge_flare_lists(merge, spe_parents(stated, events.onsets))
    flares.add_what_verdicts_decide()
    watches = _store_eruptions_and_coverage(merge, flares, events)
    negatives = negative_targets(stated)
    labels = label_flares(
        flares.adopted, flares.reports, negatives, events, watches["event"], merge.lists
    )
    for table, rows in labels.tables.items():
        flares.replace_rows_of(table, rows)
    return flares.adopted.join(labels.columns)


def _store_eruptions_and_coverage(
    merge: Merge, flares: Flares, events: Events
) -> dict[str, list[Watch]]:
    candidates = candidate_flares(flares)
    bursts = merge_bursts(merge, candidates)
    cmes = merge_cmes(merge, candidates, ids_with_type_ii(bursts))
    watches = _watches(merge, events)
    store_coverage(merge.session, watches)
    of_cmes = cme_answers(flares.adopted, cmes, watches["cme"])
    of_bursts = burst_answers(flares.adopted, bursts, watches["burst"])
    answers = of_cmes.join(of_bursts).dropna(how="all")
    flares.replace_rows_of("adopted_eruptions", answers.assign(flare_id=flares.adopted["flare_id"]))
    return watches


def _watches(merge: Merge, events: Events) -> dict[str, list[Watch]]:
    lists, files = merge.lists, file_spans(merge.session, merge.lists)
    renewed = lists.sql(merge.renews_coverage)
    flares = merge.records("flare_records", FLARE_STARTS, renewed)
    cmes = merge.records("cme_records", ["start_time", "published_at"], renewed)
    bursts = merge.records("burst_records", ["burst_type"], lists.sql(lambda v: v.is_import))
    flare_files = files[lists.ask(files, merge.renews_coverage)]
    return {
        "flare": flare_watches(flares, flare_files, lists) + merge.kept_watches("flare"),
        "event": event_watches(events.reports, files, lists),
        "cme": cme_watches(cmes, files, lists, merge.kept_watches("cme")),
        "burst": burst_watches(bursts, files, lists),
    }
