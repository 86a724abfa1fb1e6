package ranks

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"
)

const (
	patienceVariable = "CLEW_RANK_TIMEOUT"
	defaultPatience  = 30 * time.Second
)

// Launched is Run for the job that an MPI launcher has started this process in. With no launcher, or one rank, job
// gets a nil Group, and MPI is never started.
func Launched(job func(*Group) error) error {
	size, launched := announcedSize()
	if !launched || size == 1 {
		return job(nil)
	}
	patience, err := readPatience()
	if err != nil {
		return err
	}
	t, err := startMPI(patience)
	switch {
	case err != nil:
		return err
	case size > 0 && t.Size() != size:
		// Each process would otherwise take itself for rank 0, and do the whole job.
		return fmt.Errorf("the launcher started %d ranks, but MPI sees %d: use the mpirun of the MPI that this program was built with", size, t.Size())
	case t.Size() == 1:
		return Run(t, patience, func(*Group) error { return job(nil) })
	}
	return Run(t, patience, job)
}

// announcedSize returns the number of ranks that a launcher has put in the environment, or 0 if it gave none.
func announcedSize() (size int, launched bool) {
	isSet := func(name string) bool { return os.Getenv(name) != "" }
	// Open MPI; MPICH, Intel MPI and Slurm's PMI-2; PMIx; HPE's launcher. A Slurm step with none of them is not an MPI job.
	if !slices.ContainsFunc([]string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK", "PALS_RANKID"}, isSet) {
		return 0, false
	}
	names := []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}
	if i := slices.IndexFunc(names, isSet); i >= 0 {
		size, _ = strconv.Atoi(os.Getenv(names[i]))
	}
	return size, true
}

func readPatience() (time.Duration, error) {
	text := os.Getenv(patienceVariable)
	if text == "" {
		return defaultPatience, nil
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || !(seconds >= 1 && seconds <= 1e6) {
		return 0, fmt.Errorf("%s is %q: give a number of seconds from 1 to 1000000", patienceVariable, text)
	}
	return time.Duration(seconds * float64(time.Second)), nil
}
