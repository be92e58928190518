from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from networks import EVERY_KIND, FULL_ADDER, ODD_NAMES, XOR, build, named, outputs_on, random_network, signals_on, vote
from playwright.sync_api import sync_playwright
from stateful import TICKED, TOGGLE, WITH_STATE, some_steps, ticks_of

from tcircuit.errors import InputError
from tcircuit.model.names import shown
from tcircuit.model.numbers import Numbers
from tcircuit.read import read_source
from tcircuit.units.display import spell
from tcircuit.write import page as writer

DESKTOP, PROJECTOR, OLD_PROJECTOR, PHONE = (1920, 1080), (1280, 720), (1024, 768), (390, 844)
# These load Chromium's own pages in the background, or build more than is needed for each visit.
NEEDLESS_FEATURES = (
    *("InitialWebUI", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "MediaRouter", "OptimizationHints", "Translate"),
    *("BackForwardCache", "PaintHolding", "RenderDocument", "SpareRendererForSitePerProcess"),
)
FLAGS = [
    *("--disable-gpu", "--disable-software-rasterizer", "--in-process-gpu", "--disable-smooth-scrolling"),
    *("--disable-quic", f"--disable-features={','.join(NEEDLESS_FEATURES)}"),
]
# Whether all of each element can be seen: the window, a pane that scrolls or something on top may hide a corner.
IN_VIEW = """elements => elements.length > 0 && elements.every(element => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const pane = element.closest("svg") ?? element;
    return [[left + 4, top + 4], [right - 4, bottom - 4]].every(at => pane.contains(document.elementFromPoint(...at)));
})"""


def adder(width, ports=()):
    """s = a + b, by ripple carry."""
    units = {}
    for k in range(width):
        terms = {f"a[{k}]": 1, f"b[{k}]": 1} | ({f"c{k}": 1} if k else {})
        units[f"c{k + 1}"] = terms, 2
        units[f"s[{k}]"] = terms | {f"c{k + 1}": -2}, 1
    outputs = {f"s[{k}]": f"s[{k}]" for k in range(width)} | {f"s[{width}]": f"c{width}"}
    return replace(build([f"{bus}[{k}]" for bus in "ab" for k in range(width)], units, outputs), ports=ports)


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="module")
def events():
    return []


def watched(page, events):
    for kind in ("pageerror", "console", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: request.is_navigation_request() or events.append(request))
    return page


@pytest.fixture(scope="module")
def desktop(browser, events):
    return watched(browser.new_page(offline=True), events)


@pytest.fixture(scope="module")
def phone(browser, events):
    return watched(browser.new_page(offline=True, has_touch=True, is_mobile=True), events)


@pytest.fixture
def visit(request, desktop, events, tmp_path):
    """Opens a network's page offline. Any error, dialog or further request fails the test."""
    events.clear()

    def open_page(network, size=PROJECTOR, name="n.html", **options):
        if network is not None:
            network.save(tmp_path / name, **options)
        page = request.getfixturevalue("phone") if size == PHONE else desktop
        if tuple(page.viewport_size.values()) != size:
            resize(page, size)
        page.goto((tmp_path / name).as_uri())
        return page

    yield open_page
    assert events == []


def on_all(page, selector, script, argument=None):
    """Calls a function on the matches. A locator would first load Playwright's large script into every page."""
    call = f"([selector, argument]) => ({script})([...document.querySelectorAll(selector)], argument)"
    return page.evaluate(call, [selector, argument])


def each(page, selector, script):
    return on_all(page, selector, f"elements => elements.map({script})")


def count(page, selector):
    return on_all(page, selector, "elements => elements.length")


def texts(page, selector):
    return each(page, selector, "element => element.textContent")


def box(page, selector, k=0):
    return on_all(page, selector, "(elements, k) => elements.at(k).getBoundingClientRect().toJSON()", k)


def middle(page, selector, k=0):
    found = box(page, selector, k)
    return found["x"] + found["width"] / 2, found["y"] + found["height"] / 2


