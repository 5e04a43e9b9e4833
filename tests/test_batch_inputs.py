"""Which files a run takes, and what it calls their results."""

import os
import sys
from pathlib import Path

import pytest
from batches import calls, in_scratch_folder, posix_only, put, results, rows, run  # noqa: F401
from PIL import Image
from spot_method import BUG, CLOSED

from irisfast import __version__


def masks():
    return {row["image"]: row["mask"] for row in rows()}


def test_the_masks_mirror_the_input_tree():
    put("in/a.PNG", 10)
    put("in/left eye, 目/b.Bmp", 20)
    put("in/closed.png", CLOSED)
    assert "3 images, 2 ok, 1 no_iris, 0 error" in run("in")
    assert results() == {"in/a.PNG": 10, "in/closed.png": "no_iris", "in/left eye, 目/b.Bmp": 20}
    assert [*masks().values()] == ["masks/in/a.png", "", "masks/in/left eye, 目/b.png"]
    assert Path("out/results.csv").read_text("utf-8").replace(os.sep, "/").splitlines()[:3] == [
        "image,status,reason,pupil_x,pupil_y,pupil_rx,pupil_ry,pupil_angle,"
        "iris_x,iris_y,iris_rx,iris_ry,iris_angle,confidence,mask,reason_code,eye,eyes,version,model",
        "in/a.PNG,ok,,10.000,20.000,5.000,5.000,0.0000,10.000,20.000,15.000,15.000,0.0000,0.0400,"
        f"masks/in/a.png,,,1,{__version__},",
        f"in/closed.png,no_iris,eye closed,,,,,,,,,,,,,closed,,0,{__version__},",
    ]


def test_no_eye_picture_is_written_unless_asked_for():
    put("in/a.png", 10)
    run("in")
    written = {path.as_posix() for path in Path("out").rglob("*") if path.is_file()}
    assert written == {"out/results.csv", "out/irisfast.json", "out/ledger.sqlite", "out/masks/in/a.png"}
    run("in", "--overlays")
    with Image.open("out/overlays/in/a.jpg") as overlay:
        assert (overlay.mode, overlay.size) == ("RGB", (256, 48))


def test_equal_names_never_collide():
    names = [
        "x/in/a.bmp",
        "x/in/a.png",
        "x/in/a.png.bmp",
        "x/in/A.tif",
        "y/in/a.png",
        "z/in/a.png",
        "w/in/a.png",
    ]
    for level, name in enumerate(names, 1):
        put(name, level)
    run("x/in", "y/in")
    run("z/in")
    run("w/in")
    put("v/in/a.png", 8)
    run("v/in")
    assert results() == {name: level for level, name in enumerate([*names, "v/in/a.png"], 1)}
    assert len({mask.lower() for mask in masks().values()}) == 8


def test_an_image_given_twice_has_one_row():
    put("in/a.png", 10)
    run("in/a.png", "in", "./in/../in/a.png", str(Path("in").resolve()))
    assert (results(), calls()) == ({"in/a.png": 10}, [10])


@pytest.mark.parametrize("arguments", [["-"], []])
def test_a_list_on_standard_input_keeps_its_order(arguments):
    put("in/b b.png", 10)
    put("in/a.png", 20)
    run(*arguments, stdin="\ufeffin/b b.png\r\n\r\nin/Thumbs.db\nin/gone.png\nin/a.png".encode(), status=1)
    assert [*results().items()] == [("in/b b.png", 10), ("in/gone.png", "error"), ("in/a.png", 20)]


def test_listed_paths_may_be_quoted_or_padded():
    for level, name in enumerate(["a b", "it's", "c", "d", "e"], 1):
        put(f"in/{name}.png", level)
    run(stdin="""\"in/a b.png"\r\n'in/it'\\''s.png'\n  in/c.png \nin/d.png\rin/e.png""")
    assert [*results()] == ["in/a b.png", "in/it's.png", "in/c.png", "in/d.png", "in/e.png"]


def test_runs_from_two_directories_never_share_a_cell(monkeypatch, tmp_path):
    put("ann/left.png", 1)
    put("bob/left.png", 2)
    for person in "ann", "bob", "ann", "bob":
        with monkeypatch.context() as patch:
            patch.chdir(person)
            run("left.png", "--out", "../out")
    assert results() == {"left.png": 1, (tmp_path.resolve() / "bob/left.png").as_posix(): 2}


@posix_only
def test_folders_that_link_to_each_other_are_searched_once():
    for number in range(1, 7):
        put(f"in/{number}/eye.png", number)
        for other in range(1, 7):
            Path(f"in/{number}/to{other}").symlink_to(f"../{other}")
    run("in")
    assert results() == {f"in/{number}/eye.png": number for number in range(1, 7)}
    run("in/1/to2/to3/eye.png")
    assert (len(rows()), calls()) == (6, [1, 2, 3, 4, 5, 6])


def test_listed_files_of_another_results_folder_are_not_eyes():
    put("in/a.png", 10)
    run("in", "--out", "other", "--overlays")
    assert "not images: 3" in run(stdin="other/overlays/in/a.jpg\nother/masks\nother/results.csv\nin/a.png")
    assert results() == {"in/a.png": 10}


