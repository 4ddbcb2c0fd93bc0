/*
 * ranges.h
 *	  Sets of keys, as sorted ranges.
 */
#ifndef ZM_RANGES_H
#define ZM_RANGES_H

/* Both ends are included.  Empty when lo > hi. */
typedef struct ZmRange
{
	int64 lo;
	int64 hi;
} ZmRange;

#define ZM_RANGE_EMPTY ((ZmRange){PG_INT64_MAX, PG_INT64_MIN})
#define ZM_RANGE_ALL ((ZmRange){PG_INT64_MIN, PG_INT64_MAX})

/*
 * All zeroes is the empty set.  After zm_ranges_add(), nothing but another add
 * is valid until zm_ranges_normalize() has sorted and merged the ranges.
 */
typedef struct ZmRanges
{
	int count;
	int capacity;
	ZmRange *items;
} ZmRanges;

extern void zm_ranges_add(ZmRanges *set, int64 lo, int64 hi);
extern void zm_ranges_add_all(ZmRanges *set, const ZmRanges *other);
extern void zm_ranges_normalize(ZmRanges *set);
extern ZmRanges zm_ranges_complement(const ZmRanges *set);
extern ZmRanges zm_ranges_intersect(const ZmRanges *a, const ZmRanges *b);

static inline bool
zm_range_is_empty(ZmRange range)
{
	return range.lo > range.hi;
}

static inline bool
zm_range_contains(ZmRange range, int64 key)
{
	return key >= range.lo && key <= range.hi;
}

static inline ZmRange
zm_range_hull(ZmRange a, ZmRange b)
{
	return (ZmRange){Min(a.lo, b.lo), Max(a.hi, b.hi)};
}

/* The first range that ends at or after the key, or NULL */
static inline const ZmRange *
zm_ranges_seek(const ZmRanges *set, int64 key)
{
	const ZmRange *first = set->items;

	if (set->count == 0)
		return NULL;

	/* Written so that the compiler needs no branch on the comparison. */
	for (int n = set->count; n > 1; n -= n / 2)
		first = first[n / 2 - 1].hi < key ? first + n / 2 : first;
	return first->hi >= key ? first : NULL;
}

static inline bool
zm_ranges_overlap(const ZmRanges *set, ZmRange range)
{
	const ZmRange *found = zm_ranges_seek(set, range.lo);

	return found != NULL && found->lo <= range.hi && !zm_range_is_empty(range);
}

static inline bool
zm_ranges_contain(const ZmRanges *set, ZmRange range)
{
	const ZmRange *found = zm_ranges_seek(set, range.hi);

	return zm_range_is_empty(range) || (found != NULL && found->lo <= range.lo);
}

#endif
