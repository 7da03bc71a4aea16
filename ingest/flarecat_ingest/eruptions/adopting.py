"""One row for each CME or burst, from its reports."""

import numpy as np
import pandas as pd

from flarecat_ingest.merge.adopting import source_lists, without_echoes


def adopt(reports: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """By `group`, each column from the latest correction that has it, else the first report.

    A selective list fills no blank that the other lists leave.
    """
    group = reports["group"].to_numpy()
    count = group.max(initial=-1) + 1
    selected = np.bincount(group, ~reports["selected"].to_numpy(bool), count) == 0
    order = np.argsort(-(reports["import_id"] * reports["overrides"]).to_numpy(), stable=True)
    usable = order[(reports["selected"].to_numpy(bool) == selected[group])[order]]
    adopted = reports[["group", "source", *columns]].iloc[usable].groupby("group").first()
    sources = source_lists(without_echoes(reports, "group"), "group", count)
    return adopted.reset_index(drop=True).assign(selected=selected, sources=sources)
