"""`add`: repairing, drafting, fitting and building a character from nothing."""

from measure import Job
from targets import under_seconds

_ADD = Job("rigtool add", "$rigtool add $models --out $out")

ADD_CASES = (
    ("add small", "small", _ADD, ()),
    ("add Knight", "Knight", _ADD, (under_seconds(2),)),
)
