package sdk

// GetState reads a key of a saved script's durable memory. An absent one gives the zero value.
func GetState[Value any](key string) (Value, error) {
	return Call[Value]("state_get", map[string]string{"key": key})
}

// SetState commits a key's value. A nil value deletes the key.
func SetState(key string, value any) error {
	_, err := Call[any]("state_set", map[string]any{"key": key, "value": value})
	return err
}
