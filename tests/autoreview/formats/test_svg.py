from xml.etree import ElementTree

from autoreview.formats.svg import Plot

MARKUP = '"><script>&'


def test_every_label_stays_text():
    plot = Plot(MARKUP, [MARKUP], 0, 1, lambda value: MARKUP)
    plot.line(MARKUP, [0.5])
    plot.curve(MARKUP, [(0, 0), (1, 1)], "first", dots=True)
    page = ElementTree.fromstring(f"<div>{plot.html}</div>")
    assert {element.tag for element in page.iter()} == {"div", "svg", "path", "title", "text", "p", "span"}
    assert {text.text for text in page.iter("text")} == {MARKUP}


def test_a_curve_runs_from_the_first_slot_to_the_last():
    plot = Plot("", ["0", "0.5", "1"], 0, 1, str)
    plot.line("by slot", [0, None, 1])
    plot.curve("by share", [(0, 0), (1, 1)], "first")
    assert plot.marks[0].path == plot.marks[-1].path
