//go:build apps

package apps

// appWrites is what an application sends that counts as a write. HOST stands for its host and port.
type appWrites struct {
	routine []string // the profile's allow_writes: what only reads, or keeps the state of its own screens
	real    []string // how the kinds begin that change the user's data
	unasked []string // the tasks that change their answer with no write to ask about
}

var writesOf = map[string]appWrites{
	"django":     {},
	"wordpress":  {routine: []string{"POST HOST/wp-admin/admin-ajax.php$ action=heartbeat"}},
	"phpmyadmin": {},
	"jupyterlab": {routine: []string{"PUT HOST/lab/api/workspaces"}},
	"node-red":   {},
}
