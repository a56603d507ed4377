package bert

import "golang.org/x/sys/cpu"

func tile(out, a, b []float32, outStep, aRowStep, aColumnStep, bStep, depth int) {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		vectorTile(&out[0], &a[0], &b[0], outStep, aRowStep, aColumnStep, bStep, depth)
	} else {
		plainTile(out, a, b, outStep, aRowStep, aColumnStep, bStep, depth)
	}
}

//go:noescape
func vectorTile(out, a, b *float32, outStep, aRowStep, aColumnStep, bStep, depth int)