def click(page, selector, k=0):
    """With the pointer, so it misses whatever is covered or out of view."""
    page.mouse.click(*middle(page, selector, k))


def focus(page, selector, k=0):
    on_all(page, selector, "(elements, k) => elements.at(k).focus()", k)


def fill(page, selector, text, k=0):
    on_all(page, selector, "(fields, k) => { fields[k].focus(); fields[k].select(); }", k)
    page.keyboard.insert_text(text)


def cells(page, selector):
    return each(page, selector, "row => [...row.cells].map(cell => cell.textContent)")


def ids(page, selector):
    return sorted(each(page, selector, "element => element.id"))


def press(page, selector, text=""):
    """Clicks the first match whose text begins so, without the wait for a real pointer."""
    script = "(elements, text) => elements.find(element => element.textContent.startsWith(text)).click()"
    on_all(page, selector, script, text)


def in_view(page, selector):
    return on_all(page, selector, IN_VIEW)


def marked(page):
    return "".join(texts(page, "#rows [aria-selected] td"))


def test_clicking_through_a_full_adder(visit):
    page, row = visit(FULL_ADDER), [0, 0, 0]
    for k in (2, 1, 2, 0, 2, 1, 2, 0):  # a Gray code, so every row is reached
        press(page, "#inputs button", FULL_ADDER.inputs[k])
        row[k] ^= 1
        carry, total = divmod(sum(row), 2)
        assert texts(page, "#outputs button") == [f"sum = {total}", f"carry = {carry}"]
        assert marked(page) == "".join(map(str, [*row, total, carry]))
        step = f"{sum(row)} − 1.5 = {sum(row) - 1.5}".replace("-", "−")
        assert [line[2:] for line in cells(page, "#units tbody tr")] == [
            [f"{step} > 0", "yes"] if carry else [f"{step} ≤ 0", "no"],
            ["1 − 0.5 = 0.5 > 0", "yes"] if total else ["0 − 0.5 = −0.5 ≤ 0", "no"],
        ]
        assert texts(page, "#n3 .reading") == [f"{step} → {carry}"]
        assert ids(page, ".node.on") == [f"n{n}" for n, value in enumerate([*row, carry, total]) if value]
        assert count(page, "[aria-pressed=true]") == sum(row)


def test_keyboard_diagram_and_table(visit):
    page = visit(XOR)
    focus(page, "#help summary")
    presses = [("Tab", "00"), ("Space", "10"), ("Tab", "10"), ("Enter", "11"), ("1", "01"), ("3", "01")]
    for key, row in [*presses, ("ArrowLeft", "01"), ("ArrowDown", "01")]:
        page.keyboard.press(key)
        assert marked(page)[:2] == row, key
    focus(page, "#units button", -1)
    for key, row in [("Tab", "01"), ("ArrowLeft", "00"), ("ArrowUp", "11"), ("Home", "00"), ("ArrowDown", "01")]:
        page.keyboard.press(key)
        assert "".join(texts(page, "tr:focus[aria-selected] td"))[:2] == row, key
    click(page, "#n0")
    assert (marked(page), texts(page, "#result")) == ("11110", ["y = 0"])
    click(page, "#rows tbody tr", 2)
    assert marked(page) == "10011"


