package embed

import (
	"math"
	"sync"
)

// A curve has its values from -curveReach to curveReach, in curveSteps steps.
const (
	curveReach = 16
	curveSteps = 4096
)

// curve is a function as a table with straight lines between its points, which is several times faster than package math.
// It goes on straight beyond its ends.
type curve [curveSteps]struct{ intercept, slope float32 }

func newCurve(f func(float64) float64) *curve {
	const step = 2.0 * curveReach / curveSteps
	c := new(curve)
	for i := range c {
		x := float64(i)*step - curveReach
		slope := (f(x+step) - f(x)) / step
		c[i].intercept, c[i].slope = float32(f(x)-slope*x), float32(slope)
	}
	// Both of our functions have died away at the lower end.
	c[0].intercept, c[0].slope = 0, 0
	return c
}

func (c *curve) at(x float32) float32 {
	line := c[min(max(int((x+curveReach)*(curveSteps/(2*curveReach))), 0), curveSteps-1)]
	return line.intercept + line.slope*x
}

func (c *curve) apply(values []float32) {
	for i, x := range values {
		values[i] = c.at(x)
	}
}

var (
	gelu = sync.OnceValue(func() *curve {
		return newCurve(func(x float64) float64 { return x * (1 + math.Erf(x/math.Sqrt2)) / 2 })
	})
	exp = sync.OnceValue(func() *curve { return newCurve(math.Exp) })
)

// softmax turns scores, times scale, into weights that add up to one.
func softmax(scores []float32, scale float32) {
	highest, total, e := scores[0], float32(0), exp()
	for _, score := range scores {
		if score > highest {
			highest = score
		}
	}
	for i, score := range scores {
		scores[i] = e.at((score - highest) * scale)
		total += scores[i]
	}
	share := 1 / total
	for i := range scores {
		scores[i] *= share
	}
}
