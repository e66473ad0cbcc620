"""A report as CI reads it: GitHub's annotations and JUnit XML."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rigtool.checks.findings import CheckReport, Finding
from rigtool.files import relative_path


def github_annotation(finding: Finding) -> str:
    """GitHub wants the path from the repository's root, where workflows run."""

    def escape(text: object, marks: str) -> str:
        return re.sub(f"[%\r\n{marks}]", lambda match: f"%{ord(match[0]):02X}", str(text))

    file = relative_path(Path(finding.file), Path())
    keys = {"file": file, "line": finding.line, "title": finding.rule}
    place = ",".join(f"{key}={escape(value, ':,')}" for key, value in keys.items() if value)
    return f"::{finding.severity} {place}::{escape(f'{finding.message}. {finding.fix}', '')}"


def junit_xml(report: CheckReport, *, strict: bool) -> str:
    """A case for each finding, and a passing one for each clean file. Warnings fail if `strict`."""
    suite = Element("testsuite", name="rigtool check")
    for each in report.findings:
        name = f"{each.rule}: {each.message}"
        case = SubElement(suite, "testcase", classname=each.file, name=name, file=each.file)
        if each.line:
            case.set("line", str(each.line))
        if each.fails(strict=strict):
            SubElement(case, "failure", type=each.rule, message=each.message).text = each.fix
        else:
            SubElement(case, "system-out").text = f"warning: {each.message}. {each.fix}"
    faulty = {each.file for each in report.findings}
    for file in report.checked:
        if file not in faulty:
            SubElement(suite, "testcase", classname=file, name="no findings", file=file)
    counts = {"tests": str(len(suite)), "failures": str(len(suite.findall("*/failure")))}
    suite.attrib |= counts
    root = Element("testsuites", counts)
    root.append(suite)
    indent(root)
    # XML has no way to write most control characters; ASCII output survives any console.
    text = re.sub("[\0-\x08\x0b-\x1f\ufffe\uffff]", "\ufffd", tostring(root, "unicode"))
    return '<?xml version="1.0"?>\n' + text.encode("ascii", "xmlcharrefreplace").decode()
