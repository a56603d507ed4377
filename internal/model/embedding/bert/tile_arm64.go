package bert

func tile(out, a, b []float32, outStep, aRowStep, aColumnStep, bStep, depth int) {
	vectorTile(&out[0], &a[0], &b[0], outStep, aRowStep, aColumnStep, bStep, depth)
}

//go:noescape
func vectorTile(out, a, b *float32, outStep, aRowStep, aColumnStep, bStep, depth int)
