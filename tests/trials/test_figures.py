"""Summaries and their exports."""

import csv
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from tasp_app import InputError, Phase, export_trials
from tasp_app.session.trials.summary import Rate
from tests.trials.made import mixed

AWKWARD = [
    "=1+1",
    " @SUM(A1)",
    "\t-2",
    "+a\r=b",
    r"\input{notes} 100% $x^2$ #1 a_b & ~c ^^5cinput",
    "[2cm]*",
    '</text><b id="x">&amp;\x00',
]


@pytest.mark.parametrize("trials", [1, 2, 7, 100])
def test_the_interval_is_wilsons(trials):
    for cases in range(trials + 1):
        expected = binomtest(cases, trials).proportion_ci(0.95, "wilson")
        assert Rate(cases, trials).interval == pytest.approx(tuple(expected))


def test_aided_unaided_and_false_successes_are_kept_apart():
    batch = mixed()
    assert (batch.success, batch.unaided, batch.aided, batch.false_success) == ((3, 5), (2, 5), (1, 5), (1, 5))
    assert (batch.interventions, batch.replans) == (4, 1)
    assert batch.failures == {("wipe", Phase.POLICY): 2, ("wipe", Phase.HEAD): 1}
    assert batch.seconds == {"planning": 1, "moving": 2, "waiting": 4}


def exported(folder, suffix, *batches):
    export_trials(batches, file := folder / f"out.{suffix}")
    return file.read_text(encoding="utf-8")


def test_the_csv_has_a_row_for_each_trial_of_each_batch(tmp_path):
    rows = list(csv.DictReader(exported(tmp_path, "csv", mixed(), mixed("other")).splitlines()))
    assert [row["project"] for row in rows] == ["wipe"] * 5 + ["other"] * 5
    assert [row["succeeded"] + row["false_success"] for row in rows[:5]] == ["10", "10", "10", "01", "00"]
    assert rows[4]["failures"] == "wipe/policy, wipe/head"


def stays_text(folder, name):
    batch = mixed(name, name, name)
    rows = list(csv.reader(exported(folder, "csv", batch).splitlines()))
    assert len(rows) == 6 and len({len(row) for row in rows}) == 1
    assert not any(re.match(r"\s*[=+@-]", cell) for row in rows for cell in row)

    _, begin, *lines, end = exported(folder, "tex", batch).splitlines()
    assert (begin, end) == (r"\begin{tabular}{lr}", r"\end{tabular}")
    for line in (line for line in lines if line != r"\hline"):
        bare = re.sub(r"\\[&%$#_{}]|\\text[a-z]+\{\}|\{[\[*-]\}", "", line.removesuffix(r" \\"))
        assert bare.count("&") == 1 and not set(bare) & set("\\%$#_{}~^[*")

    picture = ElementTree.fromstring(exported(folder, "svg", batch))
    assert {part.tag.rpartition("}")[2] for part in picture} == {"rect", "text", "polyline"}
    return [part.text for part in picture]


@pytest.mark.parametrize("name", AWKWARD)
def test_names_stay_text(tmp_path, name):
    assert re.sub(r"[\t\r\x00]", " ", name) in stays_text(tmp_path, name)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(name=st.text(st.characters() | st.sampled_from('\\{}=%&\n,"')))
def test_any_name_stays_text(tmp_path_factory, name):
    stays_text(tmp_path_factory.getbasetemp(), name)


def test_the_plots_bars_are_as_long_as_the_rates(tmp_path):
    bars = [it for it in ElementTree.fromstring(exported(tmp_path, "svg", mixed())) if it.get("height") == "24"]
    assert [float(bar.get("width")) / 440 for bar in bars] == pytest.approx([0.4, 0.2, 0.2])


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.csv .* \.tex .* \.svg"):
        export_trials(mixed(), tmp_path / "out.xlsx")
