"""The system's Chromium, driven by Playwright, with no way out to the network."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


class Browser:
    def __init__(self, chromium):
        self.chromium, self.page = chromium, None

    def open(self, path, fragment="", width=1200, scripts=True, charts=False, **options):
        """Without `charts` it opens a copy that lacks Plotly, which takes most of the time."""
        if not charts:
            text, path = path.read_text(encoding="utf-8"), path.with_suffix(".light.html")
            path.write_text(text[: text.rindex('<script type="text/plain"')], encoding="utf-8")
        self.uri = path.as_uri()
        if self.page:
            self.page.close()
        self.page = self.chromium.new_page(
            viewport={"width": width, "height": 800}, java_script_enabled=scripts, **options
        )
        self.requests, self.complaints = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("console", lambda message: self.complaints.append(message.text))
        self.page.on("pageerror", self.complaints.append)
        self.page.goto(self.uri + fragment)
        return self.settled()

    def settled(self):
        """A view is busy while it unpacks its data."""
        self.page.locator("[aria-busy]").first.wait_for(state="detached")
        return self

    def choose(self, **values):
        """In the menus of the view that is shown."""
        for name, value in values.items():
            self.page.select_option(f'.view:not([hidden]) select[id$="-{name}"]', str(value))
            self.settled()
        return self

    def value(self, expression):
        return self.page.evaluate(expression)

    def each(self, selector, expression):
        return self.page.locator(selector).evaluate_all(f"found => found.map(e => {expression})")

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.each(selector, "e.textContent")]

    def visible(self, selector):
        return [text for text in self.each(selector, "e.checkVisibility() && e.textContent") if text]

    def unfold(self):
        """Every view at once, with everything open."""
        self.each(".view, details", "Object.assign(e, {hidden: false, open: true})")
        return self

    def chart(self, selector):
        """The first one there, once it is drawn: its traces and its layout."""
        self.page.locator(f"{selector} .chart .main-svg").first.wait_for()
        return self.page.locator(f"{selector} .chart").first.evaluate("e => [e.data, e.layout]")

    def search(self, text):
        self.page.fill("#filter", text)
        return self.visible("#board-table bdi")

    def is_in_view(self, selector):
        """Whole, and not under the top bar."""
        box, bar = (self.page.locator(each).first.bounding_box() for each in (selector, "nav"))
        return bar["y"] + bar["height"] <= box["y"] <= self.page.viewport_size["height"] - box["height"]


@contextmanager
def launched(program):
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=OFFLINE) as chromium:
        yield Browser(chromium)
