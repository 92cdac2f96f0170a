# workviz.yaml: copy it to the system configuration directory, or name it in $WORKVIZ_CONF.
# Only `cluster` is required. Commented values are the defaults, or examples where marked. An unknown
# key is an error. Relative paths start at this file's folder.

# ClusterName of slurm.conf.
cluster: example

database:
  # host: localhost
  # port: 3306
  # socket: /run/mysqld/mysqld.sock   # example; used when the host is localhost
  # name: workviz
  # slurm_name: slurm_acct_db         # StorageLoc of slurmdbd.conf, if it is on this server
  # timeout_seconds: 10               # for the server, and for a lock that the merge meets
  # require_tls: false                # true verifies the server, and makes the accounts need TLS
  # tls_ca: /etc/workviz/ca.pem       # example; implies require_tls. Else the system's authorities
  # retention_days: 730               # example; `workviz db purge` deletes what is older

  # Each account's password is the first line of its file. `from` is the MySQL host pattern that
  # `workviz db migrate` creates it for, removing the same user's accounts for other hosts. It
  # makes the file of a new user, if that is missing.
  node:                               # workviz-node; it can only insert parts
    # user: workviz_node
    # from: "%"
    password_file: /etc/workviz/node.password
  merge:                              # workviz merge
    # user: workviz_merge
    # from: "%"
    password_file: /etc/workviz/merge.password
  read:                               # staff; it sees every user's jobs
    # user: workviz_read
    # from: "%"
    password_file: /etc/workviz/read.password
  admin:                              # workviz db migrate
    # user: root
    # password_file: /root/mysql.password   # example
    host: localhost                   # so, on the server, by its socket; else the host above

# In these paths, %n is the node's name.
node:
  # run_dir: /run/workviz             # as in plugstack.conf; best a tmpfs of its own
  # spool_dir: /var/spool/workviz
  # spool_most_mib: 256               # parts that do not fit are dropped, and counted
  # sysfs_root: /sys
  # simulated_sensors: false          # true labels every energy figure as simulated
  # publish_watts: true               # false: no power or energy in users' top, copies or digests
  # sample_seconds: 1
  # stall_seconds: 300                # so long without a completed MPI call is a stall
  # nvml_library: libnvidia-ml.so.1   # for the energy of NVIDIA GPUs; it need not exist; "" for none
  # ship_jitter_seconds: 10           # a node waits a random part of this before it connects
  # ship_retry_seconds: 60
  # clock_difference_seconds: 0.001   # between two nodes, where the kernel has no estimate

merge:
  # deadline_seconds: 600             # a step that still lacks parts then becomes partial
  # keep_days: 7                      # how long after its job's end late parts can complete it
  # digest: auto                      # in a job's comment: on, off, or auto, which heeds PrivateData

report:
  # catalog: /etc/workviz/catalog.yaml    # example; tried before the built-in catalog
  # projects: /etc/workviz/projects.csv   # example; projects and their research areas
  # Examples. Each rate adds its columns to reports.
  # currency: EUR
  # cost_per_node_hour: 0.4           # also cost_per_core_hour and cost_per_gpu_hour
  # cost_per_kwh: 0.25
  # co2_kg_per_kwh: 0.2

# The nodes of each partition, or of `default` for the others. Reports ask Slurm for what is not
# given here. `cores` counts CPUs as Slurm does. A step that reads more than `max_watts` a node
# (20000 unless given) is taken to have no energy reading. Examples:
partitions:
  # default: { cores: 128, max_watts: 850 }
  # gpu: { cores: 32, gpus: 4, max_watts: 3000 }
