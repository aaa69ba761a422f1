"""Starts private daemons, and speaks the protocol independently of AIRA's own code."""

import json
import mmap
import os
import re
import signal
import socket
import struct
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scenario import Scenario

INPUTS = Path(__file__).parent / "inputs"
HELLO, WELCOME, WAKE, PREDICTION_REQUEST, PREDICTION_REPLY, STATUS_REQUEST, STATUS_REPLY, REFUSAL = range(1, 9)


def frame(kind: int, fields: Mapping[int, bytes] | None = None) -> bytes:
    payload = b"".join(struct.pack("<HI", tag, len(value)) + value for tag, value in (fields or {}).items())
    return struct.pack("<2sBBI", b"AI", 1, kind, len(payload)) + payload


def stat_field(pid: int, number: int) -> str:
    """A field of /proc/PID/stat, numbered as in proc(5)."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[number - 3]


class Connection:
    """The test's own connection to a daemon."""

    def __init__(self, path: Path) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(str(path))
        self.socket.settimeout(60)
        self.descriptors: list[int] = []

    def close(self) -> None:
        self.socket.close()
        while self.descriptors:
            os.close(self.descriptors.pop())

    def receive(self) -> tuple[int, dict[int, bytes]]:
        _, _, kind, length = struct.unpack("<2sBBI", self._read(8))
        payload, fields = self._read(length), {}
        while payload:
            tag, size = struct.unpack_from("<HI", payload)
            fields[tag], payload = payload[6 : 6 + size], payload[6 + size :]
        return kind, fields

    def ask(self, kind: int, fields: Mapping[int, bytes] | None = None) -> tuple[int, dict[int, bytes]]:
        self.socket.sendall(frame(kind, fields))
        return self.receive()

    def register(self) -> mmap.mmap:
        """Becomes a client, and returns the lease."""
        assert self.ask(HELLO)[0] == WELCOME
        return mmap.mmap(self.descriptors[-1], 4096)

    def _read(self, count: int) -> bytes:
        data = b""
        while len(data) < count:
            more, descriptors, _, _ = socket.recv_fds(self.socket, count - len(data), 1)
            if not more:
                raise EOFError
            data += more
            self.descriptors += descriptors
        return data


class DaemonScenario(Scenario):
    """A scenario whose daemon listens where its programs look: in the test's own folder."""

    @property
    def socket(self) -> Path:
        return self.folder / "airad.sock"

    def start_daemon(self, *options: str, through: tuple[str, ...] = ()) -> subprocess.Popen[str]:
        daemon = self.start([*through, "airad", "--socket", self.socket, *options])
        self.next_log(daemon, "listening")
        return daemon

    def fake_gpus(self) -> dict[str, str]:
        """Variables under which a daemon finds the GPUs of tests/unit/daemon/fake_nvml.cpp."""
        (self.folder / "libnvidia-ml.so.1").symlink_to(self.tree / "tests/unit/daemon/libfake_nvml.so")
        return {"LD_LIBRARY_PATH": str(self.folder)}

    def start_daemon_with_gpus(self) -> dict[str, str]:
        """Returns variables under which a program says which of those GPUs it would open; see inputs/fake_cuda.c."""
        variables = self.fake_gpus()
        self.next_log(self.start(["airad", "--socket", self.socket], variables), "listening")
        names = set(re.findall(rb"\bcu[A-Z]\w+", (self.tree / "lib/libaira.so").read_bytes()))
        self.write("others.c", b"".join(b"__attribute__((weak)) int %s() { return 801; }\n" % name for name in names))
        self.succeed(["cc", "-shared", "-fPIC", INPUTS / "fake_cuda.c", "others.c", "-o", "libcuda.so.1"])
        return variables | {"AIRA_DEVICE": "gpu"}

    def next_log(self, daemon: subprocess.Popen[str], event: str) -> dict[str, Any]:
        """Reads the log up to the next line of that kind."""
        assert daemon.stderr
        for line in daemon.stderr:
            self.assertTrue(line.startswith("{"), line)
            entry: dict[str, Any] = json.loads(line)
            if entry["event"] == event:
                return entry
        self.fail(f"the daemon ended before it logged {event}")

    def suspend(self, process: subprocess.Popen[str]) -> None:
        process.send_signal(signal.SIGSTOP)
        self.wait_until(lambda: stat_field(process.pid, 3) == "T", "the process has stopped")

    def connect(self) -> Connection:
        connection = Connection(self.socket)
        self.addCleanup(connection.close)
        return connection

    def status(self) -> dict[str, Any]:
        status: dict[str, Any] = json.loads(self.succeed(["aira", "status", "--json"]).stdout)
        return status

    def wait_for_clients(self, key: str, expected: Mapping[int, object]) -> None:
        """Waits until the clients are exactly these processes, with these values of `key`."""
        self.wait_until(
            lambda: {client["pid"]: client[key] for client in self.status()["clients"]} == expected,
            f"{key} is {expected}",
        )