def resize(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")


@pytest.mark.parametrize("sizes", [(PROJECTOR, OLD_PROJECTOR, DESKTOP), (PHONE,)], ids=["screens", "phone"])
def test_diagram_sums_and_row_are_in_view_together(visit, sizes):
    page = visit(FULL_ADDER, sizes[0])
    focus(page, "#rows [aria-selected]")
    for size in sizes:
        resize(page, size)
        for key, row in (("End", "11111"), ("ArrowRight", "00000")):
            page.keyboard.press(key)
            assert marked(page) == row
            assert in_view(page, "#ports button, .node, #units tbody tr, #rows [aria-selected]"), (size, row)
        assert page.evaluate("[document.documentElement.scrollWidth, scrollY]") == [size[0], 0]


def test_a_larger_network_starts_readable_and_keeps_its_row_in_view(visit):
    page = visit(adder(4))
    assert each(page, "#n0 text", "name => 14 * name.getScreenCTM().a")[0] >= 12
    assert in_view(page, "#n0")
    page.keyboard.press("4")
    press(page, "#outputs button")
    for size in (PROJECTOR, OLD_PROJECTOR, DESKTOP):
        resize(page, size)
        assert in_view(page, "#ports :is(button, input), #rows [aria-selected], #units tr:first-child td, h3"), size
        assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == list(size)


def test_touch(visit):
    page = visit(FULL_ADDER, PHONE)
    page.touchscreen.tap(*middle(page, "#inputs button"))
    assert marked(page) == "10010"
    assert box(page, "#inputs button")["height"] >= 44
    before, touch = box(page, "svg"), page.context.new_cdp_session(page)
    for kind, spread in (("touchStart", 40), ("touchMove", 80), ("touchEnd", 0)):
        fingers = [{"x": 195 + side * spread, "y": before["y"] + 50} for side in (-1, 1) if spread]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert box(page, "svg")["width"] == pytest.approx(2 * before["width"], abs=1)


def test_zoom_and_pan(visit):
    page = visit(adder(4))
    picture, node = partial(box, page, "svg"), partial(box, page, "#n0")
    width, start = picture()["width"], node()
    page.mouse.move(x := start["x"] + start["width"] / 2, y := start["y"] + 10)
    page.mouse.wheel(0, -100)
    page.wait_for_function("width => svg.getBoundingClientRect().width > 1.2 * width", arg=width)
    zoomed = node()
    assert zoomed["x"] + zoomed["width"] / 2 == pytest.approx(x, abs=2)
    page.mouse.down()
    page.mouse.move(x - 20, y, steps=2)
    page.mouse.up()
    assert (node()["x"], ids(page, ".node.on")) == (pytest.approx(zoomed["x"] - 20, abs=1), [])  # a drag is no click
    page.keyboard.press("ArrowRight")
    page.wait_for_function("left => byId('n0').getBoundingClientRect().x < left", arg=zoomed["x"] - 25)
    assert ids(page, ".node.on") == []
    page.keyboard.press("+")
    press(page, "#zoom-out")
    assert picture()["width"] == pytest.approx(1.25 * width, abs=1)
    page.keyboard.press("0")
    assert in_view(page, ".node")


def test_buses_are_numbers(visit):
    page = visit(adder(4))
    fill(page, "#inputs input", "5")
    fill(page, "#inputs input", "0x8", 1)
    assert texts(page, "#outputs button") == ["s = 13", *"01101"]
    assert texts(page, "#rows [aria-selected] td:not(.inner)") == ["5 0101", "8 1000", "13 01101"]
    assert each(page, "#rows [aria-selected]", "row => row.sectionRowIndex") == [5 * 16 + 8]
    press(page, "#inputs .bits button")
    assert (each(page, "#inputs input", "field => field.value"), texts(page, "#result")) == (["13", "0x8"], ["s = 21"])
    fault = "Type a whole number from 0 to 15, with 0b before binary. It is still 13."
    for wrong in ("16", "-1", "1.5", "1 2", "0011"):
        fill(page, "#inputs input", wrong)
        assert texts(page, ".fault, #result") == [fault, "", "s = 21"]
    fill(page, "#inputs input", "")
    page.keyboard.press("2")  # not the key that changes the second input
    assert texts(page, ".fault, #result") == ["", "", "s = 10"]


def test_wide_signed_and_ascending_buses(visit):
    inputs = [f"a[{k}]" for k in range(70)]
    ports = [("a", "input", (69, 0), True), ("y", "output", (0, 69), True)]
    page = visit(replace(build(inputs, {}, {f"y[{69 - k}]": bit for k, bit in enumerate(inputs)}), ports=ports))
    for typed, taken in [(2**69 - 1, 2**69 - 1), (-(2**69), -(2**69)), (-3, -3), (2**69, -3)]:
        fill(page, "#inputs input", str(typed))
        assert texts(page, "#result") == [f"y = {taken}".replace("-", "−")]
    press(page, "#outputs button", "70 bits")
    assert "".join(texts(page, "#outputs .bits button")) == "1" * 68 + "01"


def test_a_choice_shows_only_what_it_depends_on(visit):
    page = visit(adder(2))  # a[0] a[1] b[0] b[1] c1 s[0] c2 s[1]
    page.keyboard.press("1")
    click(page, "#n5")
    assert ids(page, ".node:not(.unrelated)") == ["n0", "n2", "n4", "n5", "o0"]
    wires = [wire for wire in ids(page, ".edge:not(.unrelated)") if "_" not in wire]
    assert wires == ["n0-n4", "n0-n5", "n2-n4", "n2-n5", "n4-n5", "n5-o0"]
    assert {wire[:2] for wire in ids(page, ".edge:not(.unrelated)")} == {"n0", "n2", "n4", "n5"}
    assert texts(page, "#units tbody th") == ["s[0]", "c1"]
    assert texts(page, "#details h3:focus, .decision") == ["s[0] = 1", "1 − 0.5 = 0.5 > 0, so it fires"]
    page.keyboard.press("3")
    sources = [["a[0]", "1", "+1", "+1"], ["b[0]", "1", "+1", "+1"], ["c1", "1", "−2", "−2"]]
    assert cells(page, "#details tbody tr") == sources
    page.keyboard.press("Escape")
    assert (count(page, ".unrelated"), len(texts(page, "#units tbody th"))) == (0, 4)


def test_walking_back_through_a_network_too_large_to_draw(visit):
    page = visit(adder(64))
    assert count(page, "svg") == 0
    fill(page, "#inputs input", str(2**64 - 1))
    page.keyboard.press("Tab")
    page.keyboard.press("1")
    fill(page, "#inputs input", "2", 1)
    assert texts(page, "#result") == [f"s = {2**64}"]
    press(page, "#outputs button")
    for name in ("s[3]", "c3", "c2"):
        press(page, "#details button", name)
    assert texts(page, "#trail button") == ["s", "s[3]", "c3", "c2"]
    assert cells(page, "#details tbody tr") == [
        ["a[1]", "1", "+1", "+1"],
        ["b[1]", "1", "+1", "+1"],
        ["c1", "0", "+1", "0"],
    ]
    assert texts(page, ".inputs-read button, #units tbody th") == ["c2", "c1", "a[1]", "a[0]", "b[1]", "b[0]"]
    press(page, "#trail button", "s[3]")
    assert texts(page, "#trail button, #details h3") == ["s", "s[3]", "s[3] = 0"]
    fill(page, "#find input", "s[64]")
    page.keyboard.press("Enter")
    assert texts(page, "#details h3, #details h3 + p") == ["s[64] = 1", "This is the signal c64."]


def test_a_page_at_the_limit_stays_small_and_cuts_nothing_for_good(visit):
    network = vote(writer.MAX_SIGNALS - 2, 2)
    page = visit(network)
    press(page, "#units button", "see all")
    assert texts(page, ".formula") == [f"atleast(2, {', '.join(network.inputs)})"]
    assert count(page, "*") < 2_000
    assert in_view(page, "#outputs button")
    press(page, "#inputs .more")
    for name in ("x0 ", "x199 "):
        press(page, "#inputs button", name)
    assert texts(page, "#result") == ["y = 1"]


def test_bipolar_sums_and_wires(visit):
    page = visit(XOR, bipolar=True, show="threshold")
    assert cells(page, "#units tbody tr")[0] == ["h1", "a and b", "−2 < 2", "no"]
    assert texts(page, "#outputs button") == ["y = −1"]
    page.keyboard.press("1")
    look = "wire => [getComputedStyle(wire).opacity, parseFloat(getComputedStyle(wire).strokeWidth)]"
    assert [each(page, f"#{wire} path", look) for wire in ("n0-n2", "n1-n2")] == [[["1", 3]], [["1", 1.4]]]


SIXTHS = Numbers({"a": Fraction(1, 3), "b": Fraction(1, 6)}, Fraction(-1, 4))
LEARNED = replace(build("ab", {"y": ({"a": 2, "b": 1}, 2)}, "y"), numbers={"y": SIXTHS})


@pytest.mark.parametrize(
    ("source", "steps"),
    [
        ("[0.1a + 0.2b - 0.3 > 0]", ["0.1 − 0.3 = −0.2 ≤ 0", "0.3 − 0.3 = 0 ≤ 0"]),
        ("[0.1a + 0.7b >= 0.8]", ["0.1 − 0.8 = −0.7 < 0", "0.8 − 0.8 = 0 ≥ 0"]),
        (LEARNED, ["1/3 − 1/4 = 1/12 > 0", "1/2 − 1/4 = 1/4 > 0"]),
    ],
)
def test_typed_and_learned_numbers_have_exact_sums(visit, source, steps):
    page = visit(read_source(source) if isinstance(source, str) else source)
    for key, step in zip("12", steps, strict=True):
        page.keyboard.press(key)
        assert cells(page, "#units tbody tr")[0][2:] == [step, "yes" if step[-3] in ">≥" else "no"]


def test_numbers_are_spelled_as_in_reports(visit):
    digits = (1, 7, 123455, 123465, 999995, 10**20 + 1)
    numbers = [Fraction(n, 10**k) for n in digits for k in (1, 3, 6, 7, 12, 30) if n % 10**k]
    script = """([name, numbers]) => numbers.map(([n, d]) => {
        return { decimal: asDecimal, fraction: asFraction, rounded: asRounded }[name](6n * BigInt(n), 6n * BigInt(d));
    })"""
    page = visit(XOR)
    for spelling in ("decimal", "fraction", "rounded"):
        own = numbers + [number / 3 for number in numbers] * (spelling != "decimal")
        found = page.evaluate(script, [spelling, [list(map(str, number.as_integer_ratio())) for number in own]])
        assert found == [spell(number, spelling) for number in own]


def test_the_source_is_shown(visit, cli, tmp_path):
    source = tmp_path / "private" / "<b>.expr"
    source.parent.mkdir()
    source.write_text("y = [a + b >= 2]")
    for command, given, origin in [("compile", "A'B", "y = not A and B"), ("export", source, "<b>.expr")]:
        cli(command, str(given), "-o", str(tmp_path / "n.html"))
        assert texts(visit(None), "#origin") == [origin]
    assert "private" not in (tmp_path / "n.html").read_text("utf-8")


def test_names_stay_text(visit):
    names = [*ODD_NAMES, "<img src=x onerror=alert(1)>", "<!--<script>", "$title", "__proto__"]
    page = visit(named(names), name="<b>&amp;$x.html")
    assert texts(page, "#inputs button") == [f"{shown(name)} = 0" for name in names]
    assert (page.evaluate("document.title"), texts(page, "h1")) == ("<b>&amp;$x", ["<b>&amp;$x"])
    press(page, "#outputs button", "<img")
    assert texts(page, "#details tbody th") == names[-4:-2]
    assert (count(page, "script"), count(page, "img, b")) == (2, 0)


@pytest.mark.parametrize(
    "network",
    [
        EVERY_KIND["corners"],
        build("ab", {"y": ({"a": 2**70 + 1, "b": -(2**70)}, 1), "z": ({"a": 2**70}, 2**70 + 1)}, "yz"),
        random_network(1, inputs=70, units=400),
    ],
    ids=["corners", "huge weights", "too large to draw"],
)
def test_agrees_with_the_evaluator(visit, network):
    page, row = visit(network), [0] * len(network.inputs)
    while count(page, ".more"):
        press(page, ".more")
    for k in np.random.default_rng(0).integers(len(row), size=8).tolist():
        press(page, "#inputs button", f"{network.inputs[k]} ")
        row[k] ^= 1
        assert [int(text[-1]) for text in texts(page, "#outputs button")] == outputs_on(network, [row])[0]
        fired = [text == "yes" for text in texts(page, "#units td:last-child")]
        assert fired == list(signals_on(network, row).values())[len(row) :]


def test_large_networks(tmp_path):
    assert "too large to draw" in vote(1001, 501).save(tmp_path / "n.html")[0]
    with pytest.raises(InputError, match="--only OUTPUT"):
        vote(writer.MAX_SIGNALS, 1).save(tmp_path / "n.html")


def test_a_bipolar_page_compares_the_sums_that_it_shows(visit):
    network = build("abcde", {"y": (dict(zip("abcde", (3, 2, 2, 1, 1), strict=True)), 5)}, "y")
    page = visit(network, bipolar=True, show="threshold")
    for key in "12":
        page.keyboard.press(key)
    assert cells(page, "#units tbody tr") == [["y", "[3*a + 2*b + 2*c + d + e >= 1]", "1 ≥ 1", "yes"]]
    assert cells(visit(network), "#units tbody tr")[0][1:3] == ["[3*a + 2*b + 2*c + d + e > 4.5]", "0 − 4.5 = −4.5 ≤ 0"]


def trace(page):
    return cells(page, "#trace tr")


def take(page, rows):
    """Sets the inputs to each row in turn, and steps. The keys are pressed in the page, which saves a call for each."""
    changes = np.diff(rows, axis=0, prepend=0)
    keys = [key for row in changes for key in [*map(str, np.flatnonzero(row) + 1), "s"]]
    page.evaluate(
        "keys => keys.forEach(key => document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true})))",
        keys,
    )


def test_stepping_a_toggle(visit):
    page = visit(TOGGLE)
    page.keyboard.press("1")
    assert texts(page, "#outputs button, #state button") == ["y = 0", "q = 0"]
    click(page, "#step")
    assert texts(page, "#time, #outputs button, #state button") == ["Step 1", "y = 1", "q = 1"]
    assert ids(page, ".node.on") == ["n0", "n1", "n2"]
    for key in "s1S":
        page.keyboard.press(key)
    assert list(map("".join, trace(page))) == ["steptqy", "0100", "1111", "2000", "3000"]
    for reset in (lambda: click(page, "#reset"), lambda: page.keyboard.press("r")):
        take(page, [[1]])
        reset()
        assert (len(trace(page)), texts(page, "#time, #state button")) == (2, ["Step 0", "q = 0"])


def test_walking_back_through_a_register(visit):
    page = visit(TOGGLE)
    take(page, [[1]] * 41)
    press(page, "#outputs button")
    assert cells(page, "#details tr") == [["takes next", "value"], ["flip", "0"]]
    page.keyboard.press("s")
    assert texts(page, "#details h3, #details td") == ["y = 0", "1"]
    assert in_view(page, "#step, #trace tbody tr:last-child, .node")


@pytest.mark.parametrize("kind", ["corners", "no inputs", "tangle", "names"])
def test_the_trace_is_what_simulate_gives(visit, kind):
    network = WITH_STATE[kind]
    page, steps = visit(network), some_steps(network)
    assert texts(page, "#state button") == [f"{shown(name)} = {initial}" for name, _, initial in network.registers]
    take(page, steps)
    found = np.array(trace(page)[1:-1], int)[:, -len(network.outputs) :]
    assert found.tolist() == network.simulate(steps).tolist()


def test_a_network_with_a_timing_ticks(visit):
    page, steps = visit(TICKED), some_steps(TICKED, 8)
    assert texts(page, "#step") == ["Tick"]
    assert "Period 2, latency 2" in texts(page, ".timed")[0]
    take(page, ticks_of(TICKED, steps)[0])
    answers = [(row[-1], int(row[-2])) for row in trace(page)[1:] if row[-1]]
    assert answers == [(f"step {k}", y) for k, (y,) in enumerate(TICKED.simulate(steps))]
    assert texts(page, "#phase") == ["Keep the inputs of step 8. The outputs are not due on this tick."]
    page.keyboard.press("1")
    assert "changed within a period" in texts(page, "#phase")[0]


def test_a_page_without_state_has_no_step_button(visit):
    assert texts(visit(XOR), "#ports button") == ["a = 0", "b = 0", "y = 0"]
