"""The results of O'Keefe et al. 2022, from their one unstratified 70/30 split."""

import pandas as pd

PUBLISHED = pd.DataFrame.from_dict(
    {
        "baseline": (11.70, 57.32, 0.9969, 0.4999, -0.0001, -0.0003),
        "undersample": (4.38, 7.31, 0.9606, 0.9123, 0.8245, 0.1099),
        "oversample": (27.73, 101.72, 0.9965, 0.5904, 0.1807, 0.2337),
        "balanced": (23.71, 77.63, 0.9969, 0.5226, 0.0452, 0.0793),
        "opposite": (24.10, 78.85, 0.9965, 0.5224, 0.0448, 0.0703),
        "pruned": (0, 1, 0.9970, 0.5, 0, 0),
        "pruned-balanced": (3.59, 5.96, 0.9630, 0.9135, 0.8270, 0.1165),
        "pruned-opposite": (3.62, 6.11, 0.9614, 0.9353, 0.8707, 0.1175),
        "edge": (11.14, 48.71, 0.9962, 0.4996, -0.0008, -0.0013),
        "edge-pruned-balanced": (4.99, 9.02, 0.9876, 0.9032, 0.8063, 0.2777),
        "edge-pruned-opposite": (3.79, 5.67, 0.9653, 0.9373, 0.8746, 0.1295),
    },
    orient="index",
    columns=["mean_depth", "mean_leaves", "accuracy", "balanced_accuracy", "tss", "hss"],
)
