/*
 * stats.c
 *	  What scans have done, for EXPLAIN and for the view zonemap_stats.
 */
#include "postgres.h"

#include "scan/stats.h"

ZmScanStats zm_session_stats;

void
zm_stats_add(ZmScanStats *total, const ZmScanStats *part)
{
	total->scans += part->scans;
	total->extents_read += part->extents_read;
	total->bytes_returned += part->bytes_returned;
	for (int i = 0; i < ZM_NSKIPS; i++)
	{
		total->extents_skipped[i] += part->extents_skipped[i];
		total->blocks_skipped[i] += part->blocks_skipped[i];
		total->rows_removed[i] += part->rows_removed[i];
	}
}
