// Package released has only tests. They hold Clew to the files that its releases have written: a case, a policy
// and a checkpoint for each format version, which must go on opening. Only the case has a version 2.
//
// Once a version is released its folder in testdata never changes. For a new version of all three, add its name to
// releases. Until it is released, with a Python that has torch and safetensors, this writes it afresh:
//
//	go test ./internal/checks/released -update -python python3
package released
