//go:build unix

package apps

// Django is the admin site of a lending library. Questions are SQL.
var Django = declare(App{
	Name:   "django",
	Needs:  []string{"conda:python=3.12", "conda:django=6.0.3"},
	Seed:   `python manage.py migrate --run-syncdb && python manage.py shell -c 'import seed'`,
	Serve:  `python manage.py runserver --noreload "127.0.0.1:$PORT"`,
	Ready:  "/admin/login/",
	Ask:    `python -c 'import sqlite3, sys; [print(*row, sep="\t") for row in sqlite3.connect("db.sqlite3").execute(sys.argv[1])]' "$1"`,
	SignIn: []Step{open("/admin/login/"), submit("#id_username", User, "#id_password", Password)},
	Pages:  djangoPages,
	Tasks:  djangoTasks,
})

// Django3 is the same in an older design.
var Django3 = declare(func() App {
	app := Django.inVersion("django-3", "conda:python=3.10", "deb:python3-django=3:3.2.*", "deb:python3-asgiref", "deb:python3-sqlparse", "deb:python3-tz", "apt:libjs-jquery")
	const path = `export PYTHONPATH="$APP/usr/lib/python3/dist-packages"; `
	app.Seed = path + app.Seed
	app.Serve = path + app.Serve
	return app
}())
