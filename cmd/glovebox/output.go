package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"glovebox"
	"glovebox/guests"
	"glovebox/hostfuncs"
	"glovebox/internal/artifacts"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/format"
	"glovebox/internal/health"
	"glovebox/internal/runs"
	"glovebox/internal/runs/sandbox"
	"glovebox/runtime/fault"
)

// flushDelay is the longest that a row waits in the buffer of standard output.
const flushDelay = 100 * time.Millisecond

// commandLine is the caller of the runs that a command makes itself.
var commandLine = hostfuncs.Caller{Client: "cli", Operator: true}

// runFlags are those of the commands that run one guest and print its result.
type runFlags struct {
	input, format  string
	report, dryRun bool
	whenEmpty      string // a note for a run that gives no rows
}

func (r *runFlags) addTo(command *cobra.Command) {
	addInputFlag(command, &r.input)
	command.Flags().BoolVar(&r.dryRun, "dry-run", false, "send no write and change nothing; list what it would do, and the meta that holds it to that")
	r.addOutputTo(command)
}

func (r *runFlags) addOutputTo(command *cobra.Command) {
	command.Flags().BoolVar(&r.report, "report", false, "print the run report in place of the result")
	addFormatFlag(command, &r.format, format.Names[0])
}

func addFormatFlag(command *cobra.Command, name *string, fallback string) {
	command.Flags().StringVar(name, "format", fallback, "print as `FORMAT`: "+strings.Join(format.Names, ", "))
	_ = command.RegisterFlagCompletionFunc("format", oneOf(format.Names...))
}

// execute runs a guest in a fresh session.
func (r *runFlags) execute(ctx context.Context, flags *sharedFlags, source guests.Source) error {
	return r.print(flags, func(box *glovebox.Glovebox, job runs.Job) (*runs.Report, error) {
		job.Source = source
		return box.Parts().Executor.Execute(ctx, commandLine.Client, job), nil
	})
}

// print gives run a job whose rows stream to standard output, and whose logs
// and progress go to standard error.
func (r *runFlags) print(flags *sharedFlags, run func(*glovebox.Glovebox, runs.Job) (*runs.Report, error)) error {
	writer, err := format.NewWriter(os.Stdout, r.format)
	if err != nil {
		return withUsageStatus(err)
	}
	input, err := format.ReadInput(r.input)
	if err != nil {
		return withUsageStatus(err)
	}
	box, err := flags.open()
	if err != nil {
		return err
	}
	defer box.Close()
	flags.warnIfNoneSelected(box.Profile())

	out := &rowStream{writer: writer}
	notes := newStatusLine(os.Stderr)
	job := runs.Job{Input: input, DryRun: r.dryRun, Progress: notes.progress, Stored: func(file artifacts.Saved) {
		notes.println("stored: " + cmp.Or(file.Path, fmt.Sprintf("copy it out with `%s`", flags.commandText("artifacts", "export", file.Artifact))))
	}}
	if !r.report {
		job.Log = notes.println
		job.Emit = out.row
		job.Flush = out.flushNow
	}
	job.AtEnd = r.report || !writer.Streams()
	stopAnnouncing := flags.announceOwn(box, notes)
	report, err := run(box, job)
	stopAnnouncing()
	notes.clear()
	if err != nil {
		return err
	}
	for _, note := range report.Incomplete {
		notes.println("incomplete: " + note)
	}
	for _, note := range report.Carried {
		notes.println("carried over: " + note)
	}
	for _, heal := range report.Healed {
		notes.println("healed: " + string(heal))
	}
	for _, reason := range report.Health.Reasons {
		if !strings.HasPrefix(reason, sandbox.EndedWith) { // the error says that
			notes.println("degraded: " + reason)
		}
	}
	if r.report {
		err = out.finish(plainjson.Must(report))
	} else {
		err = out.finish(report.Result)
	}
	if err == nil {
		box.Parts().Executor.Delivered(report)
	}
	if report.DryRun != nil && !r.report && report.FuelUsed > 0 {
		fmt.Fprintf(os.Stderr, "\nDry run: no write was sent, and nothing was changed.\n%s", report.DryRun.Describe())
		words := []string{"scripts", "save", "NAME", "--from-dry-run", report.RunID}
		if report.Error == nil {
			fmt.Fprintf(os.Stderr, "`%s` saves it, held to that meta.\n", flags.commandText(words...))
		} else {
			fmt.Fprintf(os.Stderr, "`%s` saves it, if JSON has all of its `writes`.\n", flags.commandText(append(words, "--meta", "JSON")...))
		}
	}
	if report.Error != nil {
		return runFailure(flags, report)
	}
	if r.whenEmpty != "" && writer.Rows() == 0 {
		notes.println(r.whenEmpty)
	}
	if err == nil && report.Health.Status == health.Degraded {
		return exitError{status: exitDegraded}
	}
	return err
}

// runFailure points to the run's record, and tells a script's own invalid call from a wrong command line.
func runFailure(flags *sharedFlags, report *runs.Report) error {
	failure := *report.Error
	if report.RunID != "" && report.HostCalls > 0 && report.Status == sandbox.Failure {
		failure.Next += fmt.Sprintf("\nrun: `%s` shows what it did and saw; `%s` tries a fix offline.",
			flags.commandText("runs", "show", report.RunID), flags.commandText("replay", report.RunID, "FILE"))
	}
	if failure.Code == fault.Invalid {
		return exitError{exitFailed, &failure}
	}
	return &failure
}

// rowStream passes rows on in batches, yet keeps none waiting for long. It is safe for concurrent use.
type rowStream struct {
	mu     sync.Mutex
	writer *format.Writer
	flush  *time.Timer // nil while nothing waits
}

func (s *rowStream) row(row json.RawMessage) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.flush == nil {
		s.flush = time.AfterFunc(flushDelay, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.flush != nil {
				s.flush = nil
				_ = s.writer.Flush() // the next write reports it
			}
		})
	}
	return outputError(s.writer.Row(row))
}

func (s *rowStream) flushNow() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return outputError(s.writer.Flush())
}

// finish writes value if there were no rows, and completes the output.
func (s *rowStream) finish(value json.RawMessage) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flush = nil
	if s.writer.Rows() == 0 && len(value) > 0 {
		err = s.writer.Value(value)
	}
	return outputError(errors.Join(err, s.writer.Close()))
}

// outputError explains a failure to write standard output, and passes on any other error or nil.
func outputError(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fault.New(fault.Cancelled, "cannot write the output: %v", failed).Try("Check that its reader is still there and the disk is not full.")
	}
	return err
}

// printValue prints a value of our own making in the named format.
func printValue(formatName string, value any) error {
	writer, err := format.NewWriter(os.Stdout, formatName)
	if err != nil {
		return withUsageStatus(err)
	}
	return (&rowStream{writer: writer}).finish(plainjson.Must(value))
}
