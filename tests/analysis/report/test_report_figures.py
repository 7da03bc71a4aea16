import io
import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from sklearn.metrics import average_precision_score, roc_auc_score

import flarecat
from flarecat_analysis.report import figures
from flarecat_analysis.report.charts import curves
from flarecat_analysis.report.charts.style import plain


def frame(query, db):
    return flarecat.sql(query, db=db)


def test_every_figure_of_the_page_is_a_function_and_says_it_is_simulated(studied, page):
    assert len(page.figures()) == len(figures.OF_STUDY) + len(figures.OF_CATALOGUE)
    for name in page.figures():
        figure = getattr(flarecat.figures, name)(db=studied)
        assert isinstance(figure, Figure)
        assert "Simulated data" in [text.get_text() for text in figure.texts]


def test_a_figure_loads_no_pyplot(studied):
    script = (
        f"import flarecat, sys; flarecat.figures.roc(db={str(studied)!r}).savefig('roc.png'); "
        "sys.exit('matplotlib.pyplot' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_users_matplotlib_settings_neither_change_nor_matter(studied):
    with matplotlib.rc_context({"axes.facecolor": "black"}):
        before = dict(matplotlib.rcParams.copy())
        axes = figures.leaderboard(db=studied).axes[0]
        assert dict(matplotlib.rcParams.copy()) == before
    assert axes.get_facecolor() == (1, 1, 1, 1)


def test_the_leaderboard_draws_the_stored_scores_and_intervals(studied):
    board = flarecat.results(1, db=studied).leaderboard
    axes = figures.leaderboard(1, db=studied).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == list(board["method"])
    for metric, line, bars in zip(("tss", "hss"), axes.lines, axes.collections, strict=False):
        assert list(line.get_xdata()) == list(board[metric])
        ends = np.array(bars.get_segments())[:, :, 0]
        assert ends == pytest.approx(board[[f"{metric}_low", f"{metric}_high"]].to_numpy())


def test_the_curves_enclose_the_leaderboards_areas(studied):
    for row in flarecat.results(1, db=studied).leaderboard.itertuples():
        options = {"db": studied, "methods": [row.method]}
        _, curve, mark, _ = figures.roc(1, **options).axes[0].lines
        assert np.trapezoid(curve.get_ydata(), curve.get_xdata()) == pytest.approx(row.roc_auc)
        assert mark.get_ydata() - mark.get_xdata() == pytest.approx([row.tss])
        _, curve, _, _ = figures.precision_recall(1, **options).axes[0].lines
        area = np.trapezoid(curve.get_ydata(), curve.get_xdata())
        assert area == pytest.approx(row.average_precision)


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans()), max_size=40))
def test_curves_agree_with_scikit_learn_under_ties(calls):
    probability, label = np.array([*calls, (2, True), (3, False)]).T
    tally = pd.crosstab(probability, label)[::-1].set_axis(["negatives", "positives"], axis=1)
    x, y = curves.roc_points(tally)
    assert np.trapezoid(y, x) == pytest.approx(roc_auc_score(label, probability))
    x, y = curves.precision_recall_points(tally)
    assert np.trapezoid(y, x) == pytest.approx(average_precision_score(label, probability))


def test_reliability_draws_the_views_bins(studied):
    bins = frame(
        "select mean_probability, observed_frequency from reliability where study_id = 1 "
        "and method = 'pruned-balanced' and calls >= 5 order by bin_start",
        studied,
    )
    line = figures.reliability(1, db=studied, methods=["pruned-balanced"]).axes[0].lines[1]
    assert len(bins) > 3
    assert line.get_xydata() == pytest.approx(bins.to_numpy())


def test_the_histogram_and_the_overview_count_every_flare(studied):
    ((rows, positives),) = frame("select row_count, positives from studies limit 1", studied).values
    negative, _, positive = figures.peak_flux(1, db=studied).axes[0].patches
    counted = [patch.get_data().values.sum() for patch in (negative, positive)]
    assert counted == [rows - positives, positives]
    ((flares, parents),) = frame(
        "select count(*), sum(caused_spe::int) from flares", studied
    ).values
    above, below = figures.solar_cycles(db=studied).axes
    assert above.patches[0].get_data().values.sum() == flares
    assert below.patches[0].get_data().values.sum() == parents


def test_west_is_on_the_right_of_the_disc(studied):
    located = frame("select distinct latitude_deg, longitude_deg from spe_flares", studied).dropna()
    x = figures.disc(db=studied).axes[0].lines[-1].get_xdata()
    assert (x > 0).sum() == (located["longitude_deg"] > 0).sum() != (x < 0).sum()


def test_each_sampler_shows_what_it_removed_or_added(study_of):
    study_of("samplers", a=1.5, b=1)
    drawn = {
        axes.get_title(): [len(line.get_xdata()) for line in axes.lines]
        for axes in figures.samplers().axes
    }
    assert len(drawn) == 6
    assert drawn["random-under\n40 : 40"] == [40, 0, 40]
    assert drawn["smote\n360 : 360"] == [360, 320, 40]


def test_a_sampler_that_cannot_work_says_so(study_of):
    study_of("smote,climatology", label=np.arange(400) < 4, a=1, b=1)
    assert "smote\ncannot sample these rows" in [a.get_title() for a in figures.samplers().axes]


def test_a_figure_with_nothing_to_show_says_why(study_of):
    study_of("logistic", constant=np.full(400, 1e18))
    for figure, why in (
        (figures.peak_flux, "constant is the same in every row"),
        (figures.tree_depth, "none of the methods is a forest"),
        (figures.samplers, "none of the methods uses a sampler"),
        (figures.importances, "add --importance"),
        (figures.lead_times, "lead time"),
        (figures.disc, "no flare in the catalogue has a position"),
        (figures.coverage, "holds no flares"),
    ):
        with pytest.raises(flarecat.FlarecatError, match=why):
            figure()
    with pytest.raises(flarecat.FlarecatError, match="which are logistic"):
        figures.roc(methods=["smote"])


@pytest.mark.filterwarnings("ignore:Glyph")
@given(st.text("$\\^_{}<&\0\n a", max_size=30))
def test_any_name_can_be_drawn(name):
    figure = Figure((1, 1), dpi=20)
    figure.text(0, 0, plain(name))
    figure.savefig(svg := io.StringIO(), format="svg")
    assert "\0" not in svg.getvalue()
