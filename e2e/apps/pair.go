//go:build unix

package apps

// Pair is an application before and after a redesign, in which time its data has changed too.
type Pair struct {
	Old, New App
	Cases    []Case
}

// Case is a saved script that was written for a pair's old version. It learns there, and must then heal or refuse.
type Case struct {
	Name string
	// Script has the site's URL as its input. It returns a text, or rows that are each a list of cells.
	Script string
	// Question is asked before each run, and gives what the script means then. No answer says that it is gone.
	Question string
	// Effect, for a script that changes data, is the question whose answer afterwards stands for its result.
	Effect string
}

// Pairs has every pair by the name of its new version.
var Pairs = map[string]Pair{}

func declarePair(pair Pair) Pair {
	Pairs[pair.New.Name] = pair
	return pair
}

// thenSeeded returns the application with a script that goes on from its seed.
func (a *App) thenSeeded(script string) App {
	changed := *a
	changed.Seed += "\n" + script
	return changed
}
