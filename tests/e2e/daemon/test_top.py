"""`aira top`, in a pipe and on a terminal."""

import os
import select
import signal
import subprocess
import termios

from airad_scenario import DaemonScenario

import processes


class Top(DaemonScenario):
    def test_one_frame_shows_devices_and_programs(self):
        self.next_log(self.start(["airad", "--cores", "6", "--policy", "share"], self.fake_gpus()), "listening")
        self.connect().register()
        lines = self.succeed(["aira", "top", "--interval=0.1"]).stdout.splitlines()
        self.assertRegex(lines[0], r"policy share, 1 program$")
        self.assertRegex(lines[1], r"^CPU .* on 6 cores")
        self.assertEqual(lines[2], "GPU 0 [||||||||||||||| ] 900 B of 1000 B, 72 W, 0 running, Fake")
        self.assertNotIn(" W,", lines[3])
        self.assertRegex(lines[-1], rf"^ *{os.getpid()} \S+ +\w+ +cpu +\d+/6 .* 0 python")

    def test_mistakes(self):
        self.assertIn("no daemon answers", self.attempt(["aira", "top", "--once"]).stderr)
        for value in ["0", "nan", "1s", "1e999"]:
            outcome = self.attempt(["aira", "top", "--interval", value])
            self.assertEqual((outcome.status, f"not '{value}'" in outcome.stderr), (2, True))

    def open_on_a_terminal(self):
        self.keyboard, self.terminal = os.openpty()
        self.addCleanup(os.close, self.keyboard)
        self.addCleanup(os.close, self.terminal)
        top = subprocess.Popen(
            [self.tree / "bin/aira", "top", "--interval", "0.1"],
            env=processes.isolated_environment(self.folder) | {"TERM": "xterm"},
            stdin=self.terminal,
            stdout=self.terminal,
            start_new_session=True,
        )
        self.addCleanup(processes.stop, top)
        return top

    def expect(self, text):
        seen = bytearray()

        def shown():
            while select.select([self.keyboard], [], [], 0)[0]:
                seen.extend(os.read(self.keyboard, 4096))
            return text.encode() in seen

        self.wait_until(shown, f"the screen shows {text!r}")

    def echoes(self):
        return bool(termios.tcgetattr(self.terminal)[3] & termios.ECHO)

    def test_it_follows_the_daemon_and_the_window_until_q(self):
        top = self.open_on_a_terminal()
        self.expect("Waiting for airad")
        self.assertFalse(self.echoes())
        self.start_daemon()
        self.expect("no programs")
        termios.tcsetwinsize(self.terminal, (2, 6))
        self.expect("\x1b[Hairad\x1b[K")
        os.write(self.keyboard, b"q")
        self.expect("\x1b[?1049l")
        self.assertEqual((top.wait(60), self.echoes()), (0, True))

    def test_signals_give_the_terminal_back(self):
        top = self.open_on_a_terminal()
        self.expect("Waiting for airad")
        top.send_signal(signal.SIGTSTP)
        os.waitpid(top.pid, os.WUNTRACED)
        self.assertTrue(self.echoes())
        top.send_signal(signal.SIGCONT)
        self.wait_until(lambda: not self.echoes(), "it has the terminal again")
        top.terminate()
        self.expect("\x1b[?1049l")
        self.assertEqual((top.wait(60), self.echoes()), (0, True))
