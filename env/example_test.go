package env_test

import (
	"fmt"
	"log"

	"github.com/clew/clew/env"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

func ExampleRunner() {
	c, err := phantom.Generate(phantom.Options{Size: 40})
	if err != nil {
		log.Fatal(err)
	}
	e, err := env.New([]*volume.Case{c}, env.Default(), env.Options{Lanes: 2})
	if err != nil {
		log.Fatal(err)
	}
	defer e.Close()
	runner, err := env.NewRunner(e)
	if err != nil {
		log.Fatal(err)
	}

	// The first lane moves one voxel. The second stands still, which fails.
	result, err := runner.Step([]float32{0.5, 0.5, 0.625, 0.5, 0.5, 0.5})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(result.Observation), result.Cause, result.Terms["failure"])
	// Output: 3072 [running zero_move] [0 -40]
}
