#!/usr/bin/env bash
# Usage: loopback_slurm.sh FOLDER PORT PORT PORT
# Runs a private Slurm of two nodes on loopback until it is stopped. Clients need SLURM_CONF=FOLDER/slurm.conf.
set -euo pipefail
folder=$1 host=$(hostname -s)
export SLURM_CONF=$folder/slurm.conf
mkdir -p "$folder/state" "$folder/spool/"{first,second}
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$2
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$folder/munge.socket
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool/%n
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=DEFAULT CPUs=$(nproc)
NodeName=first NodeHostname=$host NodeAddr=127.0.0.1 Port=$3
NodeName=second NodeHostname=$host NodeAddr=127.0.0.1 Port=$4
PartitionName=test Nodes=ALL Default=YES State=UP
END

trap 'kill $(jobs -p); wait' EXIT
mungekey --create --keyfile="$folder/munge.key"
munged --foreground --force --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
  --pid-file="$folder/munge.pid" --seed-file="$folder/munge.seed" &
until [[ -S $folder/munge.socket ]]; do sleep 0.1; done
slurmctld -D &
slurmd -D -N first &
slurmd -D -N second &
wait
