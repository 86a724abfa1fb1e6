package prepare_test

import (
	"context"
	"fmt"
	"log"

	"github.com/clew/clew/volume/prepare"
)

func Example() {
	subjects := []prepare.Subject{{CT: "testdata/ct.nii.gz", Seg: "testdata/vessel.nii.gz"}}
	cases, report, err := prepare.Cases(context.Background(), subjects, prepare.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.SpacingMM, "mm, window", report.Window, report.WallFilter)
	fmt.Printf("%v from z = %.0f to %.0f\n", cases[0].Shape, report.Cases[0].Start[2], report.Cases[0].End[2])
	// Output:
	// 2 mm, window [-150 460] edge
	// [31 16 16] from z = 52 to 8
}
