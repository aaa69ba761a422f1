"""Many short programs, while they and the daemon are killed and stopped at random.

AIRA_SOAK_CLIENTS and AIRA_SOAK_SEED choose another run than the quick one.
"""

import os
import random
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from airad_scenario import INPUTS, DaemonScenario

import processes

CLIENTS = int(os.environ.get("AIRA_SOAK_CLIENTS", "400"))
SEED = int(os.environ.get("AIRA_SOAK_SEED", "1"))
AT_ONCE, CORES, INPUT_KINDS = 6, 4, 8


def footprint(process):
    """Its heap in KiB, its mappings and its descriptors."""
    folder = Path(f"/proc/{process.pid}")
    heap = int(re.search(r"RssAnon:\s*(\d+)", (folder / "status").read_text())[1])
    return heap, (folder / "maps").read_text().count("\n"), len(os.listdir(folder / "fd"))


class Soak(DaemonScenario):
    def start_logging_daemon(self):
        script = 'exec airad --config airad.json --socket "$0" 2>>airad.log'
        self.daemon = self.start(["sh", "-c", script, self.socket])

    def disturb_daemon(self, chance):
        """Returns what it did."""
        time.sleep(chance.uniform(0, 0.1))
        stop = chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGSTOP])
        self.assertIsNone(self.daemon.poll())
        self.daemon.send_signal(stop)
        time.sleep(chance.uniform(0, 0.15))
        if stop == signal.SIGSTOP:
            self.daemon.send_signal(signal.SIGCONT)
        else:
            self.daemon.communicate(timeout=processes.TIMEOUT_SECONDS)
            self.daemon.stdin = None
            self.start_logging_daemon()
        return f"daemon {stop.name}"

    def run_client(self, number):
        """Returns how it ended."""
        chance = random.Random(f"{SEED} {number}")
        kind, fate = chance.randrange(INPUT_KINDS), chance.choices(["left", "killed", "stopped"], [80, 15, 5])[0]
        device = chance.choice(["auto", "auto", "cpu", "emu", "cpu+emu"])
        variables = {"AIRA_DEVICE": device, "AIRA_HISTORY": "history", "AIRA_TRACE": ""}
        client = processes.start(["./client", str(kind)], self.folder, variables)
        if fate != "left":
            time.sleep(chance.uniform(0, 0.02))
            client.send_signal(signal.SIGKILL if fate == "killed" else signal.SIGSTOP)
            time.sleep(chance.uniform(0, 0.02))
            client.send_signal(signal.SIGCONT)
        try:
            said = client.communicate(timeout=processes.TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            processes.stop(client)
            self.fail(f"client {number} hangs")
        if fate == "killed" and client.returncode == -signal.SIGKILL:
            return "clients killed"
        self.assertEqual((client.returncode, *said), (0, self.answers[kind], ""), f"client {number} on {device}")
        return "clients right"

    def run_clients(self, numbers, disturbing=False):
        chance = random.Random(SEED)
        with ThreadPoolExecutor(AT_ONCE) as pool:
            endings = [pool.submit(self.run_client, number) for number in numbers]
            while disturbing and not endings[-1].done():
                self.tally[self.disturb_daemon(chance)] += 1
        self.tally.update(ending.result() for ending in endings)
        self.wait_until(lambda: self.attempt(["aira", "status"]).status == 0, "airad answers")
        self.wait_for_clients("threads", {self.witness.pid: CORES})  # No other holds a grant.

    def registrations(self):
        return (self.folder / "airad.log").read_text().count('"joined"')

    def test_no_answer_is_wrong_nothing_hangs_and_nothing_leaks(self):
        self.succeed(["cc", "-O2", "-fopenmp", INPUTS / "short_client.c", "-o", "plain"])
        self.succeed(["aira-cc", "-O2", "-fopenmp", INPUTS / "short_client.c", "-o", "client"])
        self.succeed(["aira-cc", "-O2", "-fopenmp", INPUTS / "worker.c", "-o", "worker"])
        self.answers = [self.succeed(["./plain", str(kind)]).stdout for kind in range(INPUT_KINDS)]
        # Under `auto`, other tests' load would keep cores from the witness.
        self.write("airad.json", f'{{"cores": {CORES}, "policy": "share", "log_clients": true}}')
        self.tally = Counter()
        self.start_logging_daemon()
        self.witness = self.start(["./worker"], {"AIRA_TRACE": ""})

        self.run_clients(range(CLIENTS // 2), disturbing=True)
        self.run_clients(range(CLIENTS // 2, CLIENTS * 6 // 10))
        before, joined = footprint(self.daemon), self.registrations()
        self.run_clients(range(CLIENTS * 6 // 10, CLIENTS))
        self.assertGreater(self.registrations() - joined, CLIENTS // 5)
        self.wait_until(lambda: footprint(self.daemon)[1:] <= before[1:], "the last connection has gone")
        after = footprint(self.daemon)
        print(dict(self.tally), f"{self.registrations()} joined; {before=}, {after=}", file=sys.stderr)
        self.assertLessEqual(after[0] - before[0], 64)
        self.assertEqual(self.witness.communicate(), ("right\n", ""))
        self.witness.stdin = None
