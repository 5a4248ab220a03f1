package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"glovebox/guests/sdk"
)

var kept [][]byte

func main() {
	sdk.Main(func(what string) (any, error) {
		switch what {
		case "surroundings":
			_, err := os.ReadDir("/")
			return map[string]any{"args": os.Args, "environment": len(os.Environ()), "files": err == nil}, nil
		case "documents":
			return documents()
		case "abandon":
			ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
			defer cancel()
			_, err := sdk.CallContext[any](ctx, "sleep", map[string]int{"ms": 1e7})
			return fmt.Sprint(err), nil
		case "count":
			count, err := sdk.GetState[int]("count")
			if err != nil {
				return nil, err
			}
			if count == nil {
				count = new(int)
			}
			return *count, sdk.SetState("count", *count+1)
		case "notes":
			sdk.Emit(1)
			sdk.Progress(1, 2)
			sdk.Incomplete("the rest")
			fmt.Fprintln(os.Stderr, "a line")
		case "unknown operation":
			return sdk.Call[any]("teleport", nil)
		case "panic":
			panic("no luck")
		case "spin":
			for {
			}
		case "bloat":
			for {
				kept = append(kept, make([]byte, 8<<20))
			}
		}
		return nil, nil
	})
}

// documents reads more of them than the host will hold.
func documents() (texts []string, err error) {
	docs := make([]*sdk.Document, 4)
	for i := range docs {
		if docs[i], err = sdk.ParseHTML(fmt.Sprint("<p>", i), ""); err != nil {
			return nil, err
		}
	}
	for _, doc := range docs {
		text, err := doc.Text(false)
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}
