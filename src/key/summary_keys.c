/*
 * summary_keys.c
 *	  Summaries of integer keys.
 *
 * A plain min and max are spoiled by one stray value.  So a summary admits the
 * occupied buckets of a 256-bucket grid, plus up to two "solid" ranges that
 * hold whatever would waste the grid:
 *
 * - a far extreme such as 'infinity', which would squeeze all other keys into
 *   one bucket;
 * - a tight cluster of most keys, such as an extent's on-time rows, which
 *   leaves the grid to the late ones.
 *
 * Buckets are aligned powers of two wide, so a finer grid nests in a coarser
 * one, and a grid over at most 256 keys is an exact set.  The ends of all three
 * ranges are keys that really occur, unless the summary is LOOSE.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "key/summary.h"

/* In a merge, how many stray keys weigh as much as one filled range */
#define CLUSTER_WEIGHT 16

/* What is being summarized: single keys, or weighted ranges */
typedef struct Items
{
	const int64 *lo;
	const int64 *hi;
	const uint8 *weight;
	int count;
} Items;

typedef struct Grid
{
	int shift;
	int64 first; /* key >> shift, for bucket 0 */
	int nbuckets;
} Grid;

static inline Grid
grid_over(ZmRange range)
{
	uint64 span = (uint64) range.hi - (uint64) range.lo;
	int shift = span < ZM_BITMAP_BITS ? 0 : pg_leftmost_one_pos64(span) - 7;

	Assert(!zm_range_is_empty(range));
	if ((range.hi >> shift) - (range.lo >> shift) >= ZM_BITMAP_BITS)
		shift++;
	return (Grid){shift,
				  range.lo >> shift,
				  (int) ((range.hi >> shift) - (range.lo >> shift)) + 1};
}

static inline int
bucket_of(Grid grid, int64 key)
{
	return (int) ((key >> grid.shift) - grid.first);
}

/* The keys of buckets first to last, within the grid's range */
static inline ZmRange
keys_of_buckets(Grid grid, ZmRange range, int first, int last)
{
	int64 lo = (int64) ((uint64) (grid.first + first) << grid.shift);
	int64 hi = (int64) ((((uint64) grid.first + last + 1) << grid.shift) - 1);

	return (ZmRange){Max(lo, range.lo), Min(hi, range.hi)};
}

/* The first bit from "from" on with this value, or ZM_BITMAP_BITS */
static inline int
next_bit(const uint64 *bitmap, int from, bool value)
{
	for (; from < ZM_BITMAP_BITS; from = (from | 63) + 1)
	{
		uint64 word = value ? bitmap[from / 64] : ~bitmap[from / 64];

		word >>= from % 64;
		if (word != 0)
			return from + pg_rightmost_one_pos64(word);
	}
	return ZM_BITMAP_BITS;
}

/* Keys of an end bucket that a long gap parts from the rest, if there is one */
static ZmRange
find_extreme(const uint32 *weights, Grid grid, ZmRange range)
{
	int last = grid.nbuckets - 1;
	int second = 1;
	int penultimate = last - 1;
	bool low;
	bool high;

	while (second < last && weights[second] == 0)
		second++;
	while (penultimate > 0 && weights[penultimate] == 0)
		penultimate--;
	low = second * 3 > last;
	high = (last - penultimate) * 3 > last;

	if (high && (!low || weights[last] <= weights[0]))
		return keys_of_buckets(grid, range, last, last);
	return low ? keys_of_buckets(grid, range, 0, 0) : ZM_RANGE_EMPTY;
}

/* Keys of two adjacent buckets that hold half the weight, if there are any */
static ZmRange
find_cluster(const uint32 *weights, Grid grid, ZmRange range)
{
	uint32 total = weights[0];
	uint32 most = 0;
	int best = 0;

	for (int i = 1; i < grid.nbuckets; i++)
	{
		total += weights[i];
		if (weights[i - 1] + weights[i] > most)
		{
			most = weights[i - 1] + weights[i];
			best = i - 1;
		}
	}
	if (most * 2 < total)
		return ZM_RANGE_EMPTY;
	return keys_of_buckets(grid, range, best, best + 1);
}

