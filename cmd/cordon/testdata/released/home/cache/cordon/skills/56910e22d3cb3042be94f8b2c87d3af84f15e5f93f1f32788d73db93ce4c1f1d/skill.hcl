module = "peek.wasm"

request {
  read = ["notes/**"]
}
