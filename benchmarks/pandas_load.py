"""What a researcher would write to load a mirror: read_fwf and to_sql, no merging or labels."""

import sqlite3
import sys
from itertools import pairwise
from pathlib import Path

import pandas as pd

NGDC = [(5, 11), (13, 17), (18, 22), (23, 27), (28, 34), (59, 63), (67, 71), (72, 80), (80, 85)]
SWPC = [(0, 4), (11, 15), (18, 22), (28, 32), (34, 37), (43, 46), (48, 56), (58, 74), (76, 80)]
CDAW = list(pairwise([0, 10, 20, 27, 34, 41, 49, 56, 63, 73, 84, 95, 101, 200]))

if __name__ == "__main__":
    mirror, output = map(Path, sys.argv[1:])
    with sqlite3.connect(output) as connection:
        yearly = sorted(mirror.rglob("goes-xrs-report_*.txt"))
        frames = [pd.read_fwf(path, colspecs=NGDC, header=None, dtype=str) for path in yearly]
        pd.concat(frames).to_sql("ngdc", connection)
        daily = sorted(mirror.rglob("*events.txt"))
        frames = [pd.read_fwf(path, colspecs=SWPC, names=range(9), dtype=str) for path in daily]
        events = pd.concat(frames, keys=[path.name[:8] for path in daily])
        events[events[5].isin(["XRA", "FLA"])].to_sql("swpc", connection)
        sweeps = events[events[5] == "RSP"]
        sweeps[sweeps[7].str.match("(II|IV)/", na=False)].to_sql("bursts", connection)
        cmes = next(mirror.rglob("univ_all.txt"))
        pd.read_fwf(cmes, colspecs=CDAW, header=None, skiprows=4).to_sql("cmes", connection)
        pd.read_csv(next(mirror.rglob("SRAG_SEP_List.csv"))).to_sql("srag", connection)
