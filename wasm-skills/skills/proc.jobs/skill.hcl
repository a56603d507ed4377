module = "core.wasm"
domain = "process"

param "action" {
  type        = "string"
  description = "What to do"
  default     = "list"
  choices     = ["start", "list", "output", "stop"]
}

param "command" {
  type        = "list"
  description = "For start: the program and its arguments, one word each"
  required    = false
}

param "id" {
  type        = "int"
  description = "For output and stop: the job"
  required    = false
  positional  = false
}

param "dir" {
  type        = "path"
  description = "For start: folder to run in"
  required    = false
  positional  = false
}

request {
  exec "**" {
    read    = ["**"]
    write   = ["**"]
    git     = true
    network = true # and so any http block and port that a grant names
  }
}
