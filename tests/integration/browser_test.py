"""The HTML report, in a real browser."""

import shutil

from browser import Browser
from support import BUILD, EXAMPLES, INCIDENT, Case, needs


@needs("chromium")
class Page(Case):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, source, **view):
        self.cli("report", source, "-o", "report.html")
        self.browser.open(self.folder / "report.html", **view)
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown") + self.browser.seen("Log.entryAdded"), [])
        self.assertEqual(len(self.browser.seen("Network.requestWillBeSent")), 1, "it loads only itself")
        return self.browser

    def test_every_example_has_its_verdict_on_the_first_screen(self):
        for example in sorted(path.parent for path in EXAMPLES.glob("*/sacct.txt")):
            with self.subTest(example.name):
                verdict = self.cli_json("attribute", example)
                page = self.open(example)
                self.assertEqual(page.texts("header .lead"), [verdict["summary"]])
                self.assertIn(verdict["root_cause"]["host"] or "No single node", page.texts(".facts b"))
                self.assertLess(page.evaluate("document.querySelector('.actions li').getBoundingClientRect().bottom"), 800)
                self.assertEqual(len(page.texts("#ranks .cells i")), 32)
                self.assertNotRegex(page.texts("main")[0], r"undefined|NaN|\bnull\b|\[object")

    def test_the_timeline_zooms_and_shows_a_line_in_its_context(self):
        page = self.open(INCIDENT)
        before = page.texts("#timeline svg text")
        page.click("#timeline button")
        self.assertNotEqual(page.texts("#timeline svg text"), before)

        page.click(".mark.cause circle")
        cited = self.cli_json("attribute", INCIDENT)["root_cause"]["evidence"][0]
        lines = (INCIDENT / cited["file"]).read_text().splitlines()
        self.assertEqual(page.texts("#timeline .excerpt div > :last-child"), lines[max(cited["line"] - 4, 0):cited["line"] + 3])

    def test_the_suspect_rank_and_gpu_stand_out(self):
        cause = self.cli_json("attribute", INCIDENT)["root_cause"]
        page = self.open(INCIDENT)
        self.assertEqual(page.texts(".cells .cause"), [str(cause["rank"])])
        self.assertEqual(page.texts(".device.suspect b"), [f"GPU {cause['gpu']}"])
        page.click(".cells i")
        self.assertIn("Rank 0 · node-01", page.texts("#ranks .detail")[0])

    def test_telemetry_is_plotted(self):
        shutil.copytree(INCIDENT, self.folder / "logs")
        self.write_metrics("logs/nodes", "node-02")
        page = self.open("logs")
        self.assertIn("Time for one step", page.texts("#plots h3"))
        self.assertRegex(page.texts("#plots h3")[1], "^Temperature on .*node-02")

    def test_it_is_dark_on_request_fits_a_phone_and_prints(self):
        page = self.open(INCIDENT, scheme="dark", width=320)
        self.assertEqual(page.evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(15, 19, 25)")
        self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), 320)
        self.assertIn(page.pdf().count(b"/Type /Page\n"), range(2, 13))

    def test_log_text_stays_text(self):
        page = self.open(self.write_log_with_markup())
        self.assertEqual(page.texts("img"), [])
        self.assertEqual(len(page.texts("script")), 2)
        self.assertIn("before </script><img src=x", page.texts("#chain")[0])
        self.assertIn("<b>rank0.log", page.texts("header")[0])

    def test_16384_ranks_stay_under_5_mb(self):
        self.call(BUILD / "tests/simulate", "large", "fault=gpu_off_bus", "ranks=16384", "steps=2")
        page = self.open("large")
        self.assertLess((self.folder / "report.html").stat().st_size, 5_000_000)
        self.assertEqual(page.evaluate("document.querySelectorAll('.cells i').length"), 16384)
        self.assertEqual(len(page.texts("#timeline text.suspect")), 1)
