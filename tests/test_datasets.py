import numpy as np
import pytest
from PIL import Image

from irisfast import DataError, Ellipse
from irisfast.datasets import Circle, read_samples

INDEX = (
    "image,split,subject,mask,mask_kind,pupil_x,pupil_y,pupil_rx,pupil_ry,pupil_angle,"
    "upper_lid_x,upper_lid_y,upper_lid_r\n"
    "images/a.png,train,007,masks/a.png,visible,10.5,11.25,4,5,0.125,10,40,35.5\n"
    "images/b.png,val,008,,,,,,,,,,\n"
)
REGION = np.tri(20, 24, dtype=bool)


def make_set(folder, index=INDEX):
    for name in ("images/a.png", "images/b.png", "masks/a.png"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(REGION).save(folder / name)
    if index is not None:
        (folder / "index.csv").write_bytes(index if isinstance(index, bytes) else index.encode())
    return folder


def test_reads_what_is_given_and_none_for_the_rest(tmp_path):
    a, b = read_samples(make_set(tmp_path / "lab"))
    assert (a.set_name, a.split, a.subject, a.mask_kind) == ("lab", "train", "007", "visible")
    assert a.pupil == Ellipse(10.5, 11.25, 4, 5, 0.125)
    assert a.upper_lid == Circle(10, 40, 35.5)
    assert (a.read_mask() == REGION).all()
    assert b.image == tmp_path / "lab/images/b.png"
    assert {a.iris, a.lower_lid, a.eye, b.mask, b.mask_kind, b.pupil} == {None}


def test_a_folder_of_sets_keeps_the_split_and_sets_without_splits(tmp_path):
    make_set(tmp_path / "lab")
    make_set(tmp_path / "plain", index=None)
    found = [(s.set_name, s.image.stem) for s in read_samples(tmp_path, tmp_path / "lab", split="val")]
    assert found == [("lab", "b"), ("plain", "a"), ("plain", "b")]
    with pytest.raises(DataError, match="only in train, val"):
        read_samples(tmp_path / "lab", split="test")


def test_sets_of_one_name_stay_apart(tmp_path):
    samples = read_samples(make_set(tmp_path / "x/lab"), make_set(tmp_path / "y/lab"))
    assert len({sample.set_name for sample in samples}) == 2


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + INDEX.replace("\n", "\r\n"),
        INDEX.replace(",", "\t"),
        INDEX.replace(",", " , "),
        INDEX.replace(",", ";").replace(".", ",").replace(",png", ".png"),
        "Eyes of the lab,,\n\n" + INDEX.replace("\n", ",,\n") + ",,,\n",
        INDEX.replace("/", "\\").replace("pupil_x", "Pupil X").replace("train", "Train"),
    ],
)
def test_an_index_from_a_spreadsheet_reads_the_same(tmp_path, saved):
    clean = read_samples(make_set(tmp_path))
    assert read_samples(make_set(tmp_path, saved)) == clean


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (INDEX.encode("utf-16"), "not UTF-8"),
        ("", "no header"),
        (INDEX.replace("10.5", '"1,234"'), "line 2: pupil_x is '1,234'"),
        (INDEX.replace("10.5", "10,5"), "14 cells under 13 columns"),
        (INDEX.replace("10.5", ""), "line 2: no pupil_x"),
        (INDEX.replace("0.125", "45"), "degrees"),
        (INDEX.replace(",4,5,", ",0,5,"), "above zero"),
        (INDEX.replace("visible", "iris"), "mask_kind is 'iris'"),
        (INDEX.replace("b.png", "c.png"), "line 3: the image 'images/c.png' is not a file"),
        (INDEX.replace("b.png", "a.png"), "listed twice"),
        (INDEX.replace("val", ""), "split is empty"),
        (INDEX.replace("val", "val."), "not one of train, val, test"),
        (INDEX.replace("subject", "split"), "split more than once"),
    ],
)
def test_a_faulty_index_names_the_cause(tmp_path, saved, cause):
    with pytest.raises(DataError, match=cause):
        read_samples(make_set(tmp_path, saved))


