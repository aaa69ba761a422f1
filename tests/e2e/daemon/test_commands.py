"""The command lines of airad and aira, the socket's path, the configuration, priority and plug-in policies."""

import json
import os
import signal
import socket

from airad_scenario import DaemonScenario, stat_field

from scenario import REPOSITORY

POLICIES = ["auto", "static", "share", "select", "share+select", "naive", "priority", "priority+share"]
SHOW_PRIORITY = ["aira", "run", "--priority", "high", "--", "sh", "-c", "echo $AIRA_PRIORITY $(nice)"]


class Starting(DaemonScenario):
    def assert_refused(self, options, message):
        outcome = self.attempt(["airad", "--socket", self.socket, *options])
        self.assertGreater(outcome.status, 0)
        self.assertIn(message, outcome.stderr)

    def test_every_policy_starts_and_stops_cleanly(self):
        for policy in POLICIES:
            daemon = self.start_daemon("--policy", policy, "--cores", "5")
            status = self.status()
            self.assertEqual((status["policy"], status["cores"], status["clients"]), (policy, 5, []))
            daemon.terminate()
            self.assertEqual(daemon.wait(), 0)
            self.assertFalse(self.socket.exists())

    def test_the_defaults_are_auto_and_the_cores_of_the_affinity_mask(self):
        self.start_daemon(through=("taskset", "-c", str(min(os.sched_getaffinity(0)))))
        self.assertIn("policy auto, 1 cores", self.succeed(["aira", "status"]).stdout)

    def test_mistakes_are_named(self):
        self.write("bad.model", "aira-model 1\nlayers")
        self.write("bad.json", '{\n"policy": "fastest"}')
        self.assert_refused(["--policy", "fastest"], "unknown policy 'fastest'")
        self.assert_refused(["--fast"], "unknown option '--fast'")
        self.assert_refused(["-xy"], "unknown option '-xy'")
        self.assert_refused(["stray"], "unexpected argument 'stray'")
        self.assert_refused(["--policy"], "--policy needs a value")
        for cores in ["0", "-1", "4x", "99999999999"]:
            self.assert_refused(["--cores", cores], f"not '{cores}'")
        self.assert_refused(["--model", "bad.model"], "bad.model: ")
        self.assert_refused(["--model", "absent.model"], "absent.model: ")
        self.assert_refused(["--config", "absent.json"], "absent.json: ")
        self.assert_refused(["--config", "bad.json"], "bad.json:2: \"policy\": unknown policy 'fastest'")
        self.assertFalse(self.socket.exists())

    def test_a_stale_socket_is_replaced(self):
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind(str(self.socket))
        self.assertEqual(self.attempt(["aira", "status"]).status, 1)
        self.start_daemon()
        self.assertEqual(self.status()["clients"], [])

    def test_nothing_else_at_the_path_is_replaced(self):
        self.socket.mkdir()
        self.assert_refused([], "is a directory")
        self.socket.rmdir()
        self.socket.write_text("notes")
        self.assert_refused([], "not a socket")
        self.assertEqual(self.socket.read_text(), "notes")

    def test_a_second_daemon_leaves_the_first_alone_even_while_that_is_stopped(self):
        first = self.start_daemon()
        self.assert_refused([], "already listening")
        self.suspend(first)
        self.assert_refused([], "already listening")
        self.assertEqual(self.attempt(["aira", "status"]).status, 1)
        first.send_signal(signal.SIGCONT)
        self.assertEqual(self.status()["pid"], first.pid)

    def test_a_daemon_does_not_remove_its_successors_socket(self):
        first = self.start_daemon()
        self.socket.unlink()
        second = self.start_daemon()
        first.terminate()
        first.wait()
        self.assertEqual(self.status()["pid"], second.pid)

    def test_a_path_past_107_bytes_is_refused_by_both_sides(self):
        path = str(self.folder / ("s" * 108))
        self.assert_refused(["--socket", path], "too long")
        self.assertIn("too long", self.attempt(["aira", "status"], {"AIRA_SOCKET": path}).stderr)


