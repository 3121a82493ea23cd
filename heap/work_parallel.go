package heap

// AddressLookups is the work by which HotSpot's parallel compaction differs from one that forwards through headers.
var AddressLookups = register("address_lookups", "compacting",
	"references whose new address was worked out from the mark bits of the objects before their target")
