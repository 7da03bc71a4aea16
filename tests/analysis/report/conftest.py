import base64
import shutil
from xml.etree import ElementTree

import lxml.html
import numpy as np
import pandas as pd
import pytest

import flarecat
from tests.conftest import simulate

METHODS = "baseline,pruned-balanced,edge-pruned-balanced,smote+logistic,flux-threshold,climatology"
ONE_IN_TEN = np.arange(400) % 10 == 0


class Page:
    """A report, parsed."""

    def __init__(self, path):
        self.path = path
        self.root = lxml.html.fromstring(path.read_text(encoding="utf-8"))

    def text(self, id):
        return " ".join(self.root.get_element_by_id(id).text_content().split())

    def table(self, name):
        rows = self.root.xpath(f"//*[@id='table-{name}']//tr")
        return [[" ".join(cell.text_content().split()) for cell in row] for row in rows]

    def figures(self):
        """The words drawn in each figure, by its name. Parsing proves the SVG well formed."""
        words = {}
        for figure in self.root.iter("figure"):
            svg = base64.b64decode(figure.find("img").get("src").partition(",")[2])
            texts = ElementTree.fromstring(svg).iterfind(".//{*}text")
            words[figure.get("id").removeprefix("figure-")] = [each.text or "" for each in texts]
        return words


@pytest.fixture(scope="session")
def page_of():
    return lambda *args, **options: Page(flarecat.report(*args, **options))


@pytest.fixture(scope="session")
def studied(built, tmp_path_factory):
    """A simulated catalogue, not to be changed. Study 1 splits by years and study 2 at random."""
    db = tmp_path_factory.mktemp("studied") / "catalogue.duckdb"
    shutil.copy(built("duckdb", simulate), db)
    flarecat.study(db=db, methods=METHODS, features="list", split="years", jobs=1)
    flarecat.study(db=db, methods=METHODS, features="list", repeats=3, jobs=1)
    return db


@pytest.fixture
def studied_copy(studied, tmp_path):
    return shutil.copy(studied, tmp_path / "copy.duckdb")


@pytest.fixture(scope="session")
def page(studied, page_of):
    return page_of(1, studied.with_name("report.html"), db=studied)


@pytest.fixture
def study_of(tmp_path):
    """Study 400 rows, one in ten positive. Each keyword is a column: values, or a class's shift."""

    def study(methods, label=ONE_IN_TEN, options=None, **columns):
        random = np.random.default_rng(0)
        for name, shift in columns.items():
            if np.isscalar(shift):
                columns[name] = np.exp(random.normal(shift * label))
        pd.DataFrame({**columns, "label": label}).to_parquet(tmp_path / "rows.parquet")
        query = "select * from 'rows.parquet'"
        return flarecat.study(
            query=query, label="label", methods=methods, repeats=2, jobs=1, **options or {}
        )

    return study
