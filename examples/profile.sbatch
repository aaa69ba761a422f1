#!/bin/sh
# Profiles the commands in commands.txt into site.csv, spread over a Slurm job array: sbatch profile.sbatch
# Each task has a node to itself, so that nothing disturbs its timings. The tasks must be numbered from 1.
#SBATCH --array=1-8
#SBATCH --exclusive
#SBATCH --gres=gpu:1
exec aira-train profile --commands commands.txt --part "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_MAX" -o site.csv
