// Package must ends a benchmark whose set-up fails.
package must

// Do panics on an error.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// Get returns a value that came with no error.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}
