"""Forecasts in the JSON format of the CCMC SEP Scoreboard."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from flarecat_catalog.targets import SPE_PFU

WINDOW = pd.Timedelta(hours=72)
UNREGISTERED = "spase://CCMC/SimulationModel/flarecat/unregistered"

_PROMPT = pd.Timedelta(hours=1)
_THRESHOLD = {"threshold": SPE_PFU, "threshold_units": "pfu"}


def scoreboard(
    forecasts: pd.DataFrame, *, sensitive: bool = False, spase_id: str | None = None
) -> list[dict[str, Any]]:
    """One submission for each row that `forecast` returned.

    All-clear is the opposite of `warning`, or with `sensitive` of `sensitive_warning`.
    """
    rows = forecasts.astype(object).where(forecasts.notna(), None).to_dict("records")
    prefix = "sensitive_" if sensitive else ""
    return [
        {"sep_forecast_submission": _submission(row, prefix, spase_id or UNREGISTERED)}
        for row in rows
    ]


def write_submissions(
    forecasts: pd.DataFrame, submissions: list[dict[str, Any]], folder: Path
) -> None:
    """Write a file for each, named by model, window and issue time as the CCMC does, then id."""
    for forecast_id, submission in zip(forecasts["forecast_id"], submissions, strict=True):
        body = submission["sep_forecast_submission"]
        window = body["forecasts"][0]["prediction_window"]["start_time"]
        name = f"{body['model']['short_name']}.{window}.{body['issue_time']}.{forecast_id}.json"
        (folder / name.replace(":", "")).write_text(json.dumps(submission, indent=2) + "\n")


def _submission(row: dict[str, Any], prefix: str, spase_id: str) -> dict[str, Any]:
    last_data = row["end_time"] or row["peak_time"] or row["start_time"]
    flare = {
        "last_data_time": _time(last_data),
        **{name: _time(row[name]) for name in ("start_time", "peak_time", "end_time") if row[name]},
        "location": _location(row["latitude_deg"], row["longitude_deg"]),
        "intensity": row["peak_flux_wm2"],
        "integrated_intensity": row["fluence_jm2"],
        "noaa_region": row["active_region"],
    }
    forecast = {
        "energy_channel": {"min": 10, "max": -1, "units": "MeV"},
        "species": "proton",
        "location": "earth",
        "prediction_window": {
            "start_time": _time(last_data),
            "end_time": _time(last_data + WINDOW),
        },
        "probabilities": [
            {
                "probability_value": row["probability"],
                "uncertainty": row["uncertainty"],
                **_THRESHOLD,
            }
        ],
        "all_clear": {
            "all_clear_boolean": not row[f"{prefix}warning"],
            **_THRESHOLD,
            "probability_threshold": row[f"{prefix}threshold"],
        },
    }
    prompt = abs(row["issued_at"] - last_data) <= _PROMPT and not row["trained_on"]
    name = "flarecat-SIMULATED" if row["simulated"] else "flarecat"
    return {
        "model": {"short_name": f"{name}-{row['model_id']}", "spase_id": spase_id},
        **({"options": "trained on this flare"} if row["trained_on"] else {}),
        "issue_time": _time(row["issued_at"]),
        "mode": "forecast" if prompt else "historical",
        "triggers": [{"flare": {key: value for key, value in flare.items() if value is not None}}],
        "forecasts": [forecast],
    }


def _time(time: pd.Timestamp) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%SZ}"


def _location(latitude: float | None, longitude: float | None) -> str | None:
    if latitude is None or longitude is None:
        return None
    north, west = "S" if latitude < 0 else "N", "E" if longitude < 0 else "W"
    return f"{north}{abs(latitude):02.0f}{west}{abs(longitude):02.0f}"
