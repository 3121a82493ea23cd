// Genms is gcsim with one more collector: a copying nursery before a mark-sweep old space.
package main

import "github.com/gcsim-project/gcsim/cli"

func main() { cli.Main(definition) }
