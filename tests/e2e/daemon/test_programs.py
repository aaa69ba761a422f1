"""Programs built with aira-cc, under a daemon that shares the cores, dies, hangs and comes back."""

import contextlib
import os
import signal
import subprocess
import tempfile
from pathlib import Path

from airad_scenario import INPUTS, DaemonScenario

from traces import Trace

SHARE = ("--policy", "share", "--cores", "8")


class Programs(DaemonScenario):
    @classmethod
    def setUpClass(cls):
        cls.programs = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="aira-")))
        compiler = Path(os.environ["AIRA_TEST_TREE"]) / "bin/aira-cc"
        for name, flags in [("worker", []), ("remembering", ["-DTHREADPRIVATE"])]:
            command = [compiler, "-O2", "-fopenmp", *flags, INPUTS / "worker.c", "-o", cls.programs / name]
            subprocess.run(command, check=True)

    def worker(self, kind="plain", through=(), **variables):
        program = self.programs / ("remembering" if kind == "remembering" else "worker")
        return self.start([*through, program, kind], {"OMP_NUM_THREADS": "8", "AIRA_TRACE": "", **variables})

    def tell(self, worker, letter):
        """Returns once the worker has obeyed, which it does between two launches."""
        worker.stdin.write(letter)
        worker.stdin.flush()
        self.assertEqual(worker.stdout.readline(), letter + "\n")

    def keeps_launching(self, worker):
        for _ in range(30):
            self.tell(worker, ".")

    def finish(self, *workers):
        for worker in workers:
            self.assertEqual(worker.communicate(), ("right\n", ""))
            worker.stdin = None

    def teams(self):
        return [(client["pid"], client["team"]) for client in self.status()["clients"]]

    def has_ballast(self, worker):
        try:
            return any(name.read_text() == "aira-ballast\n" for name in Path(f"/proc/{worker.pid}/task").glob("*/comm"))
        except OSError:  # A thread ended meanwhile.
            return self.has_ballast(worker)

    def test_two_clients_halve_the_cores_and_the_survivor_gets_them_back(self):
        self.start_daemon(*SHARE)
        first, second = self.worker(AIRA_TRACE="first.jsonl"), self.worker("host-only")
        self.wait_for_clients("threads", {first.pid: 4, second.pid: 4})
        self.wait_until(lambda: (first.pid, 4) in self.teams(), "the first team has shrunk")
        second.kill()
        for key in ["threads", "team"]:
            self.wait_for_clients(key, {first.pid: 8})
        self.finish(first)
        self.wait_for_clients("pid", {})

        launches = Trace.read(self.folder / "first.jsonl").launches()
        self.assertEqual({launch["threads"] for launch in launches}, {4, 8})
        self.assertIn("airad policy share", launches[-1]["reason"])

    def test_a_stopped_client_gives_up_its_share_until_it_continues(self):
        self.start_daemon(*SHARE)
        first, second = self.worker(), self.worker()
        self.wait_for_clients("team", {first.pid: 4, second.pid: 4})
        self.suspend(second)
        self.wait_for_clients("threads", {first.pid: 8, second.pid: 4})
        second.send_signal(signal.SIGCONT)
        self.wait_for_clients("threads", {first.pid: 4, second.pid: 4})
        self.finish(first, second)

    def test_a_grant_breaks_no_promise(self):
        self.start_daemon(*SHARE)
        remembering = self.worker("remembering")
        self.wait_for_clients("team", {remembering.pid: 8})
        counting, small = self.worker("counting"), self.worker(OMP_NUM_THREADS="2")
        self.wait_for_clients("threads", {remembering.pid: 3, counting.pid: 3, small.pid: 3})
        for _ in range(3):
            self.tell(remembering, ".")
        self.wait_for_clients("team", {remembering.pid: 8, counting.pid: 8, small.pid: 2})
        self.finish(remembering, counting, small)

    def test_threads_stop_spinning_only_while_the_policy_says_so(self):
        self.write("airad.json", '{"policy": "static"}')
        daemon = self.start_daemon("--config", "airad.json", "--cores", "2")
        spinner = self.worker("counting", OMP_NUM_THREADS="2", OMP_WAIT_POLICY="active", GOMP_SPINCOUNT="2000")
        other = self.worker(OMP_NUM_THREADS="2")
        self.wait_for_clients("team", {spinner.pid: 2, other.pid: 2})
        self.assertFalse(self.has_ballast(spinner))
        for policy, passive in [("share", True), ("static", False), ("auto", True)]:
            self.write("airad.json", f'{{"policy": "{policy}"}}')
            daemon.send_signal(signal.SIGHUP)
            self.wait_until(lambda passive=passive: self.has_ballast(spinner) == passive, f"it obeys {policy}")

        spinner.stdin.write("x")
        spinner.stdin.flush()
        self.assertEqual(spinner.wait(60), 0, "the ballast does not keep the process alive")

    def test_one_long_region_still_hears_of_a_new_daemon_and_of_a_crowd(self):
        daemon = self.start_daemon(*SHARE)
        worker = self.worker("endless", OMP_WAIT_POLICY="active", GOMP_SPINCOUNT="2000")
        self.wait_for_clients("team", {worker.pid: 8})
        daemon.kill()
        daemon.wait()
        self.start_daemon(*SHARE)
        self.wait_for_clients("team", {worker.pid: 8})
        self.worker()
        self.wait_until(lambda: self.has_ballast(worker), "it waits passively")
        self.finish(worker)

    def test_a_client_outlives_its_daemon_and_joins_the_next(self):
        daemon = self.start_daemon(*SHARE)
        worker = self.worker()
        self.wait_for_clients("team", {worker.pid: 8})
        daemon.kill()
        daemon.wait()
        self.keeps_launching(worker)
        self.start_daemon("--policy", "share", "--cores", "3")
        self.wait_for_clients("team", {worker.pid: 3})
        self.finish(worker)

    def test_a_stopped_daemon_holds_up_neither_old_clients_nor_new_ones(self):
        daemon = self.start_daemon(*SHARE)
        old = self.worker()
        self.wait_for_clients("team", {old.pid: 8})
        self.suspend(daemon)
        new = self.worker()
        self.keeps_launching(old)
        self.keeps_launching(new)
        daemon.send_signal(signal.SIGCONT)
        self.wait_for_clients("team", {old.pid: 4, new.pid: 4})
        self.finish(old, new)

    def test_a_child_is_a_client_of_its_own_and_keeps_no_dead_parents_grant(self):
        self.start_daemon(*SHARE)
        parent = self.worker()
        self.tell(parent, "f")
        self.wait_until(lambda: len(self.status()["clients"]) == 2, "the child has registered")
        self.tell(parent, "r")
        (child,) = {client["pid"] for client in self.status()["clients"]} - {parent.pid}
        parent.kill()
        self.wait_for_clients("threads", {child: 8})

    def test_a_program_that_closes_its_descriptors_registers_again(self):
        self.write("airad.json", '{"log_clients": true}')
        daemon = self.start_daemon("--config", "airad.json")
        worker = self.worker()
        self.tell(worker, "c")
        self.next_log(daemon, "left")
        self.assertEqual(self.next_log(daemon, "joined")["pid"], worker.pid)
        self.finish(worker)

    def test_a_client_past_the_users_limit_runs_on_and_joins_when_there_is_room(self):
        self.write("airad.json", '{"max_clients_per_user": 1}')
        self.start_daemon("--config", "airad.json", *SHARE)
        first = self.worker()
        self.wait_for_clients("team", {first.pid: 8})
        second = self.worker()
        self.keeps_launching(second)
        self.wait_for_clients("team", {first.pid: 8})
        self.finish(first)
        self.wait_for_clients("team", {second.pid: 8})

    def test_a_high_priority_program_keeps_every_core(self):
        self.start_daemon("--policy", "priority+share", "--cores", "8")
        regular, urgent = self.worker(), self.worker(through=["aira", "run", "--priority", "high", "--"])
        self.wait_for_clients("team", {regular.pid: 4, urgent.pid: 8})
        self.wait_for_clients("priority", {regular.pid: "normal", urgent.pid: "high"})

    def test_a_team_that_openmp_binds_keeps_its_size(self):
        self.start_daemon("--cores", "8")
        bound = self.worker(OMP_PROC_BIND="true")
        self.wait_for_clients("threads", {bound.pid: 8})
        other = self.worker()
        self.wait_until(lambda: self.status()["clients"][0]["threads"] < 8, "its grant has shrunk")
        self.keeps_launching(bound)
        self.assertIn((bound.pid, 8), self.teams())
        self.finish(bound, other)

    def test_the_daemon_keeps_up_with_a_boosted_program_whose_threads_keep_their_masks(self):
        daemon = self.start_daemon()
        other = self.worker()
        urgent = self.worker(AIRA_PRIORITY="high", OMP_NUM_THREADS="2")
        self.keeps_launching(urgent)
        nice = os.getpriority(os.PRIO_PROCESS, urgent.pid)
        self.wait_until(lambda: os.getpriority(os.PRIO_PROCESS, daemon.pid) == nice, "the daemon is as urgent")
        for thread in Path(f"/proc/{urgent.pid}/task").iterdir():
            with contextlib.suppress(ProcessLookupError):
                self.wait_until(lambda t=int(thread.name): os.sched_getaffinity(t) == os.sched_getaffinity(0), "free")
        self.finish(urgent, other)

    def test_the_granted_gpu_is_opened_whatever_its_number_and_a_hidden_one_never(self):
        variables = self.start_daemon_with_gpus()
        for visible, opened in [("0,1", 0), ("1,0", 0), ("1", 1)]:
            outcome = self.succeed([self.programs / "worker"], variables | {"CUDA_VISIBLE_DEVICES": visible})
            self.assertEqual(outcome.stdout, f"opens GPU {opened}\nright\n")

    def test_the_status_shows_the_device(self):
        self.start_daemon()
        worker = self.worker(AIRA_DEVICE=self.device)
        self.wait_for_clients("device", {worker.pid: self.device})
        self.assertRegex(self.succeed(["aira", "status"]).stdout, rf"{worker.pid} .* {self.device} .* worker\n")

    def test_a_power_budget_narrows_grants_until_it_is_lifted(self):
        self.write("airad.json", '{"policy": "share", "cores": 8, "power_budget": 1}')
        daemon = self.start_daemon("--config", "airad.json", through=("env", "AIRA_POWERCAP=/nonexistent"))
        worker = self.worker()
        self.wait_for_clients("threads", {worker.pid: 1})
        status = self.status()
        self.assertEqual((status["power_budget_watts"], status["power_watts_are"]), (1, "estimated"))
        self.assertGreater(status["clients"][0]["rest"], 0)
        self.keeps_launching(worker)
        self.write("airad.json", '{"policy": "share", "cores": 8}')
        daemon.send_signal(signal.SIGHUP)
        self.wait_for_clients("threads", {worker.pid: 8})
        self.finish(worker)
