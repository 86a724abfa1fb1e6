package train_test

import (
	"context"
	"fmt"
	"log"

	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

func ExampleTrainer() {
	c, err := phantom.Generate(phantom.Options{Size: 40})
	if err != nil {
		log.Fatal(err)
	}
	trainer, err := train.New([]*volume.Case{c}, train.DefaultConfig(), train.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer trainer.Close()

	metrics, err := trainer.Iterate(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(trainer.Config().Network, metrics.Steps)
	// Output: small 1024
}
