package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"glovebox/configs"
	"glovebox/safety"
	"glovebox/safety/confine"
	"glovebox/safety/writes"
)

func init() {
	register(func(flags *sharedFlags) *cobra.Command {
		command := &cobra.Command{
			Use:     "policy",
			Short:   "Explain the profile in force",
			Example: "  glovebox policy check https://example.com/ http://localhost:3000/\n  glovebox policy check --method POST https://example.com/cart\n  glovebox policy show --profile readonly",
			Args:    cobra.NoArgs,
			RunE: func(command *cobra.Command, _ []string) error {
				return usageError(command, errors.New("policy needs check, show or schema"))
			},
		}
		command.AddCommand(checkPolicyCommand(flags), showPolicyCommand(flags), &cobra.Command{
			Use:   "schema",
			Short: "Print the JSON Schema of a config file",
			Args:  cobra.NoArgs,
			RunE: func(*cobra.Command, []string) error {
				schema, err := configs.Schema()
				if err == nil {
					_, err = os.Stdout.Write(schema)
				}
				return outputError(err)
			},
		})
		return command
	})
}

func showPolicyCommand(flags *sharedFlags) *cobra.Command {
	var formatName string
	command := &cobra.Command{Use: "show", Short: "Print the profile, with all that it inherits and all that overrides it", Args: cobra.NoArgs}
	addFormatFlag(command, &formatName, "json")
	command.RunE = func(*cobra.Command, []string) error {
		profile, err := flags.loadProfile()
		if err != nil {
			return err
		}
		return printValue(formatName, profile.Effective())
	}
	return command
}

func checkPolicyCommand(flags *sharedFlags) *cobra.Command {
	var request requestFlags
	var signedIn []string
	command := &cobra.Command{
		Use:   "check URL...",
		Short: "Say whether each URL may be visited or written to, with no lookup or connection; - reads URLs from standard input",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, urls []string) error {
			profile, err := flags.loadProfile()
			if err != nil {
				return err
			}
			if i := slices.Index(urls, "-"); i >= 0 {
				listed, err := readURLs(command.Context())
				if err != nil {
					return withUsageStatus(err)
				}
				urls = slices.Replace(urls, i, i+1, listed...)
			}
			sent, err := request.parse()
			if err != nil {
				return usageError(command, err)
			}
			mark, err := markOfSites(signedIn)
			if err != nil {
				return usageError(command, err)
			}
			return printDecisions(profile.Policy.Confine(mark), sent, urls)
		},
	}
	request.addTo(command)
	command.Flags().StringSliceVar(&signedIn, "signed-in", nil, "judge as for a run that has used a sign-in to these `sites`")
	return command
}

// markOfSites returns the mark of a sign-in to some hosts or URLs, which is zero for none.
func markOfSites(sites []string) (confine.Mark, error) {
	if len(sites) == 0 {
		return "", nil
	}
	origins := make([]string, len(sites))
	for i, site := range sites {
		if origins[i] = cmp.Or(safety.OriginOf(site), safety.OriginOf("https://"+site)); origins[i] == "" {
			return "", fmt.Errorf("--signed-in: got %.80q, want a site like example.com", site)
		}
	}
	return confine.OfURLs(origins...), nil
}

// readURLs reads one URL from each line of standard input that is neither blank nor a comment.
func readURLs(ctx context.Context) (urls []string, err error) {
	text, err := readStdin(ctx)
	if err == nil {
		text, _, err = transform.Bytes(textunicode.BOMOverride(transform.Nop), text)
	}
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			urls = append(urls, line)
		}
	}
	return urls, err
}

func printDecisions(policy *safety.Policy, request writes.Request, urls []string) error {
	out := bufio.NewWriter(os.Stdout)
	var verdict error
	for _, url := range urls {
		request.URL = url
		mode, decision := decideRequest(policy, request)
		if url == "" || strings.ContainsFunc(url, func(r rune) bool { return !unicode.IsPrint(r) }) {
			url = strconv.Quote(url) // one line each, whatever the URL holds
		}
		line := string(mode) + " " + decision.Rule + " " + url
		if !decision.Allowed {
			line += " - " + decision.Reason + ". " + decision.Next
		}
		if mode == safety.DenyWrite {
			verdict = exitError{status: exitDenied}
		}
		_, _ = out.WriteString(policy.RedactString(line) + "\n") // Flush reports it
	}
	if err := out.Flush(); err != nil {
		return outputError(err)
	}
	return verdict
}
