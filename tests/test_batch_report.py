from html.parser import HTMLParser
from pathlib import Path

from batches import in_scratch_folder, posix_only, put, put_many, run  # noqa: F401
from spot_method import CLOSED

from irisfast.batch.histograms import Histogram, draw_histogram


class Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(Path("out/report.html").read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)


def test_the_report_leads_with_the_refused_and_the_least_confident():
    put_many(100)
    put("in/z.png", CLOSED)
    run("in", "--report", "--limits", "iris_radius=20:", "--workers", "1")
    page = Page()
    names = [Path(text).as_posix() for text in page.texts if text.startswith(("in/", "in\\"))]
    assert names == ["in/z.png", *(f"in/{number:03}.bmp" for number in range(24))]
    sources = [attributes["src"] for _, attributes in page.tags if {"src", "href"} & attributes.keys()]
    assert len(sources) == 25
    assert all(source.startswith("data:image/jpeg") for source in sources)
    assert {"101", "closed", "median 15.00 of 100", "100 outside the limits, 20 or more"} <= {*page.texts}


def test_the_report_says_how_many_results_are_likely_to_be_wrong():
    for number, level in enumerate([249, 249, 240, 230, 230, 100]):
        put(f"in/{number}.png", level)
    run("in", "--report")
    texts = Page().texts
    assert texts[texts.index("0.99 to 1") :][:16] == [
        *("0.99 to 1", "2", "33.3%", "0.0"),
        *("0.95 to 0.99", "1", "16.7%", "0.0"),
        *("0.9 to 0.95", "2", "33.3%", "0.2"),
        *("0 to 0.5", "1", "16.7%", "0.6"),
    ]


@posix_only
def test_file_names_stay_text():
    names = ["in/<script>$x&amp;.png", 'in/"><img src=x onerror=alert(1)>.png']
    put(names[0], 10)
    Path(names[1]).touch()
    run("in", "--report", status=1)
    page = Page()
    assert {*names} <= {*page.texts}
    assert [tag for tag, _ in page.tags if tag in ("script", "img")] == ["img"]


def test_an_outdated_report_is_made_again():
    put("in/a.png", 10)
    run("in", "--report")
    run("in")
    assert Path("out/report.html").exists()
    put("in/a.png", 20)
    run("in")
    assert "confidence 0.080" in Page().texts


def test_a_histogram_shows_a_lone_outlier():
    histogram = Histogram()
    for value in [50.0] * 10_000 + [90.0]:
        histogram.add(value)
    figure = draw_histogram("dilation", histogram, (20, 70), 1)
    assert figure.count('class="inside"') == figure.count('class="outside"') == 1
    assert 'height="2.0"' in figure
