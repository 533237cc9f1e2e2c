"""Writes each bundled domain's `written-from.txt`: python -m tests.reasoning.declare"""

from harness.content.paths import bundled
from harness.reasoning.domain import WRITTEN_FROM
from harness.splits import family_fingerprints, fingerprint
from harness.tasks import load_task
from tests.reasoning.twins import read_twins

# The model-written files that rules were changed to suit, or the blend's weights fitted on.
FITTED = {
    "thanking": ("thanking-[1-7].txt", "thanking-weighing.txt"),
    "lending": ("lending-[1-4].txt", "lending-weighing.txt"),
}


def declaration(domain):
    everything = load_task(domain, "all" if domain == "thanking" else "dev").items
    marks = family_fingerprints(load_task(domain, "dev").items, everything)
    marks |= {fingerprint(problem) for files in FITTED[domain] for problem, _ in read_twins(files)}
    return "".join(f"{mark}\n" for mark in sorted(marks))


if __name__ == "__main__":
    for domain in FITTED:
        bundled("kb", domain, WRITTEN_FROM).write_text(declaration(domain))
