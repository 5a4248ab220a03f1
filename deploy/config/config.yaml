# The server and the workers all read this file, and follow its changes. docs/config.md has the settings.
profiles:
  default: {}
