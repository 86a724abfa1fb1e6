package rankstest

import "testing"

// OpenMPISettings returns the environment that keeps mpirun on this host, with shared memory between the ranks and
// loopback to the launcher.
func OpenMPISettings(t *testing.T) []string {
	return []string{
		"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_oob_tcp_if_include=lo", "OMPI_MCA_plm=isolated",
		// Containers run as root, and may forbid one process to read another's memory.
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_btl_vader_single_copy_mechanism=none",
		// Other tests are running too.
		"OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_hwloc_base_binding_policy=none", "OMPI_MCA_mpi_yield_when_idle=1",
		"OMPI_MCA_orte_tmpdir_base=" + t.TempDir(),
	}
}