/* Choose the keys to take off the grid next.  May choose none. */
static ZmRange
choose_solid(const uint32 *weights, Grid grid, ZmRange range, bool last_chance)
{
	ZmRange extreme;
	ZmRange cluster;

	if (grid.shift == 0)
		return ZM_RANGE_EMPTY;

	/* Extremes go first, because they make everything else look clustered. */
	extreme = find_extreme(weights, grid, range);
	cluster = find_cluster(weights, grid, range);
	if (zm_range_is_empty(extreme))
		return cluster;
	return last_chance && !zm_range_is_empty(cluster) ? cluster : extreme;
}

/* Is an item already in one of the first nsolid solid ranges? */
static pg_attribute_always_inline bool
is_taken(const ZmSummary *summary, int nsolid, int64 lo, int64 hi)
{
	for (int i = 0; i < nsolid; i++)
	{
		if (lo >= summary->solid[i].lo && hi <= summary->solid[i].hi)
			return true;
	}
	return false;
}

/*
 * Lay the grid over the items outside the solid ranges, and weigh its buckets.
 */
static pg_attribute_always_inline void
paint_grid(ZmSummary *summary, int nsolid, Items items, uint32 *weights)
{
	ZmRange range = ZM_RANGE_EMPTY;
	Grid grid;

	for (int i = 0; i < items.count; i++)
	{
		if (!is_taken(summary, nsolid, items.lo[i], items.hi[i]))
			range = zm_range_hull(range, (ZmRange){items.lo[i], items.hi[i]});
	}
	summary->grid = range;
	memset(weights, 0, ZM_BITMAP_BITS * sizeof(uint32));
	if (zm_range_is_empty(range))
		return;

	grid = grid_over(range);
	for (int i = 0; i < items.count; i++)
	{
		int bucket;

		if (is_taken(summary, nsolid, items.lo[i], items.hi[i]))
			continue;
		bucket = bucket_of(grid, items.lo[i]);
		weights[bucket] += items.weight ? items.weight[i] : 1;
		while (items.weight && bucket < bucket_of(grid, items.hi[i]))
			weights[++bucket]++;
	}
}

/* Make the next solid range from the items that lie within "window". */
static pg_attribute_always_inline void
take_solid(ZmSummary *summary, int nsolid, Items items, ZmRange window)
{
	ZmRange solid = ZM_RANGE_EMPTY;

	for (int i = 0; i < items.count; i++)
	{
		if (items.lo[i] >= window.lo && items.hi[i] <= window.hi)
			solid = zm_range_hull(solid, (ZmRange){items.lo[i], items.hi[i]});
	}
	summary->solid[nsolid] = solid;
}

static pg_attribute_always_inline void
summarize_items(ZmSummary *summary, Items items)
{
	uint32 weights[ZM_BITMAP_BITS];

	summary->solid[0] = summary->solid[1] = ZM_RANGE_EMPTY;
	paint_grid(summary, 0, items, weights);

	for (int i = 0; i < 2 && !zm_range_is_empty(summary->grid); i++)
	{
		ZmRange window = choose_solid(weights,
									  grid_over(summary->grid),
									  summary->grid,
									  i == 1);

		if (zm_range_is_empty(window))
			break;
		take_solid(summary, i, items, window);
		paint_grid(summary, i + 1, items, weights);
	}

	for (int i = 0; i < ZM_BITMAP_BITS; i += 64)
	{
		uint64 word = 0;

		for (int bit = 0; bit < 64; bit++)
			word |= (uint64) (weights[i + bit] != 0) << bit;
		summary->bitmap[i / 64] = word;
	}
}

void
zm_summary_set_keys(ZmSummary *summary, const int64 *keys, int n)
{
	summarize_items(summary, (Items){keys, keys, NULL, n});
}

/* The ranges that a summary admits: at most two, and one per run of bits */
#define MAX_RANGES (2 + ZM_BITMAP_BITS / 2)

static int
expand_summary(const ZmSummary *summary, int64 *lo, int64 *hi, uint8 *weight)
{
	int n = 0;
	Grid grid;
	int end;

	for (int i = 0; i < 2; i++)
	{
		if (zm_range_is_empty(summary->solid[i]))
			continue;
		lo[n] = summary->solid[i].lo;
		hi[n] = summary->solid[i].hi;
		weight[n] = lo[n] < hi[n] ? CLUSTER_WEIGHT : 1;
		n++;
	}
	if (zm_range_is_empty(summary->grid))
		return n;

	grid = grid_over(summary->grid);
	for (int first = next_bit(summary->bitmap, 0, true); first < grid.nbuckets;
		 first = next_bit(summary->bitmap, end, true))
	{
		ZmRange run;

		end = next_bit(summary->bitmap, first, false);
		run = keys_of_buckets(grid,
							  summary->grid,
							  first,
							  Min(end, grid.nbuckets) - 1);
		lo[n] = run.lo;
		hi[n] = run.hi;
		weight[n++] = (uint8) Min(end - first, CLUSTER_WEIGHT);
	}
	return n;
}

