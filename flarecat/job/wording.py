"""The title and the text of each notice: what, how likely, why and when."""

from datetime import datetime

from flarecat.printing import percent, visible
from flarecat_analysis.models.scoreboard import Row
from flarecat_catalog import positions
from flarecat_catalog.targets import SPE_PFU, TARGETS


def of_warning(warning: Row, events: list[Row]) -> tuple[str, str]:
    """`events` are those detected lately."""
    target, stage = TARGETS[warning["target"]], warning["stage"]
    others = [
        f"{percent(probability)} for {other.description}"
        for other in TARGETS.values()
        if other != target and (probability := warning.get(f"probability_{other.name}"))
    ]
    begun = [each["onset_time"] for each in events if each["onset_time"] >= warning["start_time"]]
    threshold = warning["threshold" if warning["warning"] else "sensitive_threshold"]
    limit = f"; the model warns above {percent(threshold)}" if threshold else ""
    unknown = (warning["missing_inputs"] or "").split(",")
    tmax = warning["tmax_mk"] and f"{warning['tmax_mk']:.1f} MK, {warning['tmax_kind']}"
    if tmax and "temperature" in unknown:
        unknown.remove("temperature")
        tmax += ". It was not used, since it could not be judged against earlier flares"
    title = (
        f"{'Proton' if warning['warning'] else 'Sensitive proton'} warning: "
        f"{percent(warning['probability'])} for {_threshold(warning)} "
        f"after {_flare(warning)} ({stage} stage)"
    )
    lines = {
        "What": f"{_flare(warning)}{_place(warning)} may cause {target.description}",
        "How likely": percent(warning["probability"]) + limit,
        "Also": "; ".join(others),
        "Why": warning["moved_by"] and f"the odds were moved by {warning['moved_by']}",
        "Tmax": tmax,
        "Not known": ", ".join(unknown),
        "When": f"an event has already begun, at {_time(begun[0])}"
        if begun
        else f"an onset is expected by {_time(warning['window_end'])}, if at all",
        "Issued": f"{_time(warning['issued_at'])} by flarecat's model {warning['model_id']}, "
        f"at the {stage} stage of flare {warning['flare_id']}",
    }
    return _notice(title, lines, warning["simulated"])


def of_onset(event: Row, warnings: list[Row]) -> tuple[str, str]:
    """`warnings` are those that are open. None is named as the cause, which only a list can say."""
    standing = [
        f"{percent(each['probability'])} after {_flare(each)}"
        for each in warnings
        if each["start_time"] <= event["onset_time"]
    ]
    began = "at" if event["onset_seen"] else "in a gap of the flux, before"
    rule = f"{SPE_PFU} pfu" if TARGETS[event["target"]].is_storm else "the threshold"
    title = f"Proton event of {_time(event['onset_time'])}: {_threshold(event)} reached"
    lines = {
        "What": f"the flux shows {TARGETS[event['target']].description}",
        "How likely": "it is measured, not forecast, but real-time values may be revised",
        "Why": f"three five-minute samples in a row reached {rule}; "
        f"the highest so far is {event['peak_pfu']:,.1f} pfu",
        "When": f"the event began {began} {_time(event['onset_time'])}",
        "Ended": event["end_time"] and _time(event["end_time"]),
        "Open warnings": "; ".join(standing),
    }
    return _notice(title, lines, event["simulated"])


def of_silence(since: datetime) -> tuple[str, str]:
    lines: dict[str, str | list | None] = {
        "What": f"no sound sample of the proton flux has arrived since {_time(since)}",
        "Meanwhile": "flares are still forecast, but the onset of an event would go untold",
        "Next": "this is told once; `flarecat status` shows whether it lasts",
    }
    return _notice(f"Proton flux silent since {_time(since)}", lines, simulated=False)


def _notice(title: str, lines: dict[str, str | list | None], simulated: bool) -> tuple[str, str]:
    body = "\n".join(visible(f"{label}: {text}.") for label, text in lines.items() if text)
    return f"SIMULATED. {title}" if simulated else title, body


def _flare(row: Row) -> str:
    return f"the {row['goes_class']} flare of {_time(row['peak_time'] or row['start_time'])}"


def _place(row: Row) -> str:
    position = row["latitude_deg"], row["longitude_deg"]
    at = "" if None in position else f" at {positions.as_text(*position)}"
    return f"{at} in region {row['active_region']}" if row["active_region"] else at


def _threshold(row: Row) -> str:
    target = TARGETS[row["target"]]
    if not target.energy_mev:
        return target.description
    return f"{target.threshold_pfu:,} pfu above {target.energy_mev} MeV"


def _time(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"
