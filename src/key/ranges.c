/*
 * ranges.c
 *	  Sets of keys, as sorted ranges.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "key/ranges.h"

#define ST_SORT sort_ranges
#define ST_ELEMENT_TYPE ZmRange
#define ST_COMPARE(a, b) (((a)->lo > (b)->lo) - ((a)->lo < (b)->lo))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

void
zm_ranges_add(ZmRanges *set, int64 lo, int64 hi)
{
	if (lo > hi)
		return;
	if (set->count == set->capacity)
	{
		Size size;

		set->capacity = Max(2, set->capacity * 2);
		size = set->capacity * sizeof(ZmRange);
		set->items = set->items ? repalloc_huge(set->items, size) :
								  palloc(size);
	}
	set->items[set->count++] = (ZmRange){lo, hi};
}

void
zm_ranges_add_all(ZmRanges *set, const ZmRanges *other)
{
	for (int i = 0; i < other->count; i++)
		zm_ranges_add(set, other->items[i].lo, other->items[i].hi);
}

void
zm_ranges_normalize(ZmRanges *set)
{
	ZmRange *last = set->items;

	if (set->count < 2)
		return;

	sort_ranges(set->items, set->count);
	for (int i = 1; i < set->count; i++)
	{
		ZmRange next = set->items[i];

		if (next.lo <= last->hi || next.lo - 1 == last->hi)
			last->hi = Max(last->hi, next.hi);
		else
			*++last = next;
	}
	set->count = (int) (last - set->items) + 1;
}

ZmRanges
zm_ranges_complement(const ZmRanges *set)
{
	ZmRanges result = {0};
	int64 next = PG_INT64_MIN;

	for (int i = 0; i < set->count; i++)
	{
		if (set->items[i].lo > next)
			zm_ranges_add(&result, next, set->items[i].lo - 1);
		if (set->items[i].hi == PG_INT64_MAX)
			return result;
		next = set->items[i].hi + 1;
	}
	zm_ranges_add(&result, next, PG_INT64_MAX);
	return result;
}

ZmRanges
zm_ranges_intersect(const ZmRanges *a, const ZmRanges *b)
{
	ZmRanges result = {0};
	int i = 0;
	int j = 0;

	while (i < a->count && j < b->count)
	{
		ZmRange x = a->items[i];
		ZmRange y = b->items[j];

		zm_ranges_add(&result, Max(x.lo, y.lo), Min(x.hi, y.hi));
		if (x.hi < y.hi)
			i++;
		else
			j++;
	}
	return result;
}
