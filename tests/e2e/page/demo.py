"""The page of a real run of the demo: what a made-up job does not have."""
import unittest

from browser import PageTest
from selenium.webdriver.common.keys import Keys


class Demo(PageTest):
    def test_the_first_screen_and_every_section_are_drawn(self):
        self.assertIn("MPI wait", self.text("header .legend"))
        self.assertIn("estimated gain", self.text(".finding .share"))
        self.assertIn("next[i][j] =", self.text("#findings"))
        self.assertRegex(self.text("#heap tbody"), r"^heat\.c:\d+ in main")
        self.assertIn("relax", self.text(".flames"))
        for title in ("CPU time", "waits caused", "L1 miss"):
            self.assertIn(title, self.text("#source"))
        self.assert_no_figure_is_broken()

    def test_a_stretch_of_the_timeline_narrows_the_profile(self):
        def relax_seconds():
            figure, unit = self.find(".stretch tr", "relax").text.split()[-2:]
            return float(figure) * {"s": 1, "ms": 1e-3}[unit]

        whole, whole_seconds = self.text(".stretch h3"), relax_seconds()
        chart = self.find("svg.timeline")
        self.actions().click_and_hold(chart).move_by_offset(200, 0).release().perform()
        dragged = self.text(".stretch h3")
        self.assertNotIn("From 0 s", dragged)
        self.assertLess(relax_seconds(), whole_seconds / 2)
        self.all("#timeline input")[0].send_keys(Keys.HOME)
        self.assertEqual(self.text(".stretch h3"), "From 0 s to " + dragged.split(" to ")[1])
        self.press(Keys.TAB, Keys.TAB, Keys.ENTER)
        self.assertEqual(self.text(".stretch h3"), whole)

    def test_the_roofline_names_its_loop_whose_dialog_has_the_source(self):
        self.actions().move_to_element(self.find(".roofline circle")).perform()
        self.assertRegex(self.text("#loops .readout"), r"in relax: .*flop/s")
        self.open_dialog("#loops td a", "relax")
        self.assertIn("next[i][j] =", self.text("dialog .source"))

    def test_narrow_windows(self):
        self.assert_fits_narrow_windows()


if __name__ == "__main__":
    unittest.main()
