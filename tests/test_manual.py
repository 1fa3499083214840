"""The manual says what the code does: its links lead somewhere, and its examples run."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
from PIL import Image

import facade_jax
from facade_jax.cli.main import build_parser
from facade_jax.cli.train import _parse_overrides
from facade_jax.data.synthesis import CLASSES, render_facade
from facade_jax.files import write_json

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = sorted(
    x for folder in ("", "docs/**/", "benchmarks/**/") for x in ROOT.glob(f"{folder}*.md")
)
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
STAND_INS = {
    r"python -m facade_jax\.train": "facade-jax train",
    r"train (\.\.\.|--config CONFIG)": "train --config quickstart",
    r"\$\w+": "1",
}


def text_of(page):
    return page.read_text(encoding="utf-8")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda x: str(x.relative_to(ROOT)))


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", FENCED.sub("", text_of(page)))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def shell_lines(page):
    blocks = (code for language, code in FENCED.findall(text_of(page)) if language == "sh")
    return [line for code in blocks for line in code.replace("\\\n", " ").splitlines()]


def test_the_reference_is_up_to_date():
    subprocess.run([sys.executable, ROOT / "scripts/reference", "--check"], check=True)


@each(PAGES)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", FENCED.sub("", text_of(page))):
        file, _, anchor = unquote(link).partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_code_names_only_pages_that_exist():
    patterns = "facade_jax/**/*.py", "configs/*.py", "benchmarks/**/*.py", "scripts/*"
    files = (file for pattern in patterns for file in ROOT.glob(pattern) if file.is_file())
    named = ((x, re.findall(r"\b(?:docs|benchmarks)/[\w/]+\.md", text_of(x))) for x in files)
    assert not [
        (x.name, page) for x, pages in named for page in pages if not (ROOT / page).exists()
    ]


@each(PAGES)
def test_commands_parse(page):
    for line in shell_lines(page):
        for module in re.findall(r"python -m (benchmarks[\w.]*)", line):
            path = ROOT / module.replace(".", "/")
            assert path.with_suffix(".py").exists() or (path / "__main__.py").exists(), line
        for pattern, value in STAND_INS.items():
            line = re.sub(pattern, value, line)
        if command := re.search(r"\bfacade-jax ([^'\"]*)", line):
            args, rest = build_parser().parse_known_args(shlex.split(command[1], comments=True))
            if args.command == "train":
                facade_jax.load_config(args.config, _parse_overrides(rest))
            else:
                assert not rest, line


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """`photo.jpg`, which is that of `predict --example`, `photos/` and `labelled/`."""
    monkeypatch.chdir(tmp_path)
    Image.fromarray(render_facade(1039, (704, 768)).photo).save("photo.jpg", quality=95)
    for folder in ("photos", "labelled/images", "labelled/masks"):
        Path(folder).mkdir(parents=True)
    write_json(Path("labelled/classes.json"), CLASSES)
    for seed in range(3):
        photo, labels, _ = render_facade(seed, (256, 256))
        Image.fromarray(photo).save(f"photos/{seed}.jpg")
        Image.fromarray(photo).save(f"labelled/images/{seed}.jpg")
        Image.fromarray(labels).save(f"labelled/masks/{seed}.png")


@pytest.fixture(scope="module")
def shipped_weights():
    try:
        facade_jax.load()
    except facade_jax.FacadeError as error:
        pytest.skip(str(error))


def without_figures(text):
    """Their last digits depend on the processor."""
    return re.sub(r"\d[\d.]*", "0", text).split()


@pytest.mark.slow(on="3.15")
@pytest.mark.usefixtures("shipped_weights", "readers_folder")
@each([page for page in MANUAL if "```python" in text_of(page)])
def test_python_examples_run_and_print_what_is_shown(page, capsys):
    text, namespace = text_of(page), {}
    for block in FENCED.finditer(text):
        if block[1] == "python":
            lines_before = "\n" * text.count("\n", 0, block.start(2))  # For the traceback.
            exec(compile(lines_before + block[2], page, "exec"), namespace)
            printed, shown = capsys.readouterr().out, FENCED.match(text, block.end() + 2)
            if shown and shown[1] == "text":
                assert without_figures(printed) == without_figures(shown[2])
