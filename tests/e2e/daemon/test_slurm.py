"""Jobs under a real single-node Slurm, with one daemon for the node."""

import csv
import os
import shutil
from pathlib import Path

from airad_scenario import INPUTS, DaemonScenario

from scenario import REPOSITORY

WITH_SLURM = REPOSITORY / "scripts/with-slurm"


class Slurm(DaemonScenario):
    def setUp(self):
        super().setUp()
        if (probe := self.attempt([WITH_SLURM, "true"])).status == 77:
            self.skipTest(probe.stderr)
        if len(os.sched_getaffinity(0)) < 2 or Path("/sys/devices/system/cpu/smt/active").read_text() != "0\n":
            self.skipTest("needs two cores of one thread each")

    def build_worker(self):
        self.succeed(["aira-cc", "-O2", "-fopenmp", INPUTS / "worker.c", "-o", "worker"])

    def test_the_cluster_ends_cleanly_while_its_state_is_being_written(self):
        script = """
            state=${SLURM_CONF%/*}
            (while :; do mkdir -p "$state/node" && : >"$state/node/$((files += 1))"; done) >/dev/null 2>&1 &
            until [ -e "$state/node/100" ]; do sleep 0.1; done
            echo "$state"
            exit 3
        """
        outcome = self.attempt([WITH_SLURM, "bash", "-c", script])
        self.assertEqual((outcome.status, outcome.stderr), (3, ""))
        self.assertFalse(Path(outcome.stdout.strip()).exists())

    def test_a_job_stays_on_its_cores(self):
        self.build_worker()
        self.start_daemon("--cores", "8")
        job = self.start([WITH_SLURM, "srun", "--ntasks=2", "--cpus-per-task=1", "--input=all", "./worker"])

        def confined():
            self.assertIsNone(job.poll())
            return [(client["threads"], client["team"]) for client in self.status()["clients"]] == [(1, 1)] * 2

        self.wait_until(confined, "each task's team of four has shrunk to its one core")
        masks = [
            {frozenset(os.sched_getaffinity(int(thread))) for thread in os.listdir(f"/proc/{client['pid']}/task")}
            for client in self.status()["clients"]
        ]
        self.assertCountEqual(masks, [{frozenset([0])}, {frozenset([1])}])
        self.assertEqual(job.communicate(), ("right\n" * 2, ""))
        job.stdin = None

    def test_a_job_opens_its_own_gpu_although_the_daemon_offers_another(self):
        self.build_worker()
        variables = self.start_daemon_with_gpus()
        command = ["srun", "--ntasks=2", "--gpus-per-task=1", "--label", "./worker"]
        outcome = self.succeed([WITH_SLURM, "--gpus", "2", *command], variables)
        self.assertCountEqual(outcome.stdout.splitlines(), ["0: opens GPU 0", "1: opens GPU 1", "0: right", "1: right"])
        self.assertTrue(all("airad policy" in launch["reason"] for launch in outcome.trace.launches()))

    def test_profiling_fans_out_as_a_job_array(self):
        self.succeed(["aira-cc", "-O2", "-fopenmp", REPOSITORY / "examples/galaxy.c", "-o", "galaxy", "-lm"])
        commands = [f"./galaxy {stars} 3" for stars in range(100, 800, 100)]
        self.write("commands.txt", "\n".join(commands))
        script = (REPOSITORY / "examples/profile.sbatch").read_text()
        self.write("profile.sbatch", script.replace("aira-train profile", "aira-train profile --device emu"))
        wait = 'while [ -n "$(squeue --noheader)" ]; do sleep 0.1; done'
        self.succeed([WITH_SLURM, "--gpus", "2", "sh", "-ec", f"sbatch --array=1-2 profile.sbatch; {wait}"])

        logs = sorted(self.folder.glob("slurm-*.out"))
        self.assertEqual([log.read_text().count(" samples\n") for log in logs], [4, 3])
        with (self.folder / "site.csv").open(newline="") as file:
            self.assertCountEqual([row["command"] for row in csv.DictReader(file)], commands * 2)

    def test_ranks_that_srun_starts_share_the_daemon_and_exchange_halos(self):
        if not shutil.which("mpicc") or not shutil.which("ompi_info"):
            self.skipTest("needs Open MPI")
        build = ["mpicc", "-O2", "-fopenmp", REPOSITORY / "tests/e2e/mpi/inputs/halo.c", "-o"]
        self.succeed([*build, "plain"])
        self.succeed([*build, "aira"], {"OMPI_CC": "aira-cc"})
        self.start_daemon()
        both = "for program in ./plain ./aira; do srun --mpi=pmix --ntasks=2 $program; done"
        variables = {"AIRA_DEVICE": self.device, "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}
        outcome = self.succeed([WITH_SLURM, "sh", "-ec", both], variables)
        self.assertRegex(outcome.stdout, r"^(checksum \d+\n)\1$")
        launches = outcome.trace.launches()
        self.assertEqual(
            {(each["device"], "airad policy" in each["reason"]) for each in launches}, {(self.device, True)}
        )
        self.assertEqual(len({each["pid"] for each in launches}), 2)
