"""What a researcher would write to load a mirror: read_fwf and to_sql, no merging or labels."""

import sqlite3
import sys
from pathlib import Path

import pandas as pd

NGDC = [(5, 11), (13, 17), (18, 22), (23, 27), (28, 34), (59, 63), (67, 71), (72, 80), (80, 85)]
SWPC = [(0, 4), (11, 15), (18, 22), (28, 32), (34, 37), (43, 46), (48, 56), (58, 74), (76, 80)]

if __name__ == "__main__":
    mirror, output = map(Path, sys.argv[1:])
    with sqlite3.connect(output) as connection:
        yearly = sorted(mirror.rglob("goes-xrs-report_*.txt"))
        frames = [pd.read_fwf(path, colspecs=NGDC, header=None, dtype=str) for path in yearly]
        pd.concat(frames).to_sql("ngdc", connection)
        daily = sorted(mirror.rglob("*events.txt"))
        frames = [pd.read_fwf(path, colspecs=SWPC, header=None, dtype=str) for path in daily]
        events = pd.concat(frames, keys=[path.name[:8] for path in daily])
        events[events[5].isin(["XRA", "FLA"])].to_sql("swpc", connection)
        pd.read_csv(next(mirror.rglob("SRAG_SEP_List.csv"))).to_sql("srag", connection)
