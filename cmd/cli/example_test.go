package cli_test

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/clew/clew/cmd/cli"
)

func ExampleRun() {
	status := cli.Run(context.Background(), []string{"trian", "--json"}, os.Stdout, io.Discard)
	fmt.Println(status)
	// Output:
	// {
	//   "error": "unknown command \"trian\"; did you mean train?"
	// }
	// 2
}
