import re
import shutil
import time

import numpy as np
import pytest
from report.studies import HOSTILE_CRITERION, HOSTILE_THEORY, NOTE, P, line_predictions, read_csv
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from cogfront.report.drawing.shapes import Marks
from cogfront.report.files import write_files
from cogfront.report.results import Results


def find(page, selector):
    return page.find_element("css selector", selector)


def every(page, selector, expression="one.textContent"):
    return page.execute_script(
        f"return [...document.querySelectorAll(arguments[0])].map(one => {expression})", selector
    )


def choose(page, selector, text):
    Select(find(page, selector)).select_by_visible_text(text)


@pytest.mark.parametrize("name", ["two", "awkward", "odd", "together", "hopeless", "wide", "long"])
def test_it_opens_offline_with_the_verdict_and_the_note(written, open_page, name):
    results = written[name]
    page = open_page(results.folder)
    assert NOTE in find(page, "#verdict").text
    assert len(every(page, ".outcomes li")) == len(results.findings.scored)
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert page.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    for position in every(page, "#theory option", "one.value")[:3]:
        Select(find(page, "#theory")).select_by_value(position)
        assert every(page, "#panels svg", "1")
        assert "NaN" not in find(page, "#predictions").get_property("innerHTML")


def test_each_member_shows_its_own_predictions(written, open_page):
    results = written["two"]
    page = open_page(results.folder)
    choose(page, "#theory", "line")
    find(page, "#values summary").click()
    rows = [row for row in read_csv(results.folder / "front.csv") if row["theory"] == "line"]
    assert int(find(page, "#member").get_attribute("max")) + 1 == len(rows) > 3
    for key, number in ((Keys.HOME, 1), (Keys.RIGHT, 2), (Keys.END, len(rows))):
        find(page, "#member").send_keys(key)
        a, b = (float(rows[number - 1][f"param.{name}"]) for name in "ab")
        predicted = line_predictions(a, b)["p"]
        assert f"line, member {number} of {len(rows)}" in find(page, "#chosen").text
        assert [float(one.split()[1]) for one in every(page, "#member-parameters span")] == pytest.approx([a, b], 1e-4)
        assert list(map(float, every(page, "#values td:last-child")[:8])) == pytest.approx(predicted, 1e-3)
        shown = re.fullmatch(r"r² = (.+), RMSE = (.+)", every(page, "[data-fit]")[0]).groups()
        expected = np.corrcoef(predicted, P)[0, 1] ** 2, np.sqrt(np.mean(np.subtract(predicted, P) ** 2))
        assert list(map(float, shown)) == pytest.approx(expected, 5e-3)

        # The open circles are the human values, so they give the scale that the model's dots must be on.
        paths = every(page, "#panels svg:first-child path", "[one.getAttribute('d'), 'predicted' in one.dataset]")
        heights = {
            moved: [float(y) for y in re.findall(r"M[\d.]+ ([\d.]+)", path)]
            for path, moved in reversed(paths)
            if ("h.01" if moved else "a") in path
        }
        assert heights[True] == pytest.approx(np.polyval(np.polyfit(P, heights[False], 1), predicted), abs=0.3)


def test_clicking_a_mark_chooses_its_member(written, open_page):
    results = written["two"]
    page, figure = open_page(results.folder), results.figures["front"]
    marks = next(one for one in figure.shapes if isinstance(one, Marks) and one.tags.get("members", "").startswith("0"))
    svg = find(page, "#figure-front svg")
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", svg)
    x, y = marks.points[0] - (figure.width / 2, figure.height / 2)
    ActionChains(page, duration=0).move_to_element_with_offset(svg, round(x), round(y)).perform()
    pointed = find(page, "#tip").text
    assert pointed.startswith(results.findings.theories[int(marks.tags["theory"])].name)
    assert every(page, "#figure-front .dim", "1")
    ActionChains(page, duration=0).click().perform()
    assert find(page, "#chosen").text.startswith(f"{pointed}:")


def test_hostile_names_stay_text(written, open_page):
    page = open_page(written["awkward"].folder)
    Select(find(page, "#theory")).select_by_value("1")
    find(page, "#values summary").click()
    text = find(page, "body").get_property("textContent")
    for name in (HOSTILE_THEORY, HOSTILE_CRITERION, "</script><b>&\\x$", "<img src=x onerror", "<svg onload=x>"):
        assert name in find(page, "main").get_property("textContent")
    assert "no prediction of time" in text
    assert page.title == "<b>awkward</b> & co: cogfront report"
    assert every(page, "#injected, u, img, [onload], [onerror]") == []
    assert len(every(page, "script", "1")) == 3


def test_a_held_out_criterion_is_no_way_to_choose(written, open_page):
    page = open_page(written["awkward"].folder)
    choose(page, "#theory", "line")
    offered = ["the compromise", "best on choices", f"best on {HOSTILE_CRITERION}", "another member"]
    assert every(page, "#preset option") == offered
    assert not find(page, "#member-caution").is_displayed()
    find(page, "#member").send_keys(Keys.HOME if written["awkward"].findings.theories[0].compromise else Keys.END)
    assert "chosen without looking" in find(page, "#member-caution").text


def test_a_sample_of_members_says_so_and_can_be_added_to(written, open_page, tmp_path):
    shutil.copy(written["wide"].folder / "record.sqlite", tmp_path)
    page = open_page(written["wide"].folder)
    assert "holds a sample of" in find(page, ".sample").text
    assert len(every(page, "#panels svg", "1")) == 60
    held = page.execute_script("return JSON.parse(document.getElementById('members').textContent).theories[0].members")
    results = Results(tmp_path)
    left_out = min(set(range(len(results.findings.theories[0].front))) - set(held)) + 1
    write_files(results, [results.member("line 1", left_out)])
    assert find(open_page(tmp_path), "#chosen").text.startswith(f"line 1, member {left_out} of")


def test_figures_and_tables_download(written, open_page, tmp_path):
    results = written["awkward"]
    page = open_page(results.folder)
    page.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    names = ["best-scores.csv", "best-scores.tex", "front.svg"]
    for name in names:
        page.execute_script("arguments[0].click()", find(page, f'[data-save="{name}"]'))
    deadline = time.monotonic() + 30
    while sorted(path.name for path in tmp_path.iterdir()) != names and time.monotonic() < deadline:
        time.sleep(0.05)
    assert (tmp_path / "best-scores.csv").read_text() == results.tables["best-scores"].csv()
    assert (tmp_path / "best-scores.tex").read_text() == results.tables["best-scores"].latex()
    assert (tmp_path / "front.svg").read_text().count("<path") == results.figures["front"].svg().count("<path")
