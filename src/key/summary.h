/*
 * summary.h
 *	  What the map knows about one column over a run of rows.
 *
 * A summary "admits" a set of values that includes every value in the rows.
 * The layout is part of the page format.
 */
#ifndef ZM_SUMMARY_H
#define ZM_SUMMARY_H

#include "key/key.h"
#include "key/ranges.h"

#define ZM_SUMMARY_KNOWN 0x01 /* if clear, nothing else has meaning */
#define ZM_SUMMARY_HAS_NULL 0x02
#define ZM_SUMMARY_HAS_VALUE 0x04
#define ZM_SUMMARY_SINGLE 0x08 /* admits one string, which the bounds spell */
#define ZM_SUMMARY_LOOSE 0x10  /* some bound is open, not a value's */

/* These three mean something only while the map entry is exact. */
#define ZM_SUMMARY_COUNTED 0x20	  /* "nulls" is valid */
#define ZM_SUMMARY_SUMMED 0x40	  /* "sum" and "scale" are valid */
#define ZM_SUMMARY_ONE_SCALE 0x80 /* and every numeric value has that scale */

#define ZM_BITMAP_BITS 256
#define ZM_BOUND_BYTES 56

typedef struct ZmSummary
{
	uint8 flags;
	uint8 scale;  /* decimal places in "sum" */
	uint8 shared; /* leading bytes that both string bounds have */
	uint8 length; /* of the SINGLE string */
	uint32 nulls;

	/* keys: the occupied buckets of "grid"; strings: a bit per hash */
	uint64 bitmap[ZM_BITMAP_BITS / 64];

	union
	{
		struct
		{
			ZmRange grid;
			ZmRange solid[2]; /* admitted whole */
			int64 sum;
		};

		/* the shared bytes, then half the rest for each bound */
		uint8 packed[ZM_BOUND_BYTES];
	};
} ZmSummary;

/* Bounds on the first bytes of strings, which are padded with zeroes */
typedef struct ZmStringBounds
{
	uint8 min[ZM_BOUND_BYTES];
	uint8 max[ZM_BOUND_BYTES];
} ZmStringBounds;

/* summary.c: any encoding */
extern void zm_summary_of_values(ZmSummary *summary, ZmEncoding encoding,
								 const char **stored, int n, int nulls,
								 bool add_up, int64 *keys);
extern void zm_summary_merge(ZmSummary *result, ZmEncoding encoding,
							 const ZmSummary *const *parts, int n);
extern bool zm_summary_admits(const ZmSummary *summary, ZmEncoding encoding,
							  const ZmValue *value);
extern void zm_summary_widen(ZmSummary *summary, ZmEncoding encoding,
							 const ZmValue *value, bool generously);

/* summary_keys.c */
extern void zm_summary_set_keys(ZmSummary *summary, const int64 *keys, int n);
extern void zm_summary_merge_keys(ZmSummary *result,
								  const ZmSummary *const *parts, int n);
extern ZmRanges zm_summary_typical_keys(const ZmSummary *summary);
extern void zm_summary_loosen_keys(ZmSummary *summary, int64 key);
extern bool zm_summary_overlaps(const ZmSummary *summary, const ZmRanges *set);
extern bool zm_summary_within(const ZmSummary *summary, const ZmRanges *set);
extern ZmRange zm_summary_hull_within(const ZmSummary *summary, ZmRange limits);

/* summary_strings.c */
extern void zm_summary_set_strings(ZmSummary *summary, ZmEncoding encoding,
								   const char **stored, int n);
extern void zm_summary_set_string(ZmSummary *summary, ZmString string);
extern void zm_summary_merge_strings(ZmSummary *result,
									 const ZmSummary *const *parts, int n);
extern void zm_summary_loosen_strings(ZmSummary *summary,
									  const ZmString *string);
extern void zm_summary_string_bounds(const ZmSummary *summary,
									 ZmStringBounds *bounds);
extern bool zm_summary_admits_string(const ZmSummary *summary,
									 const ZmStringBounds *bounds,
									 ZmString string);
extern int zm_string_compare_bound(ZmString string, const uint8 *bound);
extern void zm_string_bounds_widen(ZmStringBounds *bounds, const uint8 *min,
								   const uint8 *max);
extern void zm_bound_of_string(uint8 *bound, ZmString string);

static inline bool
zm_summary_has(const ZmSummary *summary, uint8 flags)
{
	return (summary->flags & flags) == flags;
}

static inline bool
zm_summary_equal(const ZmSummary *a, const ZmSummary *b)
{
	return memcmp((const char *) a, (const char *) b, sizeof(ZmSummary)) == 0;
}

/* The least and greatest key admitted */
static inline ZmRange
zm_summary_hull(const ZmSummary *summary)
{
	return zm_range_hull(summary->grid,
						 zm_range_hull(summary->solid[0], summary->solid[1]));
}

static inline ZmString
zm_summary_single_string(const ZmSummary *summary)
{
	return (ZmString){(const char *) summary->packed,
					  Min(summary->length, ZM_BOUND_BYTES)};
}

static inline bool
zm_bit_is_set(const uint64 *bitmap, uint64 bit)
{
	return bitmap[bit / 64] >> (bit % 64) & 1;
}

static inline void
zm_bit_set(uint64 *bitmap, uint64 bit)
{
	bitmap[bit / 64] |= UINT64CONST(1) << (bit % 64);
}

/* The bit of a string summary's bitmap that stands for this hash */
static inline int
zm_summary_hash_bit(uint64 hash)
{
	return (int) (hash >> 56);
}

#endif
