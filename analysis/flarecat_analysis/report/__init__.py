"""A stored study as one HTML file, and each of its figures."""

from flarecat_analysis.report import figures
from flarecat_analysis.report.page import report

__all__ = ["figures", "report"]