/*
 * Keys that are typical of the rows.  Of those that stand alone, as strays and
 * the far end of a thin tail do, only the middle one counts.
 */
ZmRanges
zm_summary_typical_keys(const ZmSummary *summary)
{
	int64 lo[MAX_RANGES];
	int64 hi[MAX_RANGES];
	uint8 weight[MAX_RANGES];
	int n = expand_summary(summary, lo, hi, weight);
	ZmRanges keys = {0};

	for (int i = 0; i < n; i++)
	{
		if (weight[i] > 1 || i == n / 2)
			zm_ranges_add(&keys, lo[i], hi[i]);
	}
	zm_ranges_normalize(&keys);
	return keys;
}

void
zm_summary_merge_keys(ZmSummary *result, const ZmSummary *const *parts, int n)
{
	Size capacity = (Size) n * MAX_RANGES;
	int64 *lo = palloc(capacity * (2 * sizeof(int64) + 1));
	int64 *hi = lo + capacity;
	uint8 *weight = (uint8 *) (hi + capacity);
	int count = 0;

	for (int i = 0; i < n; i++)
		count +=
			expand_summary(parts[i], lo + count, hi + count, weight + count);
	summarize_items(result, (Items){lo, hi, weight, count});
	pfree(lo);
}

/* Admit all keys within the bounds, and all beyond them on this key's side. */
void
zm_summary_loosen_keys(ZmSummary *summary, int64 key)
{
	ZmRange hull = zm_summary_hull(summary);

	if (key < hull.lo)
		hull.lo = PG_INT64_MIN;
	if (key > hull.hi)
		hull.hi = PG_INT64_MAX;
	summary->solid[0] = hull;
}

/* Does the summary admit any key of the set? */
bool
zm_summary_overlaps(const ZmSummary *summary, const ZmRanges *set)
{
	int64 key = summary->grid.lo;
	Grid grid;

	if (zm_ranges_overlap(set, summary->solid[0]) ||
		zm_ranges_overlap(set, summary->solid[1]))
		return true;
	if (!zm_ranges_overlap(set, summary->grid))
		return false;

	/*
	 * Leap between the set's ranges and the occupied buckets until they meet.
	 */
	grid = grid_over(summary->grid);
	for (;;)
	{
		const ZmRange *range = zm_ranges_seek(set, key);
		int bucket;

		if (range == NULL || range->lo > summary->grid.hi)
			return false;
		bucket = bucket_of(grid, Max(key, range->lo));
		bucket = next_bit(summary->bitmap, bucket, true);
		if (bucket >= grid.nbuckets)
			return false;
		key = keys_of_buckets(grid, summary->grid, bucket, bucket).lo;
		if (key <= range->hi)
			return true;
	}
}

/* Is every key that the summary admits in the set?  May miss that it is. */
bool
zm_summary_within(const ZmSummary *summary, const ZmRanges *set)
{
	return zm_ranges_contain(set, summary->grid) &&
		   zm_ranges_contain(set, summary->solid[0]) &&
		   zm_ranges_contain(set, summary->solid[1]);
}

/* The least and greatest key admitted within some limits */
ZmRange
zm_summary_hull_within(const ZmSummary *summary, ZmRange limits)
{
	ZmRange hull = zm_summary_hull(summary);
	int64 lo[MAX_RANGES];
	int64 hi[MAX_RANGES];
	uint8 weight[MAX_RANGES];
	int n;

	if (hull.lo >= limits.lo && hull.hi <= limits.hi)
		return hull;

	hull = ZM_RANGE_EMPTY;
	n = expand_summary(summary, lo, hi, weight);
	for (int i = 0; i < n; i++)
	{
		ZmRange part = {Max(lo[i], limits.lo), Min(hi[i], limits.hi)};

		if (!zm_range_is_empty(part))
			hull = zm_range_hull(hull, part);
	}
	return hull;
}
