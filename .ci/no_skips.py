"""Fail if these JUnit reports show a skipped test: in CI, that is a check gone missing."""

import sys
from xml.etree import ElementTree

skips = [
    f"  {case.get('classname')} {case.get('name')}: {skip.get('message')}"
    for report in sys.argv[1:]
    for case in ElementTree.parse(report).iter("testcase")
    for skip in case.iter("skipped")
]
if skips:
    sys.exit("\n".join(["Every test has to run here, but these were skipped:", *skips]))
