//go:build unix

package apps

// WordPressThemes is the blog with a second theme installed.
var WordPressThemes = declare(WordPress.inVersion("wordpress-themes", append([]string{"deb:wordpress-theme-twentytwentythree=6.1.*"}, WordPress.Needs...)...))
