package workload

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// churnTable is the number of slots in each array that holds churned objects.
const churnTable = 256

// A churn is the state of one churn step in one thread, kept from one visit to the next.
// Its clock is the bytes that it has allocated.
type churn struct {
	*maker
	lifetime, mutation func() float64
	random             *rand.Rand
	table              *site // nil if roots hold the objects
	family             string

	clock         object.Bytes
	live          tenants
	vacant        []trace.Place
	places        int
	latestTable   trace.ID
	owedMutations float64
}

// A tenant is a place that holds a churned object until it is due.
type tenant struct {
	place trace.Place
	due   float64
}

// tenants is a heap, with the next to be dropped first. It is written out because container/heap's calls are slow.
// Traces depend on how it orders ties, which is as container/heap does.
type tenants []tenant

func (h *tenants) push(t tenant) {
	*h = append(*h, t)
	list, i := *h, len(*h)-1
	for ; i > 0 && t.due < list[(i-1)/2].due; i = (i - 1) / 2 {
		list[i] = list[(i-1)/2]
	}
	list[i] = t
}

func (h *tenants) pop() tenant {
	first := (*h)[0]
	last := popLast((*[]tenant)(h))
	list, i := *h, 0
	if len(list) == 0 {
		return last
	}
	for child := 1; child < len(list); child = 2*i + 1 {
		if child+1 < len(list) {
			right := 0 // a toss-up, so no branch decides it
			if list[child+1].due < list[child].due {
				right = 1
			}
			child += right
		}
		if !(list[child].due < last.due) {
			break
		}
		list[i], i = list[child], child
	}
	list[i] = last
	return first
}

// usualLifetime is a mixture in which most objects die young and a few live long,
// as in real programs. Under one exponential, age says nothing and generations cannot help.
func usualLifetime(random *rand.Rand) float64 {
	mean := 32 * object.KiB
	if x := random.Float64(); x < 0.01 {
		mean = 32 * object.MiB
	} else if x < 0.1 {
		mean = object.MiB
	}
	return distuv.Exponential{Rate: 1 / float64(mean), Src: random}.Rand()
}

func (c *compiler) churnStep(n *node) step {
	if (n.Get("total") == nil) == (n.Get("count") == nil) {
		failf(n, "give either total or count")
	}
	fresh := &churn{maker: c.maker(n), random: rand.New(c.m.source)}
	fresh.family = "churn." + c.serial("churn")
	if lifetime := n.Get("lifetime"); lifetime != nil {
		fresh.lifetime = c.amount(lifetime, plain).eval
	} else {
		c.random, fresh.lifetime = true, func() float64 { return usualLifetime(fresh.random) }
	}
	mutation := n.Get("mutation")
	if mutation != nil {
		c.random = true
	}
	fresh.mutation = c.numberOr(mutation, plain, 0).eval
	if n.Get("hold").Text() == "heap" {
		fresh.table = c.part(n, "churn.table", churnTable)
	}
	total, count := c.count(n.Get("total"), 0, 0, maxExact), c.count(n.Get("count"), 0, 0, maxCount)
	m, drain := c.m, n.Get("drain").Bool()
	byThread := map[*thread]*churn{}
	return plainly(func() {
		ch := byThread[m.running]
		if ch == nil {
			if ch = new(*fresh); m.running.number > 0 {
				ch.family = threadName(m.running.number) + "." + ch.family
			}
			byThread[m.running] = ch
		}
		for range count() {
			ch.allocate()
		}
		for end := ch.clock + object.Bytes(total()); ch.clock < end; {
			ch.allocate()
		}
		for drain && len(ch.live) > 0 {
			ch.drop()
		}
	})
}

func (ch *churn) allocate() {
	ch.m.turn(ch.at)
	t, before := tenant{place: ch.vacancy()}, ch.made
	ch.make(t.place, 0)
	ch.clock += max(ch.made-before, 1) // the clock runs for objects of no size too
	t.due = float64(ch.clock) + ch.lifetime()
	ch.live.push(t)
	if rate := ch.mutation(); rate != 0 {
		whole(ch.at.Get("mutation"), rate, 0, maxCount)
		for ch.owedMutations += rate; ch.owedMutations >= 1; ch.owedMutations-- {
			ch.mutate()
		}
	}
	for len(ch.live) > 0 && ch.live[0].due <= float64(ch.clock) {
		ch.drop()
	}
}

func (ch *churn) drop() {
	t := ch.live.pop()
	ch.m.clear(t.place)
	ch.vacant = append(ch.vacant, t.place)
}

func (ch *churn) vacancy() trace.Place {
	if len(ch.vacant) > 0 {
		return popLast(&ch.vacant)
	}
	i := ch.places
	ch.places++
	if ch.table == nil {
		return ch.m.numberedRoot(ch.family, i)
	}
	if i%churnTable == 0 {
		ch.latestTable = ch.m.instance(ch.table, ch.m.numberedRoot(ch.family, i/churnTable), 0)
	}
	return ch.latestTable.Slot(uint32(i % churnTable))
}

// mutate stores one live object into another. The holder is the one that is due
// first, so that no store makes a life longer than it was drawn.
func (ch *churn) mutate() {
	m := ch.m
	m.tick(ch.at)
	from, to := ch.live[ch.random.IntN(len(ch.live))], ch.live[ch.random.IntN(len(ch.live))]
	if from.due > to.due {
		from, to = to, from
	}
	holder, target := m.read(from.place), m.read(to.place)
	if holder == 0 { // an empty list
		return
	}
	slots := m.b.Slots(holder)
	if slots <= ch.links() {
		failf(ch.at.Get("mutation"), "%s has no spare slot to store into", m.describe(holder))
	}
	if from == to {
		target = 0 // or it would be a cycle
	}
	m.store(holder.Slot(ch.links()+ch.random.Uint32N(slots-ch.links())), target, 0)
}
