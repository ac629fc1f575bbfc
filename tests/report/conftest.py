import os

import pytest
from report import studies
from report.browser import start_chromium

from cogfront.report.files import write_files
from cogfront.report.results import Results


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    """The results of finished studies, with their files written."""
    chosen = {
        "two": studies.two_criteria(),
        "awkward": studies.awkward(),
        "odd": studies.odd(),
        "together": studies.together(),
        "hopeless": studies.study("hopeless", [studies.criterion("fit", studies.P[:7])], {"broken": studies.BROKEN}),
        "wide": studies.large(criteria=60, theories=20, rows=16, budget=600),
        "long": studies.large(criteria=2, theories=1, rows=10_000, budget=40),
    }
    folders = studies.run(chosen, tmp_path_factory.mktemp("studies"))
    return {name: write_files(Results(folder)) for name, folder in folders.items()}


@pytest.fixture(scope="session")
def chromium():
    if (browser := start_chromium()) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium and chromedriver are not both on the PATH")
    yield browser
    browser.quit()


@pytest.fixture
def open_page(chromium):
    def visit(folder):
        chromium.get((folder / "report.html").as_uri())
        return chromium

    yield visit
    # A script's error or a request that the page's policy refused.
    assert chromium.get_log("browser") == []
