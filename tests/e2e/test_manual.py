"""The manual's links lead somewhere, and its page of commands is the program's own."""

import re
import subprocess
import sys
import unittest

from support import PERFBAND, SOURCE


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```$", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors_of(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose_of(page), re.M)}


class Manual(unittest.TestCase):
    def test_the_commands_are_those_of_help(self):
        made = subprocess.check_output([sys.executable, SOURCE / "ci/commands.py", PERFBAND],
                                       text=True)
        self.assertEqual((SOURCE / "docs/commands.md").read_text(encoding="utf-8"), made,
                         "write it anew with ci/commands.py")

    def test_every_link_has_its_file_and_heading_and_every_page_a_link(self):
        pages = {SOURCE / "README.md", *(SOURCE / "docs").rglob("*.md")}
        linked = {SOURCE / "README.md"}
        for page in pages:
            for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
                with self.subTest(page=page.name, link=link):
                    name, _, anchor = link.partition("#")
                    target = (page.parent / name).resolve() if name else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(target))
                    linked.add(target)
        self.assertEqual(pages - linked, set())
