"""Every Python block of the manual runs, page by page, with tiny models under the real names."""

import re
import shutil
from pathlib import Path

import datasets
import pytest

import harness

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("tasks/*/*.md"))]
MODELS = {"mbert": "bert", "openai-community/gpt2": "gpt2"}
# What a page takes for granted, as fixtures.
NEEDS = {"knowledge-base.md": ["solver_inputs"]}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_python_blocks_run(page, in_scratch, tiny_folder, monkeypatch, request):
    for need in NEEDS.get(page.name, ()):
        request.getfixturevalue(need)
    for name, architecture in MODELS.items():
        shutil.copytree(tiny_folder(architecture), name)
    harness.evaluate("mbert", methods="probe,mas", limit=4, output="runs/large")
    Path("my.csv").write_text("sentence,option1,option2,answer\nAl saw Bo as _ left.,Al,Bo,1\n")
    one_row = datasets.DatasetDict(train=datasets.Dataset.from_dict({"sentence": ["_"]}))
    monkeypatch.setattr(datasets, "load_dataset", lambda *_: one_row)
    monkeypatch.setattr("harness.tasks.registry._ADDED", {})
    monkeypatch.setattr("harness.methods.registry._registered", {})

    text, names = page.read_text(), {}
    for block in BLOCK.finditer(text):
        # Blank lines in front make a traceback name the page's own line.
        code = "\n" * text.count("\n", 0, block.start(1)) + block[1]
        exec(compile(code, page, "exec"), names)
    assert names.keys() - {"__builtins__"}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
