package inspect

// A flowGraph has nodes numbered from 0, its root, in the order in which a depth-first search reached them.
type flowGraph struct {
	parent []int32 // in that search
	// The edges into a node are a list that starts at its first, less 1.
	first []int32
	edges []flowEdge
}

type flowEdge struct{ from, next int32 }

func (g *flowGraph) addNode(parent int32) int32 {
	g.parent, g.first = append(g.parent, parent), append(g.first, 0)
	return int32(len(g.parent) - 1)
}

func (g *flowGraph) addEdge(from, to int32) {
	g.edges = append(g.edges, flowEdge{from, g.first[to]})
	g.first[to] = int32(len(g.edges))
}

// dominators returns each node's immediate dominator, by Lengauer and Tarjan's simple algorithm
// (TOPLAS 1979). It is written without maps or recursion, as a heap has millions of nodes in long lists.
func (g *flowGraph) dominators() []int32 {
	n := len(g.parent)
	// A node is linked into the forest once it has been processed. Buckets are lists too, and 0 ends them.
	semi, best, ancestor, dominator := make([]int32, n), make([]int32, n), make([]int32, n), make([]int32, n)
	bucket, nextInBucket := make([]int32, n), make([]int32, n)
	for v := range int32(n) {
		semi[v], best[v], ancestor[v] = v, v, -1
	}
	var path []int32
	// eval returns the node of least semidominator on the way up from v, and shortens that way.
	eval := func(v int32) int32 {
		path = path[:0]
		for u := v; ancestor[u] >= 0 && ancestor[ancestor[u]] >= 0; u = ancestor[u] {
			path = append(path, u)
		}
		for i := len(path) - 1; i >= 0; i-- {
			u, above := path[i], ancestor[path[i]]
			if semi[best[above]] < semi[best[u]] {
				best[u] = best[above]
			}
			ancestor[u] = ancestor[above]
		}
		return best[v]
	}
	for w := int32(n - 1); w > 0; w-- {
		for e := g.first[w]; e > 0; e = g.edges[e-1].next {
			semi[w] = min(semi[w], semi[eval(g.edges[e-1].from)])
		}
		parent := g.parent[w]
		nextInBucket[w], bucket[semi[w]], ancestor[w] = bucket[semi[w]], w, parent
		for v := bucket[parent]; v > 0; v = nextInBucket[v] {
			if dominator[v] = eval(v); semi[dominator[v]] >= semi[v] {
				dominator[v] = parent
			}
		}
		bucket[parent] = 0
	}
	for w := 1; w < n; w++ {
		if dominator[w] != semi[w] {
			dominator[w] = dominator[dominator[w]]
		}
	}
	return dominator
}
