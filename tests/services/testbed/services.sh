# shellcheck shell=bash
# How each service is configured and started. Sourced by `run`, inside the testbed's namespaces.

daemon() { "$@" </dev/null >"$TESTBED/log/$1.log" 2>&1 & }

start_ssh() {
  mkdir -p /run/sshd
  ssh-keygen -q -t ed25519 -N '' -f "$TESTBED/etc/host_key"
  ssh-keygen -q -t ed25519 -N '' -f "$TESTBED/etc/user_key"
  cat >"$TESTBED/etc/sshd_config" <<END
HostKey $TESTBED/etc/host_key
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
KexAlgorithms curve25519-sha256
SetEnv PATH=$PATH TESTBED=$TESTBED
END
  local user home
  for user in root trainer; do
    home=$TESTBED/$user
    install -d -o "$user" -m 700 "$home/.ssh"
    install -o "$user" -m 600 "$TESTBED/etc/user_key" "$home/.ssh/id_ed25519"
    install -m 644 "$TESTBED/etc/user_key.pub" "$home/.ssh/authorized_keys"
    echo "* $(cat "$TESTBED/etc/host_key.pub")" >"$home/.ssh/known_hosts"
    echo "if [ -r $TESTBED/local/profile ]; then . $TESTBED/local/profile; fi" >"$home/.bashrc"
  done
}

# This machine as a node, on which trainer may use sudo, with the PATH that Debian gives it.
start_node() {
  printf '%s\n' 'Defaults env_reset,secure_path="/usr/sbin:/usr/bin:/sbin:/bin"' 'trainer ALL=NOPASSWD: ALL' |
    install -m 440 /dev/stdin "$TESTBED/etc/sudoers"
  mount --bind "$TESTBED/etc/sudoers" /etc/sudoers
}

start_accounting() {
  local database=(--no-defaults --user=root --datadir="$TESTBED/state/mysql" --innodb-log-file-size=8M
    --innodb-buffer-pool-size=32M --innodb-use-native-aio=0)
  mariadb-install-db "${database[@]}" --skip-test-db >"$TESTBED/log/mariadb-install.log" 2>&1
  daemon mariadbd "${database[@]}" --bind-address=127.0.0.1 --socket="$TESTBED/state/mysql.sock"
  local sql=(mariadb --no-defaults --socket="$TESTBED/state/mysql.sock" -e)
  testbed await 60 "${sql[@]}" 'select 1'
  "${sql[@]}" "create user slurm@localhost identified by 'testbed'; grant all on slurm_acct_db.* to slurm@localhost"
  install -m 600 /dev/stdin /etc/slurm/slurmdbd.conf <<END
DbdHost=localhost
SlurmUser=root
PidFile=$TESTBED/state/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=slurm
StoragePass=testbed
END
  # Now and then slurmdbd dies while it creates its tables: "We should have gotten a result".
  for _ in 1 2 3 4; do
    daemon slurmdbd -D
    testbed await 60 sh -c "sacctmgr -n show cluster || ! kill -0 $!"
    if kill -0 $! 2>/dev/null; then return; fi
    "${sql[@]}" 'drop database if exists slurm_acct_db'
  done
  return 1
}

write_slurm_conf() {
  cat >/etc/slurm/slurm.conf <<END
ClusterName=testbed
SlurmctldHost=head01
SlurmUser=root
StateSaveLocation=$TESTBED/state/slurmctld
SlurmctldPidFile=$TESTBED/state/slurmctld.pid
SlurmdPidFile=$TESTBED/state/slurmd-%n.pid
SlurmdSpoolDir=$TESTBED/state/slurmd-%n
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
EpilogSlurmctld=$TESTBED/bin/epilog
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=2
SlurmdParameters=config_overrides
SlurmdTimeout=15
KillWait=5
ReturnToService=2
AuthInfo=cred_expire=10
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoreFlags=job_script
NodeName=gpu-a[01-04] Port=[17001-17004] CPUs=16
PartitionName=train Nodes=ALL Default=YES State=UP
END
}

start_slurm() {
  mkdir -p /etc/slurm /run/munge
  mount -t tmpfs -o mode=755 testbed /etc/slurm
  write_slurm_conf
  printf '#!/bin/sh\n' | install /dev/stdin "$TESTBED/bin/epilog" # for a test to replace
  head -c 128 /dev/urandom | install -m 600 /dev/stdin "$TESTBED/etc/munge.key"
  daemon munged --foreground --force --key-file="$TESTBED/etc/munge.key" --seed-file="$TESTBED/state/munge.seed"
  testbed await 30 munge -n
  start_accounting
  daemon slurmctld -D
  testbed await 60 scontrol ping
}

# The server starts later, with the test's own samples: `testbed serve-metrics FILE`.
start_prometheus() { echo 'global: {}' >"$TESTBED/etc/prometheus.yml"; }

start_victoriametrics() { :; }

start_kubernetes() {
  local state=$TESTBED/state
  daemon etcd --data-dir "$state/etcd" --listen-client-urls http://127.0.0.1:2379 \
    --advertise-client-urls http://127.0.0.1:2379 --listen-peer-urls http://127.0.0.1:2380
  openssl genrsa -out "$state/accounts.key" 2048 2>/dev/null
  echo 'testbed,admin,1,system:masters' >"$state/tokens.csv"
  daemon kube-apiserver --etcd-servers=http://127.0.0.1:2379 --bind-address=127.0.0.1 --secure-port=6443 \
    --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir="$state/certs" \
    --token-auth-file="$state/tokens.csv" --authorization-mode=RBAC --service-cluster-ip-range=10.0.0.0/24 \
    --service-account-issuer=https://localhost --service-account-key-file="$state/accounts.key" \
    --service-account-signing-key-file="$state/accounts.key" --disable-admission-plugins=ServiceAccount
  export KUBECONFIG=$TESTBED/etc/kubeconfig
  cat >"$KUBECONFIG" <<END
apiVersion: v1
kind: Config
current-context: testbed
contexts: [{name: testbed, context: {cluster: testbed, user: admin}}]
clusters: [{name: testbed, cluster: {server: "https://127.0.0.1:6443", certificate-authority: $state/certs/apiserver.crt}}]
users: [{name: admin, user: {token: testbed}}]
END
  testbed await 120 kubectl get --raw /readyz
}
