"""Makes docs/images/report.png from a run of five-four. Needs chromium and chromedriver."""

import argparse
import base64
import io
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests" / "report"))
from browser import start_chromium  # noqa: E402

WIDTH, MARGIN = 1000, 24
# Each column of the picture stacks these stretches of the page, from the top of one element to the foot of another.
COLUMNS = [
    [("nav", "#figure-front"), ("#table-best-scores", "#table-best-scores")],
    [("#figure-trade-offs", "#figure-trade-offs"), ("#predictions h2", "#panels svg")],
]


def stretch(page, first: str, last: str) -> Image.Image:
    start, end = (page.find_element("css selector", selector).rect for selector in (first, last))
    top = max(start["y"] - MARGIN, 0)
    clip = {"x": 0, "y": top, "width": WIDTH, "height": end["y"] + end["height"] - top, "scale": 1}
    shot = page.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": True})
    return Image.open(io.BytesIO(base64.b64decode(shot["data"])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="?", type=Path, help="a folder of five-four's results; default: a new run")
    given = parser.parse_args().results
    if (page := start_chromium()) is None:
        sys.exit("Install chromium and chromedriver.")
    with page, tempfile.TemporaryDirectory() as scratch:
        folder = given or Path(scratch)
        subprocess.run([Path(sys.executable).with_name("cogfront"), "run", "five-four", "--out", folder], check=True)
        page.get((folder.resolve() / "report.html").as_uri())
        columns = [[stretch(page, *ends) for ends in column] for column in COLUMNS]

    height = max(sum(part.height for part in column) for column in columns)
    picture = Image.new("RGB", (WIDTH * len(columns), height + MARGIN), "white")
    for index, column in enumerate(columns):
        top = 0
        for part in column:
            picture.paste(part, (WIDTH * index, top))
            top += part.height
    path = ROOT / "docs" / "images" / "report.png"
    path.parent.mkdir(exist_ok=True)
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(path, optimize=True)
    print(f"Wrote {path}")


if __name__ == "__main__":
    main()