def test_a_face_has_a_row_for_each_iris(tmp_path):
    header = "image,iris_x,iris_y,iris_rx,iris_ry,iris_angle\n"
    left, right, bare = "images/a.png,5,9,3,3,0\n", "images/a.png,15,9,3,3,0\n", "images/a.png,,,,,\n"
    assert [sample.iris.x for sample in read_samples(make_set(tmp_path, header + left + right))] == [5, 15]
    for rows in (left + right + left, left + bare, bare + left):
        with pytest.raises(DataError, match="listed twice"):
            read_samples(make_set(tmp_path, header + rows))


def test_plain_folders_pair_masks_by_name(tmp_path):
    make_set(tmp_path, index=None)
    Image.fromarray(REGION.astype(np.uint8)).save(tmp_path / "masks/b_mask.BMP")
    (tmp_path / "images/._a.png").write_bytes(b"metadata")
    a, b = read_samples(tmp_path, mask_kind="visible")
    assert (a.mask.name, b.mask.name, b.mask_kind) == ("a.png", "b_mask.BMP", "visible")
    assert (b.read_mask() == REGION).all()


def test_a_map_of_classes_is_not_taken_for_a_mask(tmp_path):
    sample = read_samples(make_set(tmp_path))[0]
    Image.fromarray(REGION.astype(np.uint8) + REGION[::-1]).save(sample.mask)
    with pytest.raises(DataError, match="map of classes"):
        sample.read_mask()


def test_a_folder_with_no_set_says_what_it_lacks(tmp_path):
    with pytest.raises(DataError, match=r"index\.csv"):
        read_samples(tmp_path)
    with pytest.raises(DataError, match="absent"):
        read_samples(tmp_path / "absent")


@pytest.mark.parametrize("mask", ["E\u0301YE.png", "\u00e9ye_Mask.PNG", "\u00e9ye.jpg.png"])
def test_masks_are_paired_however_their_names_are_spelled(tmp_path, mask):
    for name in ("images/\u00e9ye.jpg", "images/b.png", f"Masks/{mask}", "Masks/b.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(REGION).save(tmp_path / name)
    assert [sample.mask.name for sample in read_samples(tmp_path)] == ["b.png", mask]


def test_images_that_differ_only_in_case_do_not_share_a_mask(tmp_path):
    make_set(tmp_path, index=None)
    if (tmp_path / "images/A.png").exists():
        pytest.skip("this file system ignores case")
    Image.fromarray(REGION).save(tmp_path / "images/A.png")
    assert [sample.image.name for sample in read_samples(tmp_path) if sample.mask] == ["a.png"]


WHITE = REGION * np.uint8(255)


@pytest.mark.parametrize(
    "pixels",
    [
        WHITE | 128,
        REGION * np.uint16(65535),
        np.dstack([0 * WHITE] * 3 + [WHITE]),
        np.dstack([WHITE | 255, WHITE]),
        np.dstack([WHITE, 0 * WHITE, 0 * WHITE, WHITE // 2]),
        np.dstack([WHITE] * 3 + [WHITE | 255]),
        np.dstack([np.arange(WHITE.size).reshape(WHITE.shape).astype(np.uint8), WHITE]),
    ],
    ids=["128 and 255", "16 bits", "black alpha", "white alpha", "red layer", "opaque", "cut-out"],
)
def test_each_way_to_keep_a_mask_gives_the_region(tmp_path, pixels):
    sample = read_samples(make_set(tmp_path))[0]
    Image.fromarray(pixels).save(sample.mask)
    assert (sample.read_mask() == REGION).all()


@pytest.mark.parametrize(
    ("pixels", "cause"), [(np.dstack([WHITE, ~WHITE]), "transparent"), (0 * WHITE + 128, "128 everywhere")]
)
def test_a_mask_that_does_not_show_its_region_is_refused(tmp_path, pixels, cause):
    sample = read_samples(make_set(tmp_path))[0]
    Image.fromarray(pixels).save(sample.mask)
    with pytest.raises(DataError, match=cause):
        sample.read_mask()
