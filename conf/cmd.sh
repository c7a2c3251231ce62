# shellcheck shell=bash
# Where jobs run, unless --cmd says otherwise. Any launcher with Kaldi's calling convention fits:
#   $cmd JOB=1:N log/name.JOB.log command...
# For example: default_cmd="slurm.pl --mem 8G"
export default_cmd="isogloss launch"
