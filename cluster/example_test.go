package cluster_test

import (
	"fmt"
	"log"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/cluster"
	"github.com/clew/clew/graph"
)

// Each rank has a sample of its own, and all get the gradient of the mean loss. Under mpirun -n 2 it would be 3.
func Example() {
	err := cluster.Run(func(group *cluster.Group) error {
		g := G.NewGraph()
		w := G.NewScalar(g, G.Float32, G.WithName("w"), G.WithValue(float32(2)))
		sample := G.NewConstant(float32(group.Rank()))
		share := G.NewConstant(1 / float32(group.Size()))
		loss := G.Must(G.Mul(G.Must(G.Square(G.Must(G.Sub(w, sample)))), share))

		gradients, err := graph.Grad(loss, w)
		if err != nil {
			return err
		}
		if gradients, err = group.Sum(gradients...); err != nil {
			return err
		}
		program, err := graph.Compile(g, graph.Only(gradients...))
		if err != nil {
			return err
		}
		defer program.Close()
		if err := program.RunAll(); err != nil {
			return err
		}
		fmt.Println(gradients[0].Value())
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 4
}
