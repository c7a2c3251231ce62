# shellcheck shell=bash
# Where jobs run, unless --cmd says otherwise. Any launcher with Kaldi's calling convention fits:
#   $cmd JOB=1:N log/name.JOB.log command...
# For example: default_cmd="slurm --mem 8G", which reads conf/slurm.conf, or the path of your own queue.pl.
export default_cmd="isogloss launch"
