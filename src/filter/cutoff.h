/*
 * cutoff.h
 *	  The value that a row must beat to matter to a top-N, a min or a max.
 */
#ifndef ZM_CUTOFF_H
#define ZM_CUTOFF_H

#include "key/batch.h"
#include "key/summary.h"

typedef enum ZmTier
{
	ZM_TIER_UNKNOWN,
	ZM_TIER_NULL_FIRST,
	ZM_TIER_VALUE,
	ZM_TIER_NULL_LAST,
	ZM_TIER_NOTHING /* no row at all, or none that counts */
} ZmTier;

/* A place in the order.  Lower is better. */
typedef struct ZmRank
{
	ZmTier tier;
	int64 key;
	uint8 prefix[ZM_BOUND_BYTES]; /* for strings, in place of the key */
} ZmRank;

typedef struct ZmCutoff
{
	ZmEncoding encoding;
	bool descending;
	ZmTier nulls;	/* the tier that they rank in */
	bool keep_ties; /* something other than the value tells rows apart */
	ZmRank rank;	/* ZM_TIER_NOTHING until enough rows have been seen */
} ZmCutoff;

extern void zm_rank_of_value(const ZmCutoff *cutoff, const ZmValue *value,
							 ZmRank *rank);
extern void zm_rank_of_summary(const ZmCutoff *cutoff, const ZmSummary *summary,
							   ZmRange limits, ZmRank *rank);
extern int zm_rank_compare(const ZmCutoff *cutoff, const ZmRank *a,
						   const ZmRank *b);
extern bool zm_cutoff_admits(const ZmCutoff *cutoff, const ZmRank *rank);
extern int zm_cutoff_select(const ZmCutoff *cutoff, ZmBatch *batch,
							AttrNumber attnum, ZmEncoding encoding, ZmRow *rows,
							int n);

#endif
