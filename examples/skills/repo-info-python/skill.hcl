command = ["python3", "main.py"]

param "repository" {
  type        = "string"
  description = "The repository, as OWNER/NAME"
}

param "api" {
  type        = "string"
  description = "Address of the API"
  default     = "https://api.github.com"
  positional  = false
}

request {
  http "https://api.github.com/repos/**" {}
}
