"""Every fault on three brokers, with 100,000 stories: python -m tests.faults [--exactly-once] [FAULT...]"""

import argparse
import contextlib
import sys
import time
from pathlib import Path

from .faults import FAULTS
from .rig import Rig
from .trial import RESUME_SECONDS, Trial

STORIES, BURST = 100_000, 3000

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("faults", nargs="*", metavar="FAULT", help=", ".join(FAULTS))
parser.add_argument("--exactly-once", action="store_true")
parser.add_argument("--logs", type=Path, help="Where to keep the roles' logs.")
arguments = parser.parse_args()


def the_rest(trial):
    trial.feed.send(0 if arguments.faults else STORIES - trial.feed.stories)


the_rest.may_repeat = False
failures = 0
with contextlib.ExitStack() as stack:
    rig = Rig(stack, 3, "small", arguments.exactly_once)
    if arguments.logs:
        stack.callback(lambda: arguments.logs.write_text(rig.logs()))
    trial = Trial(stack, rig, BURST)
    print(
        f"{'UTC':9}{'fault':34}{'lost':>6}{'doubled':>9}{'reordered':>11}{'wrong':>7}{'alerts':>8}{'resumed':>10}",
        flush=True,
    )
    for fault in [*(FAULTS[name] for name in arguments.faults or FAULTS), the_rest]:
        began, result = time.strftime("%H:%M:%S", time.gmtime()), trial.run(fault)
        passed = result.is_right(fault.may_repeat and not arguments.exactly_once) and result.resumed_in < RESUME_SECONDS
        failures += not passed
        print(began, "{:34}{:6}{:9}{:11}{:7}{:8}{:8.1f} s".format(*result), "" if passed else "FAILED", flush=True)
    stale = trial.stale_in_the_view()
    print(f"{trial.feed.stories:,} stories in {len(trial.feed.sent):,} messages, {len(trial.alerts.first):,} alerts")
    print(f"{stale} stale in Redis")
sys.exit(bool(failures or stale))
