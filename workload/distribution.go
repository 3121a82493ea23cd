package workload

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// maxKeys is the most values of a Zipf distribution, which keeps a weight for each.
const maxKeys = 1 << 24

// A parameter of a distribution is scaled if it has the unit of the values.
type parameter struct {
	name             string
	scaled, positive bool
}

type distribution struct {
	name, help string
	params     []parameter
	draw       func(a, b float64, src rand.Source) float64
}

var distributions = []distribution{
	{"uniform", "Any value from min up to, but not including, max.", []parameter{{"min", true, false}, {"max", true, false}},
		func(low, high float64, src rand.Source) float64 {
			return distuv.Uniform{Min: low, Max: high, Src: src}.Rand()
		}},
	{"exponential", "Decay without memory.", []parameter{{"mean", true, true}},
		func(mean, _ float64, src rand.Source) float64 {
			return distuv.Exponential{Rate: 1 / mean, Src: src}.Rand()
		}},
	{"normal", "The bell curve.", []parameter{{"mean", true, false}, {"sigma", true, false}},
		func(mean, sigma float64, src rand.Source) float64 {
			return distuv.Normal{Mu: mean, Sigma: sigma, Src: src}.Rand()
		}},
	{"lognormal", "Values whose logarithm is normal, with deviation sigma.", []parameter{{"median", true, true}, {"sigma", false, false}},
		func(median, sigma float64, src rand.Source) float64 {
			return median * distuv.LogNormal{Sigma: sigma, Src: src}.Rand()
		}},
	{"pareto", "A heavy tail from min; heavier as alpha falls.", []parameter{{"min", true, true}, {"alpha", false, true}},
		func(low, alpha float64, src rand.Source) float64 {
			return distuv.Pareto{Xm: low, Alpha: alpha, Src: src}.Rand()
		}},
	{"weibull", "With a shape below 1, the young die faster than the old.", []parameter{{"scale", true, true}, {"shape", false, true}},
		func(scale, shape float64, src rand.Source) float64 {
			return distuv.Weibull{Lambda: scale, K: shape, Src: src}.Rand()
		}},
	{"poisson", "A count of rare events.", []parameter{{"mean", false, true}},
		func(mean, _ float64, src rand.Source) float64 { return distuv.Poisson{Lambda: mean, Src: src}.Rand() }},
	{"zipf", "A whole number below keys; k has weight 1/(k+1)^skew.", []parameter{{name: "keys"}, {name: "skew"}}, nil},
}

// amount compiles an expression or a distribution, of the given unit.
func (c *compiler) amount(n *node, u unit) number {
	if len(n.Items()) == 0 {
		return c.number(n, u)
	}
	v := c.distribution(n.Items()[0], u)
	low, high := new(c.numberOr(n.Get("min"), v.unit, 0)), new(c.numberOr(n.Get("max"), v.unit, math.Inf(1)))
	m, draw := c.m, v.eval
	return number{unit: v.unit, eval: func() float64 { return min(max(draw(), low.of(m)), high.of(m)) }}
}

func (c *compiler) distribution(n *node, u unit) number {
	switch n.Key {
	case "value":
		return c.number(n, u)
	case "mix":
		var parts []func() float64
		choice := c.weighted(n)
		for _, item := range n.Items() {
			part := c.amount(item, u)
			parts, u = append(parts, part.eval), part.unit
		}
		return number{unit: u, eval: func() float64 { return parts[choice()]() }}
	case "zipf":
		return number{unit: u.join(n, plain), eval: c.zipf(n)}
	}
	for _, d := range distributions {
		if d.name == n.Key {
			return c.parametric(n, d, u)
		}
	}
	panic("the grammar has a distribution that the table lacks: " + n.Key)
}

func (c *compiler) parametric(n *node, d distribution, u unit) number {
	if !d.params[0].scaled {
		u = u.join(n, plain)
	}
	args := &[2]number{1: constant(0, plain)}
	for i, p := range d.params {
		at, want := n.Get(p.name), plain
		if p.scaled {
			want = u
		}
		arg := c.number(at, want)
		if p.scaled {
			u = arg.unit
		}
		args[i] = derived(func() float64 {
			v := arg.eval()
			if !(v >= 0) || v > maxExact || p.positive && v == 0 {
				failf(at, "%s is out of range for this distribution", show(v))
			}
			return v
		}, arg.unit, arg)
	}
	m, src := c.m, c.source()
	return number{unit: u, eval: func() float64 { return d.draw(args[0].of(m), args[1].of(m), src) }}
}

// zipf compiles the keys and skew of n. The table of weights is made at the first draw.
func (c *compiler) zipf(n *node) func() float64 {
	count, skew := c.fixedCount(n.Get("keys"), 1, maxKeys), c.numberOr(n.Get("skew"), plain, 1)
	if !skew.constant || !(skew.eval() >= 0) {
		failf(n.Get("skew"), "it must be 0 or more, and depend on parameters alone")
	}
	c.source()
	var draw func() float64
	return func() float64 {
		if draw == nil {
			draw = c.m.zipfTable(n, count, skew.eval()).Rand
		}
		return draw()
	}
}

type zipfShape struct {
	keys int
	skew float64
}

// zipfTable returns a table that all steps with these parameters share.
func (m *machine) zipfTable(n *node, keys int, skew float64) distuv.Categorical {
	table, ok := m.zipfs[zipfShape{keys, skew}]
	if !ok {
		if m.zipfKeys += keys; m.zipfKeys > 2*maxKeys {
			failf(n, "the scenario's Zipf distributions pass the limit of %d keys in all", 2*maxKeys)
		}
		weights := make([]float64, keys)
		for k := range weights {
			weights[k] = math.Pow(float64(k+1), -skew)
		}
		table = distuv.NewCategorical(weights, m.source)
		m.zipfs[zipfShape{keys, skew}] = table
	}
	return table
}

// weighted compiles the choice of one of n's items by their weights.
func (c *compiler) weighted(n *node) func() int {
	var weights []func() float64
	items := n.Items()
	for _, item := range items {
		weights = append(weights, c.number(item.Get("weight"), plain).eval)
	}
	sums, random := make([]float64, len(items)), c.generator()
	return func() int {
		total := 0.0
		for i, weight := range weights {
			w := weight()
			if !(w >= 0) || w > maxExact {
				failf(items[i], "%s cannot be a weight", show(w))
			}
			total += w
			sums[i] = total
		}
		if total == 0 {
			failf(n, "no weight is above 0")
		}
		i := 0
		for x := random.Float64() * total; i < len(sums)-1 && sums[i] <= x; {
			i++
		}
		return i
	}
}
