// Command fetch puts Idiomorph in the folder that it is given.
package main

import (
	"context"
	"log"
	"os"

	"glovebox/cmd/glovebox/internal/dashboard/morph"
)

func main() {
	if err := morph.Fetch(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
