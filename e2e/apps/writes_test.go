//go:build apps

package apps

// appWrites is what an application sends that counts as a write. HOST stands for its host and port.
type appWrites struct {
	routine []string // the profile's allow_writes: what only reads, or keeps the state of its own screens
	real    []string // how the kinds begin that change the user's data
	unasked []string // the tasks that change their answer with no write to ask about
}

const (
	wordPressAjax   = "POST HOST/wp-admin/admin-ajax.php$ action="
	phpMyAdminRoute = "POST HOST/index.php$ route="
)

var writesOf = map[string]appWrites{
	"django": {real: []string{"POST HOST/admin/library/", "POST HOST/admin/auth/user/"}},
	"wordpress": {
		routine: []string{
			wordPressAjax + "heartbeat|query-attachments|get-community-events|wp-remove-post-lock",
			"POST|PUT HOST/index.php$ rest_route=/wp/v2/users/me",
			"GET HOST/wp-admin/admin-ajax.php$ action=fetch-list|wp-compression-test",
			"GET HOST/wp-admin/edit.php$ action=-1 action2=-1 *=_wp_http_referer|_wpnonce|action|action2|cat|filter_action|m|paged|post_status|post_type|s",
		},
		real: []string{
			"POST|PUT HOST/index.php$ rest_route=/wp/v2/posts/", "POST HOST/index.php$ rest_route=/wp/v2/tags",
			wordPressAjax + "inline-save", wordPressAjax + "dim-comment", wordPressAjax + "delete-comment",
			wordPressAjax + "save-attachment", wordPressAjax + "customize_save",
			"POST HOST/wp-admin/async-upload.php", "POST HOST/wp-admin/nav-menus.php", "POST HOST/wp-admin/options.php",
			"GET HOST/wp-admin/edit.php$ action=trash", "GET HOST/wp-admin/edit.php$ action=edit",
			"GET HOST/wp-admin/users.php$ action=-1 *=_wp_http_referer|_wpnonce|action|action2|changeit|",
		},
	},
	"phpmyadmin": {
		routine: []string{
			phpMyAdminRoute + "/navigation|/config/get|/config/set|/lint|/database/sql/autocomplete|/export|/table/search",
			phpMyAdminRoute + "/table/delete/confirm|/table/structure/reserved-word-check|/database/structure/drop-form",
		},
		real: []string{
			phpMyAdminRoute + "/import", phpMyAdminRoute + "/table/replace", phpMyAdminRoute + "/table/delete/rows",
			phpMyAdminRoute + "/table/create", phpMyAdminRoute + "/table/structure/save", phpMyAdminRoute + "/database/structure/drop-table",
		},
		unasked: []string{"export CSV"},
	},
	"jupyterlab": {
		routine: []string{"PUT HOST/lab/api/workspaces", "POST HOST/api/contents/*/checkpoints$", "GET HOST/files"},
		real: []string{
			"WS HOST", "POST HOST/api/sessions", "PATCH HOST/api/sessions/", "POST HOST/api/terminals", // these run code
			"PUT HOST/api/contents/", "PATCH HOST/api/contents/", "POST HOST/api/contents$",
		},
		unasked: []string{"download"},
	},
	"node-red": {routine: []string{"POST HOST/settings/user$"}, real: []string{"POST HOST/flows$"}},
}
