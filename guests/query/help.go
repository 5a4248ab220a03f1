package query

import _ "embed"

// Help is the language on one page, for agents.
//
//go:embed help.txt
var Help string
