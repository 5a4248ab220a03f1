//go:build unix

package apps

// SwaggerUI shows the API of a workshop, whose operations and schemas are keyed by name in /openapi.json. Questions are
// JS expressions over `spec`, that file, and `operations`, each with its method and path, in the order of the page.
var SwaggerUI = declare(App{
	Name:  "swagger-ui",
	Needs: []string{"npm:swagger-ui-dist@5.36.0", "apt:python3"},
	Seed:  `cp "$APP"/node_modules/swagger-ui-dist/swagger-ui.css "$APP"/node_modules/swagger-ui-dist/swagger-ui-bundle.js . && node seed.cjs`,
	Serve: `python3 -m http.server --bind 127.0.0.1 "$PORT"`,
	Ready: "/",
	Ask: `node -p "const spec = require('./openapi.json'), operations = spec.tags.flatMap(({name}) => Object.entries(spec.paths)
		.flatMap(([path, methods]) => Object.entries(methods).map(([method, rest]) => ({path, method: method.toUpperCase(), ...rest})))
		.filter(({tags}) => tags[0] == name)); [$1].flat().join('\n')"`,
})

// SwaggerUI3 is the same in an older design.
var SwaggerUI3 = declare(SwaggerUI.inVersion("swagger-ui-3", "npm:swagger-ui-dist@3.20.9", "apt:python3"))
