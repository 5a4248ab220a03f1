package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"glovebox/cmd/glovebox/internal/demo"
)

func init() {
	register(func(flags *sharedFlags) *cobra.Command {
		var keep bool
		command := &cobra.Command{
			Use:   "demo",
			Short: "Run a guest against a small local shop, dry-run one that writes, then see three bad ones stopped",
			Args:  cobra.NoArgs,
			RunE:  func(command *cobra.Command, _ []string) error { return runDemo(command.Context(), flags, keep) },
		}
		command.Flags().BoolVar(&keep, "keep", false, "keep serving the shop afterwards, until Ctrl-C")
		return command
	})
}

func runDemo(ctx context.Context, flags *sharedFlags, keep bool) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	shop := &http.Server{Handler: demo.Shop()}
	go func() { _ = shop.Serve(listener) }() // it returns only when closed
	defer shop.Close()

	address := listener.Addr().String()
	flags.AllowPrivate = append(flags.AllowPrivate, address)
	box, err := flags.open()
	if err != nil {
		return err
	}
	defer box.Close()
	if err := demo.Tour(ctx, os.Stdout, box, "http://"+address); err != nil || !keep {
		return err
	}
	fmt.Printf("\nThe shop stays at http://%s until Ctrl-C. Scripts reach it with --allow-private %[1]s.\n", address)
	<-ctx.Done()
	return nil
}
