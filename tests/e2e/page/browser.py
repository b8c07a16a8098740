"""Opens a report in Chromium, and uses it as a reader does: with the mouse and the keyboard."""
import os
import shutil
import unittest

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update"]
WIDE = 1280


class PageTest(unittest.TestCase):
    """Each test starts on report.html of the current folder, freshly loaded, wide and light."""

    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        cls.addClassCleanup(cls.browser.quit)
        cls.address = "file://" + os.path.abspath("report.html")

    def setUp(self):
        self.load()

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def load(self, fragment="", width=WIDE, scheme="light"):
        self.browser.get("about:blank")
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.browser.get(self.address + fragment)

    def script(self, expression, *arguments):
        return self.browser.execute_script("return " + expression, *arguments)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector, words=""):
        """The first match that holds `words`, scrolled to the middle of the window."""
        element = self.script("[...document.querySelectorAll(arguments[0])]"
                              ".find((e) => e.textContent.includes(arguments[1]))", selector, words)
        self.assertIsNotNone(element, f"no {selector} holds '{words}'")
        self.script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def text(self, selector):
        return self.script("document.querySelector(arguments[0])?.textContent", selector)

    def actions(self):
        return webdriver.ActionChains(self.browser, duration=0)

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def until(self, condition):
        WebDriverWait(self.browser, 30, poll_frequency=0.02).until(lambda _: condition())

    def dialog_title(self):
        return self.text("dialog[open] h2")

    def open_dialog(self, selector, words):
        before = self.dialog_title()
        link = self.find(selector, words)
        link.click()
        self.until(lambda: self.dialog_title() != before)
        return link

    def assert_no_figure_is_broken(self):
        self.assertNotRegex(self.script("document.querySelector('main').innerHTML"),
                            r"NaN|undefined|Infinity|>null|>false<|\[object")

    def assert_fits_narrow_windows(self):
        """Nothing sticks out of the page, and no word is broken across two rows."""
        for width in (960, 600, 360):
            self.load(width=width)
            self.assertLessEqual(self.script("document.documentElement.scrollWidth"), width)
            self.assertEqual(self.script(r"""[...document.querySelectorAll("td, td a, h1, h3")]
                .flatMap((element) => [...element.childNodes].filter((node) => node.data))
                .flatMap((node) => [...node.data.matchAll(/\w+/g)].filter((word) => {
                    const range = new Range();
                    range.setStart(node, word.index);
                    range.setEnd(node, word.index + word[0].length);
                    return range.getClientRects().length > 1;
                }).map((word) => word[0]))"""), [])
