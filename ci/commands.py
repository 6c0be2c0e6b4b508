#!/usr/bin/env python3
"""Prints docs/commands.md from a perfband program's --help: ci/commands.py PROGRAM"""

import re
import subprocess
import sys

HEAD = """# Commands

This page is made from `--help` by `ci/commands.py`. A command exits with 0 for a pass, 1 for a
failing verdict, 2 for unusable input and 77 for a skip.
"""


def sections(program: str, words: list[str]) -> str:
    text = subprocess.run([program, *words, "--help"], check=True, stdout=subprocess.PIPE,
                          text=True).stdout
    text = re.sub(r"^Usage: \S*perfband", "Usage: perfband", text, flags=re.M)
    shown = re.sub(r"^ +-h,--help .*\n", "", text, flags=re.M)
    shown = re.sub(r"^Options:\n\n", "", shown, flags=re.M).rstrip()
    page = f"\n## {' '.join(['perfband', *words])}\n\n```text\n{shown}\n```\n"
    if "SUBCOMMAND" in text:
        for name in re.findall(r"^  ([a-z]+) ", text, flags=re.M):
            page += sections(program, [*words, name])
    return page


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(HEAD + sections(sys.argv[1], []), end="")
