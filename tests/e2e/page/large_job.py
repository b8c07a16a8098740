"""The page of the made-up job of 10,000 ranks (tests/programs/reports/made_up_job.c)."""
import re
import unittest

from browser import PageTest
from selenium.webdriver.common.keys import Keys


class LargeJob(PageTest):
    def test_the_verdict_and_the_findings_come_first(self):
        self.assertIn("a stride wastes", self.text(".verdict"))
        self.assertTrue(self.text("section h3").startswith("A stride wastes"))
        self.assertLess(self.all(".finding")[0].rect["y"], 500)

    def test_everything_is_drawn_with_few_elements(self):
        self.assertIn("L2 1 MiB", self.text("#memory svg"))
        self.assertGreater(len(self.all(".matrix rect")), 128)
        self.assertIn("Rank 7 works for 8.96 s", self.text("#ranks .readout"))
        self.assertEqual(len(self.all(".flames div")), 3)
        self.assertLess(self.script("document.querySelectorAll('*').length"), 5000)
        self.assert_no_figure_is_broken()

    def test_users_text_is_text(self):
        self.assertIn("<b id=x>", self.text("#regions"))
        self.open_dialog("#regions td a", "größe")
        self.assertIn("script><b id=x>", self.dialog_title())
        self.assertEqual(self.all("#x"), [])

    def test_the_plts_of_all_binaries_are_one_row(self):
        self.assertEqual(self.text("#functions").count("[PLT]"), 1)

    def test_a_title_sorts_all_rows_both_ways_and_more_can_be_shown(self):
        self.find("#ranks th button", "rank").click()
        self.assertEqual(self.text("#ranks td"), "9999")
        self.press(Keys.ENTER)
        self.assertEqual(self.text("#ranks td"), "0")
        self.find("#ranks button", "Show more").click()
        self.assertEqual(len(self.all("#ranks tbody tr")), 24)

    def test_numbers_within_texts_sort_as_numbers(self):
        self.assertEqual(self.script("sortRows(['a.c:10', 'a.c:9', 'stride 64', 'stride 8'],"
                                     " {value: (row) => row}, 1)"),
                         ["a.c:9", "a.c:10", "stride 8", "stride 64"])

    def test_a_dialog_can_be_reloaded_and_back_closes_it(self):
        self.open_dialog("#functions td a", "(walk)")
        self.assertEqual(self.dialog_title(), "Function (walk)")
        self.assertIn("100% of accesses miss L1", self.text("dialog .readout"))
        self.browser.refresh()
        self.assertEqual(self.dialog_title(), "Function (walk)")
        self.browser.back()
        self.until(lambda: self.dialog_title() is None)
        self.assertEqual(self.browser.current_url, self.address)
        self.browser.forward()
        self.until(lambda: self.dialog_title() == "Function (walk)")

    def test_a_link_to_a_dialog_opens_it_and_closing_it_stays_on_the_page(self):
        self.load("#objects/0/array")
        self.assertIn("(walk)", self.text("dialog[open]"))
        self.find("dialog .close").click()
        self.until(lambda: self.dialog_title() is None)
        self.assertEqual(self.browser.current_url, self.address)
        for wrong in ("#objects/99/gone", "#constructor/0", "#functions/length"):
            self.load(wrong)
            self.assertIsNone(self.dialog_title())

    def test_a_dialog_holds_the_page_still_and_gives_the_focus_back(self):
        link = self.find("#functions td a", "(walk)")
        link.send_keys(Keys.ENTER)
        self.until(self.dialog_title)
        position = self.script("scrollY")
        self.actions().scroll_by_amount(0, 3000).perform()
        self.press(Keys.PAGE_DOWN, Keys.END)
        self.assertEqual(self.script("scrollY"), position)
        self.press(Keys.ESCAPE)
        self.until(lambda: self.browser.switch_to.active_element == link)
        self.assertIsNone(self.dialog_title())
        self.assertEqual(self.script("scrollY"), position)

    def test_no_dialog_is_empty(self):
        addresses = self.script("[...new Set([...document.querySelectorAll('main a')]"
                                ".map((link) => link.hash))]")
        self.assertGreater(len(addresses), 8)
        for address in addresses:
            self.script("location.hash = arguments[0]", address)
            self.until(lambda: self.script("history.state"))
            self.assertRegex(self.script("[...document.querySelector('dialog').children].slice(2)"
                                         ".map((e) => e.textContent).join()"), r"\d", address)

    def test_an_uncertain_figure_keeps_its_mark_in_dialogs_and_sharing(self):
        self.open_dialog("#objects td a", "seldom")
        for table in self.all("dialog > .scroll, dialog div > .scroll"):
            self.assertIn("%?", table.text)
        self.assertIn("%?", self.text("dialog .readout"))
        self.assertIn("1000?", self.text("#sharing"))

    def test_the_matrix_is_one_tab_stop_and_the_arrows_read_it(self):
        chart = self.find("#ranks .chart:has(.matrix)")
        readout = "#ranks figure:has(.matrix) .readout"
        chart.send_keys(Keys.HOME)
        self.assertRegex(self.text(readout), "^From ranks 0–78 to ranks 0–78: .* messages$")
        self.press(Keys.DOWN)
        self.assertIn("From ranks 79–157 to ranks 79–157", self.text(readout))
        self.press(Keys.TAB)
        self.assertEqual(self.browser.switch_to.active_element.text, "Show the values")
        self.press(Keys.ENTER)
        self.until(lambda: "ranks 0–78" in self.text("#ranks details"))

    def test_a_histogram_gives_its_values_to_a_click_and_as_a_table(self):
        self.find("#memory .chart g:has(rect.blue)")
        self.actions().click(self.all("#memory .chart g:has(rect.blue)")[-1]).perform()
        self.assertIn("first hit in a cache of 16 MiB", self.text("#memory .pair"))
        self.find("#memory summary").click()
        self.until(lambda: "16 MiB" in self.text("#memory details"))

    def test_sharing_is_named_in_full_and_is_in_the_navigation(self):
        self.find("nav a", "Sharing").click()
        self.assertIn("true sharing", self.text("#sharing td:nth-child(3)"))
        self.assertIn("false sharing", self.text("#sharing tbody"))
        self.assertIn("Shared caches", self.text("#sharing"))

    def test_narrow_windows(self):
        self.assert_fits_narrow_windows()

    def test_text_stands_out_in_light_and_in_dark(self):
        def brightness(selector, style):
            colour = self.all(selector)[0].value_of_css_property(style)
            return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3

        for scheme, sign in (("light", 1), ("dark", -1)):
            self.load(scheme=scheme)
            for selector in (".verdict", "section .hint", "td a", "th"):
                contrast = brightness("section", "background-color") - brightness(selector, "color")
                self.assertGreater(sign * contrast, 120, f"{selector}, {scheme}")


if __name__ == "__main__":
    unittest.main()
