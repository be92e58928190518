import numpy as np
import pytest
from networks import EVERY_KIND, FULL_ADDER, ODD_NAMES, XOR, build, named, outputs_on, random_network, signals_on, vote
from playwright.sync_api import sync_playwright
from stateful import TICKED, TOGGLE, WITH_STATE, some_steps, ticks_of

from tcircuit.errors import InputError
from tcircuit.model.names import shown
from tcircuit.write import page as writer

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def desktop(browser):
    return browser.new_page(offline=True)


@pytest.fixture
def visit(desktop, tmp_path):
    """Opens a network's page offline. Any error, dialog or further request fails the test."""
    events = []

    def open_page(network, page=desktop, name="n.html", **options):
        network.save(tmp_path / name, **options)
        for kind in ("pageerror", "console", "dialog"):
            page.on(kind, lambda event: events.append(event))
        page.on("request", lambda request: request.is_navigation_request() or events.append(request))
        page.goto((tmp_path / name).as_uri())
        return page

    yield open_page
    assert events == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def marked(page):
    return "".join(texts(page, "#rows [aria-current] td"))


def test_clicking_through_a_full_adder(visit):
    page, row = visit(FULL_ADDER), [0, 0, 0]
    for k in (2, 1, 2, 0, 2, 1, 2, 0):  # a Gray code, so every row is reached
        page.locator("#inputs button").nth(k).click()
        row[k] ^= 1
        carry, total = divmod(sum(row), 2)
        assert texts(page, "#outputs span") == [f"sum = {total}", f"carry = {carry}"]
        assert marked(page) == "".join(map(str, [*row, total, carry]))
        assert texts(page, "#units td:nth-child(3)") == [str(sum(row)), str(total)]
        assert texts(page, "#units td:nth-child(5)") == [("no", "yes")[value] for value in (carry, total)]
        assert texts(page, "#n3 .reading") == [f"Σ = {sum(row)} → {carry}"]
        lit = page.locator(".node.on").evaluate_all("nodes => nodes.map(node => node.id)")
        assert sorted(lit) == [f"n{n}" for n, value in enumerate([*row, carry, total]) if value]
        assert page.locator("[aria-pressed=true]").count() == sum(row)


def test_keyboard_diagram_and_table(visit):
    page = visit(XOR)
    presses = [("Tab", "00"), ("Space", "10"), ("Tab", "10"), ("Enter", "11"), ("1", "01"), ("3", "01")]
    for key, row in [
        *presses,
        ("ArrowLeft", "00"),
        ("ArrowLeft", "11"),
        ("Tab", "11"),
        ("ArrowUp", "10"),
        ("ArrowUp", "01"),
    ]:
        page.keyboard.press(key)
        assert marked(page)[:2] == row, key
    page.locator("#n0").click()
    assert marked(page) == "11110"
    page.locator("#rows tbody tr").nth(2).click()
    assert marked(page) == "10011"


def test_phone(visit, browser):
    page = visit(FULL_ADDER, browser.new_page(offline=True, **PHONE))
    button = page.locator("#inputs button").first
    button.tap()
    assert marked(page) == "10010"
    assert button.bounding_box()["height"] >= 44
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_bipolar_sums(visit):
    page = visit(XOR, bipolar=True, show="threshold")
    assert texts(page, "#units tbody tr:first-child td") == ["h1", "a and b", "−2", "2", "no"]
    assert texts(page, "#outputs span") == ["y = −1"]


def test_names_stay_text(visit):
    names = [*ODD_NAMES, "<img src=x onerror=alert(1)>", "<!--<script>", "$title", "__proto__"]
    page = visit(named(names), name="<b>&amp;$x.html")
    assert texts(page, "#inputs button") == [f"{shown(name)} = 0" for name in names]
    assert (page.title(), texts(page, "h1")) == ("<b>&amp;$x", ["<b>&amp;$x"])
    assert (page.locator("script").count(), page.locator("img, b").count()) == (2, 0)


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
    for k in np.random.default_rng(0).integers(len(row), size=8).tolist():
        page.locator("#inputs button").nth(k).dispatch_event("click")
        row[k] ^= 1
        assert [int(text[-1]) for text in texts(page, "#outputs span")] == outputs_on(network, [row])[0]
        fired = [text == "yes" for text in texts(page, "#units td:nth-child(5)")]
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
    assert texts(page, "#units td") == ["y", "[3*a + 2*b + 2*c + d + e >= 1]", "1", "1", "yes"]


def trace(page):
    return page.locator("#trace tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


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
    assert texts(page, "#outputs span, #state span") == ["y = 0", "q = 0"]
    page.locator("#step").click()
    assert texts(page, "#time, #outputs span, #state span") == ["Step 1", "y = 1", "q = 1"]
    assert page.locator(".node.on").evaluate_all("nodes => nodes.map(node => node.id).sort()") == ["n0", "n1", "n2"]
    for key in "s1S":
        page.keyboard.press(key)
    assert list(map("".join, trace(page))) == ["steptqy", "0100", "1111", "2000", "3000"]
    for reset in (page.locator("#reset").click, lambda: page.keyboard.press("r")):
        take(page, [[1]])
        reset()
        assert (len(trace(page)), texts(page, "#time, #state span")) == (2, ["Step 0", "q = 0"])


@pytest.mark.parametrize("kind", ["corners", "no inputs", "tangle", "names"])
def test_the_trace_is_what_simulate_gives(visit, kind):
    network = WITH_STATE[kind]
    page, steps = visit(network), some_steps(network)
    assert texts(page, "#state span") == [f"{shown(name)} = {initial}" for name, _, initial in network.registers]
    take(page, steps)
    found = np.array(trace(page)[1:-1], int)[:, -len(network.outputs) :]
    assert found.tolist() == network.simulate(steps).tolist()


def test_a_network_with_a_timing_ticks(visit):
    page, steps = visit(TICKED), some_steps(TICKED, 8)
    assert texts(page, "#step") == ["Tick"]
    assert "Period 2, latency 2" in texts(page, "p.stateful")[0]
    take(page, ticks_of(TICKED, steps)[0])
    answers = [(row[-1], int(row[-2])) for row in trace(page)[1:] if row[-1]]
    assert answers == [(f"step {k}", y) for k, (y,) in enumerate(TICKED.simulate(steps))]
    assert texts(page, "#phase") == ["Keep the inputs of step 8. The outputs are not due on this tick."]
    page.keyboard.press("1")
    assert "changed within a period" in texts(page, "#phase")[0]


def test_a_page_without_state_has_no_step_button(visit):
    assert texts(visit(XOR), "button") == ["a = 0", "b = 0"]
