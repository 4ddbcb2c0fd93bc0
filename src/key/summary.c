/*
 * summary.c
 *	  Building, merging and widening summaries of any encoding.
 *
 * This file handles NULLs, counts and sums.  The bounds and the bitmap are in
 * summary_keys.c and summary_strings.c.
 */
#include "postgres.h"

#include "common/int.h"

#include "key/sum.h"
#include "key/summary.h"

#define MAX_PARTS 16

static void
start_summary(ZmSummary *summary, ZmEncoding encoding)
{
	memset(summary, 0, sizeof(ZmSummary));
	summary->flags = ZM_SUMMARY_KNOWN;
	if (!zm_encoding_is_string(encoding))
		summary->grid = summary->solid[0] = summary->solid[1] = ZM_RANGE_EMPTY;
}

static void
admit_every_value(ZmSummary *summary, ZmEncoding encoding)
{
	summary->flags |= ZM_SUMMARY_HAS_VALUE | ZM_SUMMARY_LOOSE;
	if (zm_encoding_is_string(encoding))
		zm_summary_loosen_strings(summary, NULL);
	else
		summary->solid[0] = ZM_RANGE_ALL;
}

static bool
any_external(const char **stored, int n)
{
	bool found = false;

	for (int i = 0; i < n; i++)
		found |= VARATT_IS_EXTERNAL(stored[i]);
	return found;
}

static bool
sum_integers(ZmSummary *summary, const int64 *keys, int n)
{
	int128 sum = 0;

	for (int i = 0; i < n; i++)
		sum += keys[i];
	summary->sum = (int64) sum;
	return summary->sum == sum;
}

static bool
sum_decimals(ZmSummary *summary, const char **stored, int n)
{
	ZmDecimalSum sum = {0};
	int least_scale = PG_INT32_MAX;

	for (int i = 0; i < n; i++)
	{
		int scale = zm_decimal_sum_add_located(&sum,
											   stored[i],
											   CurrentMemoryContext);

		least_scale = Min(least_scale, scale);
	}
	if (least_scale == sum.scale)
		summary->flags |= ZM_SUMMARY_ONE_SCALE;
	summary->scale = (uint8) sum.scale;
	return sum.scale <= PG_UINT8_MAX &&
		   zm_decimal_sum_to_scaled(&sum, &summary->sum);
}

/*
 * Summarize n located values and some NULLs.  "keys" is scratch space for n.
 *
 * A value that is stored out of line is never fetched, since a dead tuple's
 * TOAST may be gone.  It makes the summary admit everything.
 */
void
zm_summary_of_values(ZmSummary *summary, ZmEncoding encoding,
					 const char **stored, int n, int nulls, bool add_up,
					 int64 *keys)
{
	start_summary(summary, encoding);
	summary->nulls = nulls;
	summary->flags |= ZM_SUMMARY_COUNTED;
	summary->flags |= nulls > 0 ? ZM_SUMMARY_HAS_NULL : 0;
	summary->flags |= n > 0 ? ZM_SUMMARY_HAS_VALUE : ZM_SUMMARY_SUMMED;

	if (n == 0)
		return;
	if (zm_encoding_is_varlena(encoding) && any_external(stored, n))
		admit_every_value(summary, encoding);
	else if (zm_encoding_is_string(encoding))
		zm_summary_set_strings(summary, encoding, stored, n);
	else
	{
		zm_keys_of(encoding, stored, n, keys);
		zm_summary_set_keys(summary, keys, n);

		if (add_up && (encoding == ZM_ENCODING_NUMERIC ?
						   sum_decimals(summary, stored, n) :
						   zm_encoding_is_integer(encoding) &&
							   sum_integers(summary, keys, n)))
			summary->flags |= ZM_SUMMARY_SUMMED;
	}
}

static bool
merge_sums(ZmSummary *result, const ZmSummary *const *parts, int n)
{
	ZmDecimalSum sum = {0};
	bool one_scale = true;
	bool fits;

	for (int i = 0; i < n; i++)
	{
		if (!zm_summary_has(parts[i], ZM_SUMMARY_SUMMED))
			return false;
		one_scale &= zm_summary_has(parts[i], ZM_SUMMARY_ONE_SCALE) &&
					 parts[i]->scale == parts[0]->scale;
	}
	if (one_scale)
		result->flags |= ZM_SUMMARY_ONE_SCALE;
	for (int i = 0; i < n; i++)
		zm_decimal_sum_add_scaled(&sum,
								  parts[i]->sum,
								  parts[i]->scale,
								  CurrentMemoryContext);

	result->scale = (uint8) sum.scale;
	fits = zm_decimal_sum_to_scaled(&sum, &result->sum);
	if (sum.places != NULL)
		pfree(sum.places);
	return fits;
}

