/*
 * cutoff.c
 *	  The value that a row must beat to matter to a top-N, a min or a max.
 */
#include "postgres.h"

#include "filter/cutoff.h"
#include "filter/test.h"

void
zm_rank_of_value(const ZmCutoff *cutoff, const ZmValue *value, ZmRank *rank)
{
	rank->tier = value->isnull ? cutoff->nulls : ZM_TIER_VALUE;
	rank->key = value->key;
	if (!value->isnull && zm_encoding_is_string(cutoff->encoding))
		zm_bound_of_string(rank->prefix, value->string);
}

/* The best rank of any row with this summary and a key within "limits" */
void
zm_rank_of_summary(const ZmCutoff *cutoff, const ZmSummary *summary,
				   ZmRange limits, ZmRank *rank)
{
	rank->key = 0;
	if (!zm_summary_has(summary, ZM_SUMMARY_KNOWN))
	{
		rank->tier = ZM_TIER_UNKNOWN;
		return;
	}

	rank->tier = zm_summary_has(summary, ZM_SUMMARY_HAS_NULL) ? cutoff->nulls :
																ZM_TIER_NOTHING;
	if (rank->tier < ZM_TIER_VALUE ||
		!zm_summary_has(summary, ZM_SUMMARY_HAS_VALUE))
		return;

	if (zm_encoding_is_string(cutoff->encoding))
	{
		ZmStringBounds bounds;

		zm_summary_string_bounds(summary, &bounds);
		memcpy(rank->prefix,
			   cutoff->descending ? bounds.max : bounds.min,
			   ZM_BOUND_BYTES);
		rank->tier = ZM_TIER_VALUE;
	}
	else
	{
		ZmRange hull = zm_summary_hull_within(summary, limits);

		rank->key = cutoff->descending ? hull.hi : hull.lo;
		if (!zm_range_is_empty(hull))
			rank->tier = ZM_TIER_VALUE;
	}
}

int
zm_rank_compare(const ZmCutoff *cutoff, const ZmRank *a, const ZmRank *b)
{
	int order;

	if (a->tier != ZM_TIER_VALUE || b->tier != ZM_TIER_VALUE)
		return (int) a->tier - (int) b->tier;

	if (zm_encoding_is_string(cutoff->encoding))
		order = memcmp(a->prefix, b->prefix, ZM_BOUND_BYTES);
	else
		order = (a->key > b->key) - (a->key < b->key);
	return cutoff->descending ? -order : order;
}

/* Can a row that ranks with the cutoff still make a difference? */
static bool
ties_matter(const ZmCutoff *cutoff)
{
	if (cutoff->rank.tier != ZM_TIER_VALUE)
		return cutoff->keep_ties && cutoff->rank.tier != ZM_TIER_NOTHING;
	return cutoff->keep_ties || zm_encoding_is_string(cutoff->encoding) ||
		   !zm_key_is_exact(cutoff->encoding, cutoff->rank.key);
}

bool
zm_cutoff_admits(const ZmCutoff *cutoff, const ZmRank *rank)
{
	return zm_rank_compare(cutoff, rank, &cutoff->rank) <
		   (int) ties_matter(cutoff);
}

/* Narrow a selection to the rows that may beat a cutoff which is a value. */
static int
select_by_value(const ZmCutoff *cutoff, ZmBatch *batch, ZmTest *test,
				ZmRow *rows, int n)
{
	int64 key = cutoff->rank.key;
	ZmRange range = ZM_RANGE_ALL;
	char bytes[ZM_BOUND_BYTES];
	ZmEnd end = {true, true, {bytes, ZM_BOUND_BYTES}};

	if (zm_encoding_is_string(cutoff->encoding))
	{
		/* Make it the least, or a greatest, of the strings with this prefix. */
		memcpy(bytes, cutoff->rank.prefix, ZM_BOUND_BYTES);
		if (cutoff->descending)
			end.string.length = (int) strnlen(bytes, ZM_BOUND_BYTES);
		else if (((uint8 *) bytes)[ZM_BOUND_BYTES - 1]++ == PG_UINT8_MAX)
			return n;
		test->kind = ZM_TEST_SPAN;
		*(cutoff->descending ? &test->lo : &test->hi) = end;
	}
	else
	{
		int step = ties_matter(cutoff) ? 0 : 1;

		test->kind = ZM_TEST_KEYS;
		test->keys = (ZmRanges){.count = 1, .items = &range};
		if (cutoff->descending)
			range.lo = key == PG_INT64_MAX ? key : key + step;
		else
			range.hi = key == PG_INT64_MIN ? key : key - step;
	}
	return zm_test_rows(test, batch, rows, n);
}

/* Narrow a selection to the rows that may still matter. */
int
zm_cutoff_select(const ZmCutoff *cutoff, ZmBatch *batch, AttrNumber attnum,
				 ZmEncoding encoding, ZmRow *rows, int n)
{
	ZmRank null_rank = {cutoff->nulls};
	ZmTest test = {.kind = ZM_TEST_NULLNESS,
				   .attnum = attnum,
				   .encoding = encoding,
				   .nulls = zm_cutoff_admits(cutoff, &null_rank)};

	if (cutoff->rank.tier == ZM_TIER_VALUE)
		return select_by_value(cutoff, batch, &test, rows, n);

	test.negated = cutoff->rank.tier > ZM_TIER_VALUE;
	return test.nulls && test.negated ? n : zm_test_rows(&test, batch, rows, n);
}
