"""Writes each bundled domain's `written-from.txt`: python -m tests.reasoning.declare"""

from harness.content.paths import bundled
from harness.reasoning.domain import WRITTEN_FROM
from harness.splits import fingerprint
from harness.tasks import load_task
from tests.reasoning.twins import read_twins

# The model-written files that rules were changed to suit.
FITTED = {"thanking": "thanking-[1-7].txt", "lending": "lending-[1-4].txt"}


def declaration(domain):
    problems = [item.problem for item in load_task(domain, "dev").items]
    problems += [problem for problem, _ in read_twins(FITTED[domain])]
    return "".join(f"{mark}\n" for mark in sorted(set(map(fingerprint, problems))))


if __name__ == "__main__":
    for domain in FITTED:
        bundled("kb", domain, WRITTEN_FROM).write_text(declaration(domain))
