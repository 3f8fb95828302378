#!/bin/bash
# Joins the shards that array.sbatch wrote into NAME.h5.
#
#     sbatch jobs/merge.sbatch NAME [--overwrite]
#
#SBATCH --job-name=tvbo_mc-merge
#SBATCH --ntasks=1
#SBATCH --time=0:30:00
set -u
"${TVBO_MC:-./tvbo_mc}" --merge "$1.h5" "$1".*-of-*.h5 "${@:2}"
