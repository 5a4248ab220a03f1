profiles:
  default:
    permission: automation
  readonly:
    permission: readonly
  local:
    network:
      allow_private: [localhost, "*.localhost", 127.0.0.0/8]
  full:
    permission: full
