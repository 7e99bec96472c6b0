#include "support/support.hpp"
#include "unit/extract/node_files.hpp"

namespace gpuforensics::test {

TEST_CASE("clocks") {
  const std::string slow = "System time     : 0.000412000 seconds slow of NTP time\n";
  check_reader_cases({
      {"a slow clock needs time added",
       "c.txt",
       slow + "Leap status     : Normal\n",
       {"clock 412us synchronised"}},
      {"a clock that chrony only compares with itself has no offset",
       "c.txt",
       "Reference ID    : 7F7F0101 ()\n" + slow + "Leap status     : Normal\n",
       {"clock"},
       {"412us", " synchronised"}},
      {"an unsynchronised clock has no offset",
       "c.txt",
       slow + "Leap status     : Not synchronised\n",
       {"clock adrift"}},
      {"timedatectl",
       "t.txt",
       "  Time zone: Asia/Tokyo (JST, +0900)\nSystem clock synchronized: yes\n",
       {"clock Asia/Tokyo synchronised"}},
  });
}

TEST_CASE("versions") {
  check_reader_cases({
      {"the header of nvidia-bug-report",
       "b.log",
       "uname: Linux gpu07.example.org 6.1.0-18-amd64 #1 SMP x86_64 GNU/Linux\n",
       {"type nvidia_bug_report", "gpu07 version kernel 6.1.0-18-amd64"}},
      {"each command runs on its own host",
       "t.txt",
       "ada@login1:~$ ssh gpu07 ofed_info -s\nMLNX_OFED_LINUX-24.10-1.1.4.0:\nada@login1:~$ srun ofed_info "
       "-s\nOFED-internal-25.01-0.6.0:\n",
       {"gpu07 version rdma 24.10-1.1.4.0", "\nversion rdma 25.01-0.6.0"},
       {"login1"}},
      {"only installed packages",
       "d.txt",
       "ii  nvidia-fabricmanager-550   550.127.05-1  amd64\nrc  libnvidia-compute-535:amd64  "
       "535.1.2-0ubuntu1  amd64\n",
       {"version fabric_manager 550.127.05"},
       {"535"}},
      {"pip list",
       "p.txt",
       "Package    Version\n---------- -------\nFlash_Attn 2.6.3\ntorch      2.5.1+cu124\n\nstep 100\n",
       {"version pip:flash-attn 2.6.3", "version torch 2.5.1+cu124"},
       {"step"}},
      {"pip freeze", "r.txt", "a==1\nb @ file:///b\nc==3.0\n", {"version pip:c 3.0"}},
  });
}

TEST_CASE("variables and limits") {
  check_reader_cases({
      {"only diagnostic variables are kept",
       "env.txt",
       "HF_TOKEN=hf_abc\nNCCL_IB_HCA=mlx5_0,mlx5_1\nNVIDIA_API_KEY=xyz\nSLURMD_NODENAME=gpu07\n",
       {"gpu07 setting NCCL_IB_HCA=mlx5_0,mlx5_1"},
       {"hf_abc", "xyz"}},
      {"a batch script",
       "job.sh",
       "#!/bin/bash\nexport NCCL_DEBUG=\"INFO\" # verbose\nexport NCCL_SOCKET_IFNAME=$IF\nsrun train\n",
       {"setting NCCL_DEBUG=INFO"},
       {"IFNAME"}},
      {"ulimit counts kibibytes",
       "u.txt",
       "max locked memory       (kbytes, -l) 64\nopen files                      (-n) 1024\n",
       {"limit.memlock=65536", "limit.nofile=1024"}},
      {"/proc counts bytes",
       "l.txt",
       "Max locked memory         65536                unlimited            bytes\n",
       {"limit.memlock=65536"}},
      {"df -h",
       "df.txt",
       "Filesystem Size Used Avail Use% Mounted on\nshm 64M 64M 0 100% /dev/shm\n",
       {"shm.size=67108864", "shm.used_percent=100"}},
      {"df of a process's own view",
       "df.txt",
       "tmpfs 65536 0 65536 0% /proc/41/root/dev/shm\n",
       {"shm.size=67108864"}},
  });
}

}  // namespace gpuforensics::test
