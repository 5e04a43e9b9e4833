"""Runs where open-iris is installed; scripts/release makes such an environment."""

from dataclasses import replace

import numpy as np
import pytest

from irisfast import ArgumentError
from irisfast.synthetic import Scene, render

iris = pytest.importorskip("iris")
from irisfast.open_iris import pipeline_config  # noqa: E402


def run(pixels, **options):
    pipeline = iris.IRISPipeline(config=pipeline_config(**options))
    return pipeline(iris.IRImage(img_data=pixels, image_id=None, eye_side="left"))


def test_templates_match_the_same_iris_only():
    enrolled = Scene(iris_texture=0.9)
    again = replace(enrolled, seed=1, dilation=0.43, centre=(290, 255), roll=0.08, upper_lid=0.7)
    outputs = [run(render(scene).image) for scene in (enrolled, again, replace(again, identity=1))]
    assert [output["error"] for output in outputs] == [None] * 3
    gallery, genuine, impostor = (output["iris_template"] for output in outputs)
    matcher = iris.HammingDistanceMatcher()
    assert matcher.run(genuine, gallery) < 0.25 and matcher.run(impostor, gallery) > 0.38


def test_a_refusal_is_reported_as_the_pipeline_error():
    output = run(np.full((480, 640), 128, np.uint8))
    assert output["iris_template"] is None and output["error"]["error_type"] == "IrisNotFoundError"


def test_a_wrong_method_stops_the_pipeline_from_being_built():
    with pytest.raises(ArgumentError, match="unknown method"):
        iris.IRISPipeline(config=pipeline_config(method="nueral"))
