"""A study's stored predictions, summed up in the database.

These equal the same sums over the view `predictions`, and are faster: most predictions are a no at
their fit's usual probability, which `study_calls` leaves out, and those are counted by subtraction.
"""

from collections.abc import Sequence

import pandas as pd

from flarecat_catalog.store import Session

# Beyond this many predictions of one method, probabilities within 0.2% of each other are tallied
# as one, which no figure can show.
MOST_TALLIED_EXACTLY = 100_000

_FITS_AND_POSITIVES = """
    fits as (
        select fit_number, method, split, usual_probability, tp + fn as positives,
            tp + fn + fp + tn as tested
        from study_fits where study_id = $1 and failure is null and method in ({methods})
    ), positives as (select row_number from study_rows where study_id = $1 and label)"""

_TALLIES = """
    with {fits}, stored as (
        select fit_number, min(probability) as probability, count(*) as tested,
            count(p.row_number) as positives
        from study_calls c left join positives p on p.row_number = c.row_number
        where study_id = $1 and fit_number in (select fit_number from fits)
        group by fit_number, {level}
    )
    select method, min(probability) as probability, cast(sum(positives) as bigint) as positives,
        cast(sum(tested - positives) as bigint) as negatives
    from (
        select method, probability, s.tested, s.positives from stored s join fits using (fit_number)
        union all
        select method, usual_probability, tested, positives from fits
        union all
        select method, usual_probability, -sum(s.tested), -sum(s.positives)
        from stored s join fits using (fit_number) group by fit_number, 1, 2
    ) parts
    group by method, {level}
    having sum(tested) > 0
    order by 2 desc"""

_OUTCOMES = """
    with {fits}, stored as (
        select fit_number, row_number, probability, predicted from study_calls
        where study_id = $1 and fit_number in (select fit_number from fits)
            and (predicted or row_number in (select row_number from positives))
    ), tested as materialized (
        select split, row_number from study_test_rows
        where study_id = $1 and row_number in (
            select row_number from stored union select row_number from positives
        )
    ), outcomes as (
        select method, row_number, count(*) as tests, count(*) filter (where predicted) as warnings,
            avg(coalesce(probability, usual_probability)) filter (where predicted is not true)
                as probability_of_no,
            avg(probability) filter (where predicted) as probability_of_yes
        from tested join fits using (split) left join stored using (fit_number, row_number)
        group by 1, 2
    )
    select method, row_number, tests, warnings, label, flare_id, name, time, goes_class,
        peak_flux_wm2, case when label then probability_of_no else probability_of_yes end
            as wrong_probability
    from outcomes join study_rows using (row_number)
    where study_id = $1 and (label or warnings > 0)
    order by row_number"""


def tallies(
    session: Session, study_id: int, methods: Sequence[str], predictions_each: int
) -> dict[str, pd.DataFrame]:
    """By method, the positives and negatives at each probability, highest first."""
    level = "probability"
    if predictions_each > MOST_TALLIED_EXACTLY:
        level = "floor(500 * ln(cast(probability as double precision) + 1e-30))"
    return _by_method(session, _TALLIES.replace("{level}", level), study_id, methods)


def outcomes(session: Session, study_id: int, methods: Sequence[str]) -> dict[str, pd.DataFrame]:
    """By method, each tested positive and each row ever warned of, indexed by row number.

    `wrong_probability` is the mean over the splits in which the method was wrong about the row.
    """
    found = _by_method(session, _OUTCOMES, study_id, methods)
    return {method: frame.set_index("row_number") for method, frame in found.items()}


def _by_method(
    session: Session, query: str, study_id: int, methods: Sequence[str]
) -> dict[str, pd.DataFrame]:
    if not methods:
        return {}
    names = ", ".join(f"${place}" for place in range(2, len(methods) + 2))
    query = query.format(fits=_FITS_AND_POSITIVES.format(methods=names))
    frame = session.frame(query, study_id, *methods)
    return {method: frame[frame["method"] == method] for method in methods}
