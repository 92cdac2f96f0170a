# Copy this file to the system's configuration directory, or name it in $WORKVIZ_CONF.
# Only `cluster` is required. A commented key shows its default, unless it is marked as an example.
# An unknown key is an error. A relative path starts at this file's folder.

# The ClusterName in slurm.conf.
cluster: example

database:
  # host: localhost                   # compute nodes must reach the server by this name
  # port: 3306
  # socket: /run/mysqld/mysqld.sock   # example; used when the host is localhost
  # name: workviz
  # slurm_name: slurm_acct_db         # Slurm's database (StorageLoc), if it is on this server
  # timeout_seconds: 10               # how long to wait for the server, or the merge for a locked row
  # require_tls: false                # true verifies the server, and makes the accounts need TLS
  # tls_ca: /etc/workviz/ca.pem       # example; implies require_tls. The default is the system's CAs
  # retention_days: 730               # example; `workviz db purge` deletes what is older

  # `workviz db migrate` creates the accounts node, merge and read. Each may connect only from hosts
  # that match its `from`, a MySQL host pattern; migrate removes that user's accounts for other hosts.
  # The password is the first line of `password_file`. For a new user, migrate creates that file if
  # it is missing.
  node:                               # for workviz-node; it can insert, but not read
    # user: workviz_node
    # from: "%"
    password_file: /etc/workviz/node.password
  merge:                              # for workviz merge
    # user: workviz_merge
    # from: "%"
    password_file: /etc/workviz/merge.password
  read:                               # for staff; it sees every user's jobs
    # user: workviz_read
    # from: "%"
    password_file: /etc/workviz/read.password
  admin:                              # the existing account that workviz db migrate connects as
    # user: root
    # password_file: /root/mysql.password   # example
    host: localhost                   # use the local socket; remove this line to use database.host

# For workviz-node, on compute nodes. In paths, %n is the node's name.
node:
  # run_dir: /run/workviz             # must equal run_dir in plugstack.conf; best a tmpfs of its own
  # spool_dir: /var/spool/workviz     # results wait here until they are sent to the database
  # spool_most_mib: 256               # results that do not fit are dropped, and counted
  # sysfs_root: /sys                  # where to look for sensors and network ports
  # simulated_sensors: false          # true labels every energy figure as simulated
  # publish_watts: true               # false hides power and energy from users; set it on every host
  # sample_seconds: 1                 # time between readings of the sensors
  # stall_seconds: 300                # report a stall if no rank completes an MPI call for this long
  # nvml_library: libnvidia-ml.so.1   # reads NVIDIA GPUs' use and energy, if it exists; "" never loads it
  # ship_jitter_seconds: 10           # wait a random time up to this before sending, to spread load
  # ship_retry_seconds: 60            # time between attempts while the database cannot be reached
  # clock_difference_seconds: 0.001   # how far nodes' clocks differ, if the kernel has no estimate

merge:
  # deadline_seconds: 600             # mark a step partial if a node's results are this late
  # keep_days: 7                      # accept late results for this long after the job's end
  # digest: auto                      # write each job's figures to its comment in Slurm: on, off,
  #                                   # or auto, which is on unless Slurm has PrivateData=jobs

findings:
  # least_seconds: 300                # a shorter job gets no verdict, and no advice
  # least_useful_percent: 65          # a job is wasteful if less of its CPU time than this did work
  # least_gpu_percent: 15             # one with GPUs is wasteful if they were busy no more than this
  # least_memory_percent: 25          # advise a smaller request of memory if it used less than this
  # least_time_percent: 10            # and a shorter time limit if it used no more than this
  # least_scaling_percent: 70         # `workviz scaling` recommends the largest size that is this efficient

report:
  # catalog: /etc/workviz/catalog.yaml    # example; your applications, tried before the built-in ones
  # projects: /etc/workviz/projects.csv   # example; projects and their research areas
  # These are examples. Each rate that you give adds its columns to reports.
  # currency: EUR
  # cost_per_node_hour: 0.4           # also cost_per_core_hour, cost_per_gpu_hour and cost_per_billing_hour
  # cost_per_kwh: 0.25
  # co2_kg_per_kwh: 0.2

# `workviz serve`, through which users see their jobs without the read password.
serve:
  # url: https://slurmdb.example.org:6830   # example; where commands find it. $WORKVIZ_URL overrides it
  # tls_ca: /etc/workviz/ca.pem       # example; what commands verify it with. The default is the system's CAs
  # user: workviz                     # whom it runs as, by name or uid; only that uid can decode a command's credential
  # munge_socket: /run/munge/munge.socket.2   # example; the default is MUNGE's own
  # listen: 0.0.0.0                   # example; an address of this host. Setting it makes the merge keep roll-ups
  # port: 6830
  # tls_certificate: /etc/workviz/server.pem  # example; these two are required off loopback
  # tls_key: /etc/workviz/server.key          # example
  # proxy_socket: /run/workviz-serve/socket   # example; for the web server that lets browsers log in
  # proxy_user: www-data              # whom that web server runs as; only its X-Remote-User is believed

# For `workviz advise`.
advise:
  # from: Support <support@example.org>   # example; --mail needs it
  # domain: example.org               # example; letters go to USER@domain, or without it to USER
  # sendmail: /usr/sbin/sendmail
  # letter: /etc/workviz/letter.txt   # example; a template in place of the built-in one
  # opt_out: /etc/workviz/opt-out.txt # example; users who get no letters, one on each line
  # sent: /var/lib/workviz/advised    # where it notes who was written to, and when
  # quiet_days: 27                    # nobody gets a second letter within this time; a monthly round clears it
  # least_core_hours: 100             # a smaller saving is not worth a letter

# The size of a node in each partition; `default` stands for the partitions not listed. Reports ask
# Slurm for what is not given here. `cores` counts CPUs as Slurm does. A step's energy reading is
# ignored if it comes to more than `max_watts` a node (20000 by default). A partition may have
# rates of its own, in place of those under `report`. Run `workviz db migrate` after a change, to
# update the SQL views. These are examples.
partitions:
  # default: { cores: 128, memory_gib: 256, max_watts: 850 }
  # gpu: { cores: 32, gpus: 4, max_watts: 3000, cost_per_node_hour: 2.5 }
