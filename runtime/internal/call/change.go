package call

import "time"

// Item is one change, or many that are summed up, as a person is shown them.
type Item struct {
	// Text is one line, such as "create src/a.go".
	Text string
	// Notes are lines that belong under it: what a count must not hide, or commits and refs.
	Notes []string
	// Diff is that of an item's only change. It is empty if they are summed up.
	Diff  string
	Paths []string
}

// Author says, in words for the list of changes, who wanted one and what made it.
type Author struct{ Who, What string }

// Applied is a change that is on record for undoing.
type Applied struct {
	Time time.Time
	Author
	// Summary holds the first lines of what was shown, and Paths counts all that changed.
	Summary []string
	Paths   int
	// TooLarge says that it cannot be undone.
	TooLarge bool
}
