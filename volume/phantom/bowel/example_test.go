package bowel_test

import (
	"context"
	"fmt"
	"log"

	"github.com/clew/clew/volume/phantom/bowel"
	"github.com/clew/clew/volume/prepare"
)

func Example() {
	scan, err := bowel.Simulate(bowel.Options{Seed: 1, LengthMM: 600})
	if err != nil {
		log.Fatal(err)
	}
	subject := prepare.Subject{CTVolume: scan.CT, SegVolume: scan.Mask, Centerline: scan.Centerline}
	cases, _, err := prepare.Cases(context.Background(), []prepare.Subject{subject}, prepare.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(cases), "case, with a true centreline:", cases[0].Centerline != nil)
	// Output: 1 case, with a true centreline: true
}