class Reloading(DaemonScenario):
    def test_a_good_file_is_applied_and_a_bad_one_changes_nothing(self):
        self.write("my conf.json", '{"policy": "share", "cores": 3}')
        daemon = self.start_daemon("--config", "my conf.json", "--cores", "6")
        lease = self.connect().register()

        self.write("my conf.json", '{"policy": "select", "cores": 3}')
        daemon.send_signal(signal.SIGHUP)
        self.assertEqual(self.next_log(daemon, "reloaded")["cores"], 6, "options override the file")
        self.assertEqual(lease[72:79], b"select\0")

        self.write("my conf.json", '{"policy": "static",\n"coers": 3}')
        daemon.send_signal(signal.SIGHUP)
        self.assertIn('my conf.json:2: "coers"', self.next_log(daemon, "reload_failed")["message"])
        self.assertEqual(self.status()["policy"], "select")


class PlugIns(DaemonScenario):
    def test_the_manuals_example_works(self):
        self.write("half.cpp", (REPOSITORY / "docs/daemon.md").read_text().split("```cpp\n")[1].split("```")[0])
        self.succeed(["c++", "-std=c++20", "-shared", "-fPIC", f"-I{self.tree}/include", "half.cpp", "-o", "half.so"])
        self.start_daemon("--policy", "./half.so", "--cores", "10")
        self.connect().register()
        self.wait_for_clients("threads", {os.getpid(): 5})

    def test_a_library_that_is_no_policy_of_this_version_is_refused(self):
        self.write("old.c", "int aira_policy_version(void) { return 0; } void aira_policy_create(void) {}")
        self.write("other.c", "int other;")
        for name, message in [("old", "version 0"), ("other", "AIRA_POLICY is missing")]:
            self.succeed(["cc", "-shared", "-fPIC", f"{name}.c", "-o", f"{name}.so"])
            self.assertIn(message, self.attempt(["airad", "--policy", f"./{name}.so"]).stderr)
        self.assertIn("absent.so", self.attempt(["airad", "--policy", "./absent.so"]).stderr)


class Running(DaemonScenario):
    def test_the_command_gets_its_arguments_and_gives_its_status(self):
        outcome = self.attempt(["aira", "run", "--", "sh", "-c", 'echo "$1"; exit 7', "sh", "--priority $x"])
        self.assertEqual((outcome.status, outcome.stdout, outcome.stderr), (7, "--priority $x\n", ""))
        self.assertEqual(self.attempt(["aira", "run", "--", "./absent"]).status, 127)
        self.assertEqual(self.attempt(["aira", "run", "--", self.write("text", "")]).status, 126)

    def test_mistakes_are_named(self):
        for words, message in [
            (["run", "--priority", "top", "--", "true"], "'top'"),
            (["run", "--fast", "true"], "'--fast'"),
            (["run", "--"], "no command"),
            (["status", "--yaml"], "'--yaml'"),
            (["stats"], "'stats'"),
        ]:
            outcome = self.attempt(["aira", *words])
            self.assertEqual(outcome.status, 2)
            self.assertIn(message, outcome.stderr)

    def test_high_priority_without_a_daemon_warns_and_runs(self):
        outcome = self.succeed(SHOW_PRIORITY)
        self.assertEqual(outcome.stdout, f"high {os.nice(0)}\n")
        self.assertIn("no daemon answers", outcome.stderr)

    def test_high_priority_gives_nice_minus_20_or_says_why_not(self):
        daemon = self.start_daemon("--policy", "naive")
        outcome = self.succeed(SHOW_PRIORITY)
        if outcome.stdout != "high -20\n":
            self.assertIn("may not set nice -20", outcome.stderr)
            self.next_log(daemon, "renice_failed")
        self.wait_until(lambda: int(stat_field(daemon.pid, 19)) == os.nice(0), "the daemon has its own nice value")

    def test_the_configuration_says_who_may_have_high_priority(self):
        self.write("airad.json", '{"high_priority_users": []}')
        daemon = self.start_daemon("--config", "airad.json")
        outcome = self.succeed(SHOW_PRIORITY)
        self.assertEqual(outcome.stdout, f"high {os.nice(0)}\n")
        self.assertIn("does not allow", outcome.stderr)

        self.write("airad.json", json.dumps({"high_priority_users": [], "high_priority_groups": [os.getegid()]}))
        daemon.send_signal(signal.SIGHUP)
        self.next_log(daemon, "reloaded")
        self.assertNotIn("does not allow", self.succeed(SHOW_PRIORITY).stderr)
