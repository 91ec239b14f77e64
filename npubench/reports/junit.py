"""The JUnit report, for CI: a suite for each side, and a test for each case. Only a PASS passes."""

import re
from typing import Sequence
from xml.etree import ElementTree

from npubench.backends.table import is_off
from npubench.model.records import Record, SideResult
from npubench.model.status import SIDES, Status
from npubench.reports import figures
from npubench.reports.tables import text_of

_TAGS = {
    **dict.fromkeys((Status.FAIL, Status.STALE), "failure"),
    **dict.fromkeys((Status.ERROR, Status.TIMEOUT, Status.CANCELLED), "error"),
    **dict.fromkeys((Status.RAN, Status.ESTIMATE, Status.SKIPPED), "skipped"),
}
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}
_NOT_XML = re.compile("[\ufffe\uffff]")


def as_junit(records: Sequence[Record]) -> str:
    root = ElementTree.Element("testsuites", name="npu-cuda-bench")
    for side in SIDES:
        tests = [_test(record, side) for record in records if not is_off(record.side(side))]
        if tests:
            ElementTree.SubElement(root, "testsuite", name=side).extend(tests)
    for group in (root, *root):
        group.set("tests", str(sum(1 for _ in group.iter("testcase"))))
        for name, tag in _COUNTS.items():
            group.set(name, str(sum(1 for _ in group.iter(tag))))
    return '<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_XML.sub("?", ElementTree.tostring(root, "unicode")) + "\n"


def _test(record: Record, side: str) -> ElementTree.Element:
    result, case = record.side(side), record.case
    names = {"classname": text_of(f"{side}.{case.op}"), "name": text_of(case.name)}
    test = ElementTree.Element("testcase", names, time=f"{result.wall_s or 0:.3f}")
    if tag := _TAGS.get(result.status):
        message = text_of(f"{result.status.value}: {result.reason or 'nothing was checked'}")
        ElementTree.SubElement(test, tag, type=result.status.value, message=message).text = message
    ElementTree.SubElement(test, "system-out").text = _output(side, result)
    test.tail = "\n"
    return test


def _output(side: str, result: SideResult) -> str:
    facts = ", ".join(
        filter(None, (figures.place(side, result), result.kernel, figures.side_time(result), figures.error(result)))
    )
    log = [f"log: {result.log}"] if result.log and result.status.is_bad else []
    return "\n".join(map(text_of, (facts, *result.notes, *log)))
