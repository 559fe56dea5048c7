"""The report, in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

NAME = "<img src=x onerror=alert(1)>&"
FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
--disable-component-update --disable-sync --virtual-time-budget=3000 --dump-dom"

# Uses the page as a reader would, and leaves what it saw in the title.
READER = """<script>
const shown = () => [...document.querySelectorAll(".animation img")].filter(frame => frame.checkVisibility());
const clock = () => document.querySelector("output").value;
onload = () => {
  const seen = { atFirst: clock(), drawn: [...document.images].every(image => image.naturalWidth > 100) };
  const slider = document.querySelector("input");
  slider.value = 10;
  slider.dispatchEvent(new Event("input"));
  seen.slid = [clock(), shown().map(frame => frame.dataset.time)];
  document.querySelector("button").click();
  setTimeout(() => {
    seen.played = Number(clock());
    seen.plots = document.querySelectorAll("figure > svg").length;
    seen.text = document.body.innerText;
    document.title = JSON.stringify(seen);
  }, 500);
};
</script>"""


def test_the_report_plays_offline_and_shows_the_summary(finwake):
    Path("small.toml").write_text(Path("small.toml").read_text().replace("cylinder", NAME))
    body = finwake.json("run", "small.toml")["bodies"][NAME]
    page = Path("runs/small/report.html").read_text()
    assert all(target.startswith("data:") for target in re.findall(r'(?:src|href)="([^"]*)"', page))
    Path("alone.html").write_text(page + READER)

    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))))
    as_root = ["--no-sandbox"] * (os.geteuid() == 0)
    words = [browser, *FLAGS.split(), *as_root, "--user-data-dir=profile", Path("alone.html").resolve().as_uri()]
    shown = subprocess.run(words, capture_output=True, text=True, check=True, timeout=300).stdout
    seen = json.loads(html.unescape(re.search("<title>(.*)</title>", shown)[1]))

    assert (seen["atFirst"], seen["drawn"], seen["slid"]) == ("50", True, ["10", ["10"]])
    assert 10 < seen["played"] < 50
    assert NAME in seen["text"] and f"Strouhal number\t{body['strouhal']:.4g}" in seen["text"]
    plots = [ElementTree.parse(path) for path in Path("runs/small").glob("*.svg")]
    assert len(plots) == seen["plots"] >= 6
