"""Whatever its peers send, or fail to, the daemon goes on answering."""

import contextlib
import os
import random
import resource
import struct
import time
from pathlib import Path

import airad_scenario as wire
from airad_scenario import DaemonScenario, frame


def descriptors_of(process):
    return len(os.listdir(f"/proc/{process.pid}/fd"))


def context_switches_of(process):
    return [line for line in Path(f"/proc/{process.pid}/status").read_text().splitlines() if "ctxt_switches" in line]


class BadInput(DaemonScenario):
    def test_garbage_is_refused_with_a_reason_and_leaks_nothing(self):
        daemon = self.start_daemon()
        before = descriptors_of(daemon)
        for data, reason in [
            (b"GET / HTTP/1.0\r\n\r\n", b"not AIRA's protocol"),
            (b"AI\x09\x01\0\0\0\0", b"version 9"),
            (b"AI\x01\x01\xff\xff\xff\x7f", b"longer than"),
            (frame(wire.HELLO, {1: b"too long"}), b"malformed"),
        ]:
            connection = self.connect()
            connection.socket.sendall(data)
            self.assertIn(reason, connection.receive()[1][1])
            self.assertRaises(EOFError, connection.receive)

        generator = random.Random(1)
        for _ in range(300):
            with contextlib.closing(wire.Connection(self.socket)) as connection, contextlib.suppress(OSError):
                for _ in range(3):
                    whole = frame(generator.randrange(10), {generator.randrange(3): generator.randbytes(8)})
                    connection.socket.sendall(generator.choice([whole, whole[:5], frame(wire.HELLO), whole[3:]]))
        self.wait_for_clients("pid", {})
        self.wait_until(lambda: descriptors_of(daemon) == before, "every connection is closed")

    def test_half_a_frame_holds_up_nobody_and_can_be_finished(self):
        self.start_daemon()
        connection = self.connect()
        connection.socket.sendall(frame(wire.HELLO)[:5])
        self.assertEqual(self.status()["clients"], [])
        connection.socket.sendall(frame(wire.HELLO)[5:])
        self.assertEqual(connection.receive()[0], wire.WELCOME)

    def test_a_request_of_a_later_release_is_refused_and_the_connection_stays(self):
        self.start_daemon()
        connection = self.connect()
        self.assertEqual(connection.ask(99)[0], wire.REFUSAL)
        self.assertEqual(connection.ask(wire.STATUS_REQUEST, {50: b"new"})[0], wire.STATUS_REPLY)

    def test_a_flood_that_never_reads_stalls_only_itself(self):
        self.start_daemon()
        flood = self.connect()
        flood.socket.settimeout(0.5)
        with self.assertRaises(TimeoutError):
            for _ in range(1000):
                flood.socket.sendall(frame(wire.STATUS_REQUEST) * 1000)
        self.assertEqual(self.status()["clients"], [])

    def test_a_log_that_nobody_reads_does_not_block_the_daemon(self):
        self.write("airad.json", '{"log_clients": true}')
        self.start_daemon("--config", "airad.json")
        for _ in range(600):
            with contextlib.closing(wire.Connection(self.socket)) as connection:
                connection.register()
        self.wait_for_clients("pid", {})

    def test_a_scribbled_lease_harms_nobody_else(self):
        self.start_daemon("--cores", "4")
        connection = self.connect()
        lease = connection.register()
        self.assertRaises(PermissionError, os.ftruncate, connection.descriptors[0], 0)
        for seed in range(10):
            lease[:] = random.Random(seed).randbytes(4096)
            time.sleep(0.02)
            self.assertIn(self.status()["clients"][0]["threads"], range(1, 5))

    def test_predictions_depend_on_the_request_alone(self):
        self.start_daemon()
        connection = self.connect()

        def predict(*features):
            kind, fields = connection.ask(wire.PREDICTION_REQUEST, {2: struct.pack(f"<{len(features)}d", *features)})
            self.assertEqual(kind, wire.PREDICTION_REPLY)
            return struct.unpack("<2d", fields[2] + fields[3])

        before = predict(*[100] * 18)
        self.assertGreater(min(*before, *predict(*[1e308] * 40), *predict(-1), *predict()), 0)
        self.assertEqual(predict(*[100] * 18), before)


class ManyConnections(DaemonScenario):
    def test_idle_connections_make_way(self):
        self.start_daemon(through=("prlimit", "--nofile=64"))
        self.connect().register()
        for _ in range(200):
            self.connect()
        self.wait_for_clients("pid", {os.getpid(): os.getpid()})

    def test_accepting_resumes_after_descriptors_have_run_out(self):
        daemon = self.start_daemon()
        limits = resource.prlimit(daemon.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(daemon.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        waiting = self.connect()
        waiting.socket.settimeout(0.2)
        self.assertRaises(TimeoutError, waiting.ask, wire.STATUS_REQUEST)
        resource.prlimit(daemon.pid, resource.RLIMIT_NOFILE, limits)
        waiting.socket.settimeout(60)
        self.assertEqual(waiting.receive()[0], wire.STATUS_REPLY)

    def test_a_process_is_one_client_and_is_who_the_kernel_says(self):
        self.start_daemon("--policy", "share", "--cores", "8")
        for _ in range(20):
            self.assertEqual(self.connect().ask(wire.HELLO, {2: struct.pack("<Q", 1)})[0], wire.WELCOME)
        self.assertEqual(
            [(client["pid"], client["uid"], client["threads"]) for client in self.status()["clients"]],
            [(os.getpid(), os.geteuid(), 8)],
        )


class Idling(DaemonScenario):
    def test_the_daemon_sleeps_while_its_clients_do_and_wakes_with_them(self):
        daemon = self.start_daemon()
        connection = self.connect()
        lease = connection.register()
        self.wait_for_clients("state", {os.getpid(): "idle"})
        self.assertEqual(struct.unpack_from("<I", lease, 12), (1,), "the lease is marked asleep")

        def never_scheduled():
            before = context_switches_of(daemon)
            time.sleep(1)
            return context_switches_of(daemon) == before

        self.wait_until(never_scheduled, "the daemon sleeps through a second")
        struct.pack_into("<QQI", lease, 2048, 1, 0, 1)  # One launch, still in flight.
        connection.socket.sendall(frame(wire.WAKE))
        self.wait_for_clients("state", {os.getpid(): "running"})
