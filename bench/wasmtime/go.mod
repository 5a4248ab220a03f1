module glovebox/bench/wasmtime

go 1.26.0

require github.com/bytecodealliance/wasmtime-go v0.39.0
