#!/bin/bash
# Runs one shard of a study in each element of a job array; number the elements from 0.
# Submit it again to continue shards that ran out of time.
#
#     array=$(sbatch --parsable jobs/array.sbatch JOB.cfg NAME [TVBO_MC OPTION]...)
#     sbatch --dependency=afterany:$array jobs/merge.sbatch NAME
#
#SBATCH --job-name=tvbo_mc
#SBATCH --array=0-15
#SBATCH --ntasks=1
#SBATCH --time=4:00:00
#SBATCH --signal=USR1@60
set -u
job=$1
name=$2
shift 2
export OPENBLAS_NUM_THREADS=1
shard=$SLURM_ARRAY_TASK_ID
shards=$SLURM_ARRAY_TASK_COUNT
srun --mpi=pmix --kill-on-bad-exit "${TVBO_MC:-./tvbo_mc}" "$job" --shard "$shard/$shards" \
    -o "$name.$shard-of-$shards.h5" "$@"
