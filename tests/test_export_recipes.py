"""The recipes of docs/exports.md, run as printed on a folder with a refused image in it."""

import itertools
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from image_files import GREY
from PIL import Image

from irisfast.cli import main

TESTS = Path(__file__).parent
PAGE = (TESTS.parent / "docs/exports.md").read_text(encoding="utf-8")
EXPORT, OSIRIS, USIT, MANUSEG = re.findall(r"^```sh\n(.*?)^```", PAGE, re.M | re.S)
EYES = ("a", "c.1", "d")

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the recipes are for a POSIX shell")


@pytest.fixture(autouse=True)
def exported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("images").mkdir()
    for stem, suffix in zip(EYES, ("png", "bmp", "jpg"), strict=True):
        Image.fromarray(GREY).save(f"images/{stem}.{suffix}")
    Image.fromarray(0 * GREY).save("images/b.png")
    CliRunner().invoke(main, [*shlex.split(EXPORT)[1:], "--workers", "1"], catch_exceptions=False)


def scored_pairs(recipe, scores):
    stand_in = shlex.join([sys.executable, "-S", str(TESTS / "stand_in_tools.py")])
    tools = "".join(f'{tool}() {{ {stand_in} {tool} "$@"; }}\n' for tool in ("osiris", "lg", "hd", "manuseg"))
    subprocess.run(["sh", "-ec", tools + recipe], check=True)
    return sorted(tuple(line.split()) for line in Path(scores).read_text().splitlines())


def test_osiris_matches_each_pair_of_segmented_images_once():
    assert scored_pairs(OSIRIS, "osiris/scores.txt") == list(itertools.combinations(EYES, 2))


@pytest.mark.parametrize(
    "recipe", [USIT, MANUSEG + re.sub(r"^usit=.*", "usit=textures", USIT)], ids=["textures", "points"]
)
def test_usit_matches_the_codes_of_segmented_images_and_nothing_else(recipe):
    assert scored_pairs(recipe, "scores.txt") == list(itertools.product(EYES, repeat=2))
