"""What a user does to an explorer, and what they would see is wrong with it."""

from pathlib import Path

MAIN = 'age > 60 and plan = "basic"'
LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text(encoding="utf-8")


def listed(view):
    return view.locator(".mdn-regions .mdn-pick b")


def open_checks(view):
    view.get_by_role("tab", name="Checks").click()
    return view.get_by_role("group", name=f"Check on {MAIN}")


def retype(field, text, then=None):
    """Type over a field's text, one key at a time."""
    field.click()
    field.press("ControlOrMeta+a")
    field.press_sequentially(text)
    if then:
        field.press(then)


def drag(slider, to):
    """Drag a slider's handle to a share of its width."""
    slider.scroll_into_view_if_needed()
    box, mouse = slider.bounding_box(), slider.page.mouse
    start = slider.evaluate("s => (s.value - s.min) / (s.max - s.min)")
    start = min(max(start, 0.03), 0.99)
    mouse.move(box["x"] + start * box["width"], box["y"] + box["height"] / 2)
    mouse.down()
    mouse.move(box["x"] + to * box["width"], box["y"] + box["height"] / 2, steps=12)
    assert slider.bounding_box()["x"] == box["x"], "The slider moved under the pointer."
    mouse.up()


def downloaded(view, button="Download suite"):
    with view.page.expect_download() as download:
        view.get_by_role("button", name=button).click()
    return download.value.path()


def layout_faults(view):
    """Return each word that is outside the view, clipped, broken in two or on top of another."""
    return view.evaluate(LAYOUT_FAULTS)
