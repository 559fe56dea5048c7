"""The examples in the manual. A block with a title is a file; `sh` and `python` blocks are run, in order."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parent.parent / "docs"
# Those of cluster.md run beside Ray, in on_ray.py. Those of validation.md and performance.md take minutes.
PAGES = ["tutorial", "cases", "outputs", "tasks", "learning", "papers", "python"]


@pytest.mark.parametrize("page", [f"{page}.md" for page in PAGES])
def test_the_examples_work(finwake, page):
    run_examples(page)


def run_examples(page):
    blocks = re.findall(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', (DOCS / page).read_text(), re.M | re.S)
    assert any(language == "sh" for language, _, _ in blocks)
    for language, title, text in blocks:
        if title:
            Path(title).write_text(text)
        elif language in ("sh", "python"):
            subprocess.run(
                [{"sh": "bash", "python": sys.executable}[language], "-c", "set -e\n" * (language == "sh") + text],
                check=True,
            )
