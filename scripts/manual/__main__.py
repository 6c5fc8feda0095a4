"""Rewrites the manual's figures from results/. The status is 1 if a page needs editing by hand."""

import argparse
import sys

from manual.markers import pages, refresh
from manual.published import ROOT


def main() -> int:
    argparse.ArgumentParser(prog="scripts/figures", description=__doc__).parse_args()
    status = 0
    for page in pages():
        name, old = page.relative_to(ROOT), page.read_text()
        new = refresh(old)
        if new.text != old:
            page.write_text(new.text)
            print(f"{name}: rewritten")
        for fault in new.faults:
            print(f"{name}: {fault}", file=sys.stderr)
            status = 1
    return status


sys.exit(main())
