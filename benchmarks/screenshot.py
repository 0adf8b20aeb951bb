"""Redraws `docs/img/table.png`: `python -m benchmarks.screenshot`."""

from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import launch, serving

PICTURE = Path(__file__).parent.parent / "docs" / "img" / "table.png"


def main() -> None:
    with serving() as (address, _), sync_playwright() as playwright:
        browser = launch(playwright, "chromium")
        page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
        page.goto(f"{address}#v=2&deal=1")
        expect(page.locator("#caption")).to_contain_text("Deal 1 ")
        page.click("#solve")
        move = page.locator("#line li", has_text="from the waste onto").nth(3)
        move.click()
        expect(move).to_have_attribute("aria-current", "step")
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
