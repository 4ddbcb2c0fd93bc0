/*
 * summary_strings.c
 *	  Summaries of strings.
 *
 * A string is admitted if its hash bit is set and its first 56 bytes lie within
 * the bounds.  The bit prunes equality on a column with few distinct values.
 *
 * The bytes that both bounds share are stored once, so the longer the common
 * prefix, the further the bounds reach: 28 bytes with none, 38 with 20.  What
 * is cut off reads as 0x00 in the lower bound and 0xFF in the upper.
 */
#include "postgres.h"

#include "key/summary.h"

/* A bitmap this full prunes too little to be worth hashing for. */
#define USELESS_BITS (ZM_BITMAP_BITS * 3 / 4)

void
zm_bound_of_string(uint8 *bound, ZmString string)
{
	memset(bound, 0, ZM_BOUND_BYTES);
	memcpy(bound, string.data, Min(string.length, ZM_BOUND_BYTES));
}

int
zm_string_compare_bound(ZmString string, const uint8 *bound)
{
	static const uint8 zeroes[ZM_BOUND_BYTES];
	int length = Min(string.length, ZM_BOUND_BYTES);
	int order = memcmp(string.data, bound, length);

	return order ? order :
				   memcmp(zeroes, bound + length, ZM_BOUND_BYTES - length);
}

void
zm_string_bounds_widen(ZmStringBounds *bounds, const uint8 *min,
					   const uint8 *max)
{
	if (memcmp(min, bounds->min, ZM_BOUND_BYTES) < 0)
		memcpy(bounds->min, min, ZM_BOUND_BYTES);
	if (memcmp(max, bounds->max, ZM_BOUND_BYTES) > 0)
		memcpy(bounds->max, max, ZM_BOUND_BYTES);
}

static void
pack_bounds(ZmSummary *summary, const ZmStringBounds *bounds)
{
	int shared = 0;
	int own;

	while (shared < ZM_BOUND_BYTES &&
		   bounds->min[shared] == bounds->max[shared])
		shared++;
	own = (ZM_BOUND_BYTES - shared) / 2;

	summary->shared = (uint8) shared;
	memset(summary->packed, 0, ZM_BOUND_BYTES);
	memcpy(summary->packed, bounds->min, shared + own);
	memcpy(summary->packed + shared + own, bounds->max + shared, own);
}

void
zm_summary_string_bounds(const ZmSummary *summary, ZmStringBounds *bounds)
{
	int shared = Min(summary->shared, ZM_BOUND_BYTES);
	int own = (ZM_BOUND_BYTES - shared) / 2;

	memset(bounds->min, 0, ZM_BOUND_BYTES);
	memset(bounds->max, 0xFF, ZM_BOUND_BYTES);
	memcpy(bounds->min, summary->packed, shared + own);
	memcpy(bounds->max, summary->packed, shared);
	memcpy(bounds->max + shared, summary->packed + shared + own, own);
}

static void
set_bounds(ZmSummary *summary, ZmString min, ZmString max)
{
	ZmStringBounds bounds;

	zm_bound_of_string(bounds.min, min);
	zm_bound_of_string(bounds.max, max);
	pack_bounds(summary, &bounds);

	if (min.length <= ZM_BOUND_BYTES && zm_string_equal(min, max))
	{
		summary->flags |= ZM_SUMMARY_SINGLE;
		summary->length = (uint8) min.length;
	}
}

void
zm_summary_set_string(ZmSummary *summary, ZmString string)
{
	zm_bit_set(summary->bitmap, zm_summary_hash_bit(zm_hash_string(string)));
	set_bounds(summary, string, string);
}

/* Summarize n > 0 stored values. */
void
zm_summary_set_strings(ZmSummary *summary, ZmEncoding encoding,
					   const char **stored, int n)
{
	ZmString seen[ZM_BITMAP_BITS];
	ZmString min = zm_string_of(encoding, stored[0]);
	ZmString max = min;
	int nbits = 0;

	for (int i = 0; i < n; i++)
	{
		ZmString string = zm_string_of(encoding, stored[i]);

		if (nbits < USELESS_BITS)
		{
			int bit = zm_summary_hash_bit(zm_hash_string(string));
			bool was_set = zm_bit_is_set(summary->bitmap, bit);

			/* Telling a repeat is cheaper than comparing with both bounds. */
			if (was_set && zm_string_equal(string, seen[bit]))
				continue;
			nbits += !was_set;
			zm_bit_set(summary->bitmap, bit);
			seen[bit] = string;
		}

		if (zm_string_compare(string, max) > 0)
			max = string;
		else if (zm_string_compare(string, min) < 0)
			min = string;
	}
	if (nbits == USELESS_BITS)
		memset(summary->bitmap, 0xFF, sizeof(summary->bitmap));
	set_bounds(summary, min, max);
}

/* Merge n > 0 summaries that all have values. */
void
zm_summary_merge_strings(ZmSummary *result, const ZmSummary *const *parts,
						 int n)
{
	ZmStringBounds hull;
	bool single = true;

	zm_summary_string_bounds(parts[0], &hull);
	for (int i = 0; i < n; i++)
	{
		ZmStringBounds bounds;

		zm_summary_string_bounds(parts[i], &bounds);
		zm_string_bounds_widen(&hull, bounds.min, bounds.max);
		for (int word = 0; word < ZM_BITMAP_BITS / 64; word++)
			result->bitmap[word] |= parts[i]->bitmap[word];

		single &= zm_summary_has(parts[i], ZM_SUMMARY_SINGLE) &&
				  zm_string_equal(zm_summary_single_string(parts[i]),
								  zm_summary_single_string(parts[0]));
	}
	pack_bounds(result, &hull);

	if (single)
	{
		result->flags |= ZM_SUMMARY_SINGLE;
		result->length = parts[0]->length;
	}
}

/*
 * Admit all strings within the bounds, and all beyond them on this string's
 * side.  With no string, admit everything.
 */
void
zm_summary_loosen_strings(ZmSummary *summary, const ZmString *string)
{
	ZmStringBounds bounds;

	zm_summary_string_bounds(summary, &bounds);
	if (string == NULL || zm_string_compare_bound(*string, bounds.min) < 0)
		memset(bounds.min, 0, ZM_BOUND_BYTES);
	if (string == NULL || zm_string_compare_bound(*string, bounds.max) > 0)
		memset(bounds.max, 0xFF, ZM_BOUND_BYTES);
	pack_bounds(summary, &bounds);

	memset(summary->bitmap, 0xFF, sizeof(summary->bitmap));
	summary->flags &= ~ZM_SUMMARY_SINGLE;
}

/* "bounds" is the summary's own, unpacked. */
bool
zm_summary_admits_string(const ZmSummary *summary, const ZmStringBounds *bounds,
						 ZmString string)
{
	if (zm_summary_has(summary, ZM_SUMMARY_SINGLE))
		return zm_string_equal(string, zm_summary_single_string(summary));

	return zm_string_compare_bound(string, bounds->min) >= 0 &&
		   zm_string_compare_bound(string, bounds->max) <= 0 &&
		   zm_bit_is_set(summary->bitmap,
						 zm_summary_hash_bit(zm_hash_string(string)));
}
