package bert

// A product is computed in tiles of this size, which fit the processor's registers.
const (
	tileRows    = 4
	tileColumns = 16
)

// matrix is a view of data. The steps lead to the next row and the next column.
type matrix struct {
	data                               []float32
	rows, columns, rowStep, columnStep int
}

func newMatrix(rows, columns int) matrix {
	return matrix{make([]float32, rows*columns), rows, columns, columns, 1}
}

func (m matrix) row(i int) []float32 { return m.data[i*m.rowStep:][:m.columns] }

// band is count rows, from first on.
func (m matrix) band(first, count int) matrix {
	return matrix{m.data[first*m.rowStep:], count, m.columns, m.rowStep, m.columnStep}
}

func (m matrix) transposed() matrix {
	return matrix{m.data, m.columns, m.rows, m.columnStep, m.rowStep}
}

// multiply sets out to the product of b with as many of a's columns as b has rows.
// out is made of whole tiles, and only a may be transposed.
func multiply(out, a, b matrix) {
	for i := 0; i < out.rows; i += tileRows {
		for j := 0; j < out.columns; j += tileColumns {
			// Assembly checks no bounds, so each slice is cut here to the last number that it touches.
			outTile := out.data[i*out.rowStep+j:][:(tileRows-1)*out.rowStep+tileColumns]
			aRows := a.data[i*a.rowStep:][:(tileRows-1)*a.rowStep+(b.rows-1)*a.columnStep+1]
			bColumns := b.data[j:][:(b.rows-1)*b.rowStep+tileColumns]
			tile(outTile, aRows, bColumns, out.rowStep, a.rowStep, a.columnStep, b.rowStep, b.rows)
		}
	}
}

// plainTile is for processors without vector instructions. It is many times slower.
func plainTile(out, a, b []float32, outStep, aRowStep, aColumnStep, bStep, depth int) {
	for i := range tileRows {
		for j := 0; j < tileColumns; j += 4 {
			var s0, s1, s2, s3 float32
			for k := range depth {
				factor, row := a[i*aRowStep+k*aColumnStep], b[k*bStep+j:][:4]
				s0, s1, s2, s3 = s0+factor*row[0], s1+factor*row[1], s2+factor*row[2], s3+factor*row[3]
			}
			copy(out[i*outStep+j:], []float32{s0, s1, s2, s3})
		}
	}
}
