"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from irisfast.cli import main
from irisfast.synthetic import Scene, write_dataset

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
# Its example needs open-iris, which has an environment of its own in scripts/release.
ELSEWHERE = {"open-iris.md"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands():
    """Those that need no trained model of the reader's, no cluster and no folder outside this one."""
    for page in PAGES:
        for line in "".join(blocks(page, "sh")).splitlines():
            found = re.search(r"(?:^|&& \.venv/bin/)irisfast ((?:segment|evaluate|info|compare)[^>#]*)", line)
            if found and not re.search(r"--model|--scheduler| /|\$", found[1]):
                yield found[1].strip()


@pytest.fixture(scope="module")
def labelled_set(tmp_path_factory):
    folder = tmp_path_factory.mktemp("set")
    scenes = [Scene(width=320, height=240, iris_radius=70, seed=seed) for seed in range(4)]
    write_dataset(folder, train=scenes[:2], val=scenes[2:])
    return folder


@pytest.fixture
def readers_folder(tmp_path, monkeypatch, labelled_set):
    monkeypatch.chdir(tmp_path)
    for name in "archive", "images", "examples/eyes":
        shutil.copytree(ROOT / "examples/eyes", name)
    for name in "my-camera", "sets/one":
        shutil.copytree(labelled_set, name)
    with Image.open(ROOT / "examples/eyes/frontal.png") as eye:
        for name in "eye.png", "left.bmp", "right.bmp":
            eye.save(name)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") and p.name not in ELSEWHERE], ids=lambda page: page.name
)
def test_python_examples_run(page, readers_folder):
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page, "exec"), names)


@pytest.mark.parametrize("command", list(commands()))
def test_commands_run(command, readers_folder):
    result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
