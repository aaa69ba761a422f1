"""The daemon under a service manager, and its metrics. The tests play the manager."""

import http.client
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import unittest

from airad_scenario import INPUTS, DaemonScenario

import processes

# Puts the given descriptors at 3, 4, ... and becomes the daemon, as systemd does.
LAUNCHER = """
import fcntl, os, sys
given = [fcntl.fcntl(int(number), fcntl.F_DUPFD_CLOEXEC, 100) for number in sys.argv[2:]]
for place, number in enumerate(given, 3):
    os.dup2(number, place)
os.execve(sys.argv[1], ["airad"], os.environ | {"LISTEN_PID": str(os.getpid()), "LISTEN_FDS": str(len(given))})
"""


def get(port, path="/metrics", method="GET"):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def samples(port):
    return {name: float(value) for name, value in re.findall(r"^(aira_.*) (\S+)$", get(port)[1], re.MULTILINE)}


class Managed(DaemonScenario):
    def listen(self):
        return self.enterContext(socket.create_server(str(self.socket), family=socket.AF_UNIX))

    def activate(self, **sockets):
        numbers = [listener.fileno() for listener in sockets.values()]
        daemon = subprocess.Popen(
            [sys.executable, "-c", LAUNCHER, self.tree / "bin/airad", *map(str, numbers)],
            env=processes.isolated_environment(self.folder) | {"LISTEN_FDNAMES": ":".join(sockets)},
            pass_fds=numbers,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.addCleanup(processes.stop, daemon)
        return daemon

    def test_an_upgrade_under_a_running_program_loses_nothing(self):
        self.succeed(["aira-cc", "-O2", "-fopenmp", INPUTS / "worker.c", "-o", "worker"])
        listener = self.listen()
        old = self.activate(clients=listener)
        self.assertEqual(self.next_log(old, "listening")["socket"], str(self.socket))
        worker = self.start(["./worker"], {"AIRA_TRACE": ""})
        self.wait_for_clients("state", {worker.pid: "running"})
        old.terminate()
        self.assertEqual(old.wait(60), 0)

        waiting = self.connect()  # The socket is the manager's, and is still open.
        new = self.activate(clients=listener)
        waiting.register()
        waiting.close()
        self.wait_for_clients("state", {worker.pid: "running"})
        self.assertEqual(self.status()["pid"], new.pid)
        self.assertEqual(worker.communicate("")[0], "right\n")

    def test_metrics_on_an_inherited_socket(self):
        scrapes = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.activate(metrics=scrapes, clients=self.listen())
        self.assertGreaterEqual(samples(scrapes.getsockname()[1])["aira_cores"], 1)

    def test_a_socket_of_the_wrong_kind_is_refused(self):
        daemon = self.activate(clients=self.enterContext(socket.create_server(("127.0.0.1", 0))))
        self.assertIn("cannot use the service manager's socket 'clients'", daemon.stderr.read())
        self.assertEqual(daemon.wait(60), 1)

    def test_readiness_watchdog_reloading_and_stopping_are_reported(self):
        manager = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        manager.bind(str(self.folder / "notify"))
        manager.settimeout(60)
        daemon = self.start(["airad"], {"NOTIFY_SOCKET": manager.getsockname(), "WATCHDOG_USEC": "100000"})
        self.assertEqual(manager.recv(99), b"READY=1")
        self.assertTrue(self.socket.is_socket())
        self.assertEqual([manager.recv(99) for _ in range(3)], [b"WATCHDOG=1"] * 3)
        news = (message for message in iter(lambda: manager.recv(99), None) if message != b"WATCHDOG=1")
        daemon.send_signal(signal.SIGHUP)
        self.assertEqual([next(news), next(news)], [b"RELOADING=1", b"READY=1"])
        daemon.terminate()
        self.assertEqual(next(news), b"STOPPING=1")

    @unittest.skipUnless(shutil.which("systemd-socket-activate"), "needs systemd")
    def test_systemds_own_tool_starts_it_at_the_first_connection(self):
        activator = self.start(["systemd-socket-activate", "--listen", self.socket, self.tree / "bin/airad"])
        self.wait_until(lambda: self.attempt(["aira", "status"]).status == 0, "airad answers")
        self.assertEqual(self.status()["pid"], activator.pid)

    @unittest.skipUnless(shutil.which("systemd-analyze"), "needs systemd")
    def test_the_units_are_valid_and_confined(self):
        units = [
            self.write(unit.name, unit.read_text().replace("ExecStart=", f"ExecStart={self.tree}/bin/"))
            for unit in (self.tree / "lib/systemd/system").iterdir()
        ]
        self.assertEqual(len(units), 3)
        self.assertNotIn("airad", self.succeed(["systemd-analyze", "verify", "--man=no", *units]).stderr)
        self.succeed(["systemd-analyze", "security", "--offline=true", "--threshold=15", "./airad.service"])


class Metrics(DaemonScenario):
    def serve(self):
        daemon = self.start(["airad", "--metrics", "0", "--cores", "5"], self.fake_gpus())
        host, port = self.next_log(daemon, "metrics")["address"].split(":")
        self.assertEqual(host, "127.0.0.1")
        return int(port)

    def test_they_are_off_by_default(self):
        daemon = self.start_daemon()
        sockets = {os.readlink(entry.path) for entry in os.scandir(f"/proc/{daemon.pid}/fd")}
        with open("/proc/net/tcp") as table:
            self.assertEqual(sockets & {f"socket:[{line.split()[9]}]" for line in table}, set())

    def test_they_follow_clients_and_gpus(self):
        port = self.serve()
        client = self.connect()
        client.register()
        found = samples(port)
        first = '{uuid="GPU-0123abcd-0000-1111-2222-000000000000",name="Fake"}'
        self.assertEqual((found["aira_cores"], found["aira_registrations_total"]), (5, 1))
        self.assertEqual(sum(value for name, value in found.items() if name.startswith("aira_clients{")), 1)
        self.assertEqual(found[f"aira_gpu_memory_free_bytes{first}"], 100)
        self.assertEqual([value for name, value in found.items() if "watts" in name], [71.5])
        client.close()
        self.wait_until(lambda: not any(v for k, v in samples(port).items() if "aira_clients{" in k), "it has left")
        self.assertEqual(samples(port)["aira_registrations_total"], 1)

    @unittest.skipUnless(shutil.which("promtool"), "needs Prometheus")
    def test_promtool_accepts_them(self):
        outcome = self.succeed(["promtool", "check", "metrics"], stdin=get(self.serve())[1])
        self.assertEqual(outcome.stdout + outcome.stderr, "")

    def test_bad_and_silent_scrapers_hold_nobody_up(self):
        port = self.serve()
        silent = [self.enterContext(socket.create_connection(("127.0.0.1", port), 60)) for _ in range(20)]
        self.assertEqual(silent[0].recv(1), b"")
        silent[-1].sendall(b"x" * 8192)
        self.assertEqual(silent[-1].recv(1), b"")
        self.assertEqual([get(port, "/")[0], get(port, method="POST")[0], get(port)[0]], [404, 405, 200])
        self.assertEqual(self.status()["cores"], 5)

    def test_a_bad_or_busy_address_is_named(self):
        busy = self.enterContext(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        for address, message in [("65536", "must be PORT"), ("here:1", "must be PORT"), (str(busy), "in use")]:
            outcome = self.attempt(["airad", "--metrics", address])
            self.assertEqual((outcome.status, message in outcome.stderr), (1, True), outcome.stderr)
            self.assertFalse(self.socket.exists())
