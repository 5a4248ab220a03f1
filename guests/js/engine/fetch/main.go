// Command fetch puts the JavaScript engine in the folder that it is given.
package main

import (
	"context"
	"log"
	"os"

	"glovebox/guests/js/engine"
)

func main() {
	if err := engine.Fetch(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
