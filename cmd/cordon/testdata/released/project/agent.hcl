flow "private" {
  after_reading = ["private/**"]
  network       = "deny"
}

skill "peek" {
  source = "git+file:///tmp/released/upstream//peek"

  grant {
    read = ["notes/**"]
  }
}

skill "style" {
  source = "./skills/style"
}
