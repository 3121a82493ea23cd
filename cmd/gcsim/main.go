// Command gcsim replays programs' heaps against garbage collectors, and compares them.
package main

import "github.com/gcsim-project/gcsim/cli"

func main() { cli.Main() }