/* Summarize the rows of up to 16 summaries.  The result is none of them. */
void
zm_summary_merge(ZmSummary *result, ZmEncoding encoding,
				 const ZmSummary *const *parts, int n)
{
	const ZmSummary *valued[MAX_PARTS];
	int nvalued = 0;
	uint8 in_all = PG_UINT8_MAX;
	uint8 in_any = 0;
	uint64 nulls = 0;

	Assert(n <= MAX_PARTS);
	for (int i = 0; i < n; i++)
	{
		in_all &= parts[i]->flags;
		in_any |= parts[i]->flags;
		nulls += parts[i]->nulls;
		if (zm_summary_has(parts[i], ZM_SUMMARY_HAS_VALUE))
			valued[nvalued++] = parts[i];
	}
	if (!(in_all & ZM_SUMMARY_KNOWN))
	{
		memset(result, 0, sizeof(ZmSummary));
		return;
	}

	start_summary(result, encoding);
	result->flags |= in_any & (ZM_SUMMARY_HAS_NULL | ZM_SUMMARY_HAS_VALUE |
							   ZM_SUMMARY_LOOSE);
	result->nulls = (uint32) nulls;
	if (nulls <= PG_UINT32_MAX)
		result->flags |= in_all & ZM_SUMMARY_COUNTED;

	if (!zm_encoding_is_string(encoding))
	{
		zm_summary_merge_keys(result, valued, nvalued);
		if (merge_sums(result, valued, nvalued))
			result->flags |= ZM_SUMMARY_SUMMED;
	}
	else if (nvalued > 0)
		zm_summary_merge_strings(result, valued, nvalued);
}

bool
zm_summary_admits(const ZmSummary *summary, ZmEncoding encoding,
				  const ZmValue *value)
{
	if (!zm_summary_has(summary, ZM_SUMMARY_KNOWN))
		return true;
	if (value->isnull)
		return zm_summary_has(summary, ZM_SUMMARY_HAS_NULL);
	if (!zm_summary_has(summary, ZM_SUMMARY_HAS_VALUE))
		return false;

	if (value->opaque)
	{
		ZmSummary widest = *summary;

		admit_every_value(&widest, encoding);
		return zm_summary_equal(&widest, summary);
	}
	else if (zm_encoding_is_string(encoding))
	{
		ZmStringBounds bounds;

		zm_summary_string_bounds(summary, &bounds);
		return zm_summary_admits_string(summary, &bounds, value->string);
	}
	else
	{
		ZmRange point = {value->key, value->key};
		ZmRanges set = {.count = 1, .items = &point};

		return zm_summary_overlaps(summary, &set);
	}
}

/*
 * Make a known summary admit one more value.  To widen "generously" is to give
 * up the bound on that side, so that similar values will need no widening.
 */
void
zm_summary_widen(ZmSummary *summary, ZmEncoding encoding, const ZmValue *value,
				 bool generously)
{
	bool is_string = zm_encoding_is_string(encoding);

	Assert(zm_summary_has(summary, ZM_SUMMARY_KNOWN));

	if (value->isnull)
		summary->flags |= ZM_SUMMARY_HAS_NULL;
	else if (value->opaque)
		admit_every_value(summary, encoding);
	else if (generously && zm_summary_has(summary, ZM_SUMMARY_HAS_VALUE))
	{
		summary->flags |= ZM_SUMMARY_LOOSE;
		if (is_string)
			zm_summary_loosen_strings(summary, &value->string);
		else
			zm_summary_loosen_keys(summary, value->key);
	}
	else
	{
		ZmSummary old = *summary;
		ZmSummary one;
		const ZmSummary *parts[] = {&old, &one};

		start_summary(&one, encoding);
		one.flags |= ZM_SUMMARY_HAS_VALUE;
		if (is_string)
			zm_summary_set_string(&one, value->string);
		else
			zm_summary_set_keys(&one, &value->key, 1);
		zm_summary_merge(summary, encoding, parts, lengthof(parts));
	}
	Assert(zm_summary_admits(summary, encoding, value));
}
