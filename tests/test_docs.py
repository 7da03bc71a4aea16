"""The manual's examples run, its links lead somewhere, and its generated pages are current."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import flarecat
from docs.generate import PAGES
from flarecat.commands.app import app
from flarecat_catalog import store
from flarecat_ingest.simulation.publishers import write_mirror
from flarecat_ingest.simulation.sun import simulate_flares
from tests.conftest import ROOT, simulate
from tests.lists import column

MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ENVIRONMENT = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


def pages_with(*languages):
    pages = [page for page in MANUAL if blocks(page, *languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def shell(script, **environment):
    done = subprocess.run(
        ["sh", "-ec", script],
        env=os.environ | ENVIRONMENT | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, script + done.stderr
    return done


@pytest.fixture(scope="module")
def studied(built, tmp_path_factory):
    db = tmp_path_factory.mktemp("manual") / "flarecat.duckdb"
    shutil.copy(built("duckdb", simulate), db)
    flarecat.study(db=db, repeats=2)
    with store.writing(db) as session:  # The simulation has no light curves to derive from.
        session.execute(
            "insert into tebbs_measurements (flare_id, start_time, failure) "
            "select flare_id, start_time, 'no data' from adopted_flares order by flare_id limit 1"
        )
    return db


@pages_with("sh", "python", "sql")
def test_examples_run(page, studied):
    shutil.copy(studied, ".")
    names = {}
    for language, code in blocks(page, "sh", "python", "sql"):
        if language == "sh":
            shell(code)
        elif language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif page.name != "sql.md":  # test_cookbook.py checks each of its answers.
            assert flarecat.sql(code).notna().any(axis=None), f"no answer to\n{code}"


@pages_with("console")
def test_examples_that_need_a_network_name_real_options(page):
    group = typer.main.get_command(app)
    for _, code in blocks(page, "console"):
        for line in re.findall(
            r"(?:^\$ |&& )(?:\S*/)?flarecat ((?:[^&\n]|(?<=\\)\n)*)", code, re.M
        ):
            name, *words = shlex.split(line.replace("\\\n", ""), comments=True)
            assert group.commands[name].make_context(name, words).params


def test_the_nightly_job_is_silent_and_forecasts_new_flares(publisher, shared_data, tmp_path):
    sun = simulate_flares(4000)
    response = "sohoftp.nascom.nasa.gov"
    shutil.copytree(shared_data / "mirror" / response, publisher.root / response)
    write_mirror(sun[:-20], publisher.root)
    flarecat.ingest(mirror=publisher.root)
    flarecat.train()
    write_mirror(sun, publisher.root)
    [(_, script)] = blocks(ROOT / "docs/scheduling.md", "bash")
    done = shell(script.replace("/srv/flarecat", str(tmp_path)), FLARECAT_MIRROR=publisher.url)
    assert done.stdout + done.stderr == ""
    assert column(None, "select count(*) from forecasts where not trained_on")[0] >= 20


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", PAGES)
def test_generated_pages_are_current(name):
    assert (ROOT / "docs" / name).read_text() == PAGES[name](), "run `make docs`"