def test_a_folder_may_be_named_like_the_files_of_an_image():
    names = ["in/a.bmp", "in/a.eye2.bmp", "in/a.jpg/b.bmp", "in/a.png/b.bmp", "in/a_mask.bmp/b.bmp"]
    for level, name in enumerate(names, 1):
        put(name, level)
    for _ in range(2):
        run("in", "--overlays", "--export", "osiris")
    assert (results(), calls()) == ({name: level for level, name in enumerate(names, 1)}, [1, 2, 3, 4, 5])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such paths")
def test_a_tree_deeper_than_pythons_stack():
    folders = ["in" + "/d" * depth for depth in range(1101)]
    for folder in folders:
        Path(folder).mkdir()
    put(deep := f"{folders[-1]}/a.png", 10)
    try:
        run("in")
        assert results() == {deep: 10}
    finally:  # pytest's own cleaning recurses
        Path(deep).unlink()
        for folder in reversed(folders):
            Path(folder).rmdir()


@pytest.mark.parametrize("out", ["in/results", "in"])
def test_stray_files_and_results_inside_the_input_do_no_harm(out):
    put("in/a.png", 10)
    put("in/.Trash/b.png", 20)
    for name in ("Thumbs.db", "._a.png", "notes.txt"):
        Path("in", name).write_text("not an image")
    assert "not images: 4" in run("in", "--out", out, "--overlays")
    run("in", "--out", out)
    run("--out", out, stdin="\n".join(map(str, Path("in").glob("**/a.*g"))))
    assert [row["image"] for row in rows(f"{out}/results.csv")] == ["in/a.png"]
    run("in")
    assert results() == {"in/a.png": 10}


def test_each_bad_file_is_a_row_that_names_the_cause():
    put("in/good.png", 10)
    put("in/bug.png", BUG)
    put("in/cut.bmp", 10)
    os.truncate("in/cut.bmp", 3000)
    Path("in/empty.jpg").touch()
    Path("in/text.jpg").write_text("<html>")
    assert f"error: 'in{os.sep}empty.jpg': the file is empty" in run("in", status=1)
    reasons = {Path(row["image"]).stem: row["reason"] for row in rows() if row["status"] == "error"}
    causes = {"bug": "ZeroDivisionError", "cut": "truncated", "empty": "empty", "text": "not an image"}
    assert reasons.keys() == causes.keys()
    assert all(cause in reasons[name] for name, cause in causes.items())
    assert results()["in/good.png"] == 10


@posix_only
def test_links_and_pipes():
    put("elsewhere/a.png", 10)
    Path("in").mkdir()
    Path("in/linked").symlink_to("../elsewhere")
    Path("in/loop").symlink_to(".")
    Path("in/broken.png").symlink_to("nowhere")
    Path("in/self.png").symlink_to("self.png")
    os.mkfifo("in/pipe.png")
    run("in", status=1)
    errors = dict.fromkeys(["in/broken.png", "in/pipe.png", "in/self.png"], "error")
    assert results() == {"in/linked/a.png": 10} | errors


def test_a_folder_that_cannot_be_listed_is_an_error_until_it_can(monkeypatch):
    put("in/locked/a.png", 10)
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        assert "cannot list the folder: Permission denied" in run("in", status=1)
    run("in")
    assert results() == {"in/locked/a.png": 10}


@posix_only
def test_odd_names_stay_text_and_stay_paths():
    names = [
        "=1+1.png",
        "+a.png",
        "-a.png",
        "@a.png",
        "\t=a.png",
        'a;=1;"b.png',
        "a\r\nb.png",
        "n" * 251 + ".png",
    ]
    for level, name in enumerate(names, 1):
        put(name, level)
    run("--", *names)
    cells = [row["image"] for row in rows()]
    assert cells == [f"./{name}" for name in names[:5]] + names[5:]
    assert [*results().values()] == list(range(1, len(names) + 1))
    assert '\n"a;=1;""b.png",ok,' in Path("out/results.csv").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_leaves_the_table_valid():
    put(os.fsdecode(b"in/caf\xe9.png"), 10)
    run("in", "--report")
    assert results() == {"in/caf\\xe9.png": 10}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent"], "absent: no such file or folder"),
        (["empty"], "holds no images"),
        (["a.png", "--out", "a.png/out"], "cannot write to a.png/out"),
        (["a.png", "--out", "a.png"], "cannot write to a.png"),
        (["a.png", "--out", "truth"], "truth has a masks that is not irisfast's"),
        (["a.png", "--export", "osiris,pdf"], "unknown export format 'pdf'"),
        (["a.png", "--limits", "iris_radius"], "neither a set"),
        (["a.png", "--model", "a.png"], "not an irisfast model"),
    ],
)
def test_a_wrong_call_is_one_line(arguments, message):
    put("a.png", 10)
    put("truth/masks/a.png", 10)
    Path("empty").mkdir()
    [line] = run(*arguments, status=2).splitlines()
    assert message in line
