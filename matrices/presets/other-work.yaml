# Before a test starts on nodes directly, `isolate` and `certify` check that nothing else runs there.
# Programs that start processes on the nodes that they are given:
direct: [ssh, pdsh, clush, mpirun, mpiexec]
# A command that has one of these too is placed by a scheduler, which keeps it apart from other work:
scheduled: [srun, sbatch, salloc, qsub, bsub, flux, kubectl]
