/*
 * session.c
 *	  The view zonemap_stats, and zonemap_stats_reset().
 */
#include "postgres.h"

#include "api/target.h"
#include "scan/stats.h"

PG_FUNCTION_INFO_V1(zonemap_session_stats);
PG_FUNCTION_INFO_V1(zonemap_stats_reset);

Datum
zonemap_session_stats(PG_FUNCTION_ARGS)
{
	const ZmScanStats *stats = &zm_session_stats;
	const uint64 *skipped = stats->extents_skipped;
	Datum values[] = {
		UInt64GetDatum(stats->scans),
		UInt64GetDatum(stats->extents_read),
		UInt64GetDatum(skipped[ZM_SKIP_CONDITION] + skipped[ZM_SKIP_JOIN] +
					   skipped[ZM_SKIP_TOPN]),
		UInt64GetDatum(skipped[ZM_SKIP_ANSWERED]),
		UInt64GetDatum(stats->blocks_skipped[ZM_SKIP_CONDITION] * BLCKSZ),
		UInt64GetDatum(stats->blocks_skipped[ZM_SKIP_JOIN] * BLCKSZ),
		UInt64GetDatum(stats->blocks_skipped[ZM_SKIP_TOPN] * BLCKSZ),
		UInt64GetDatum(stats->blocks_skipped[ZM_SKIP_ANSWERED] * BLCKSZ),
		UInt64GetDatum(stats->bytes_returned),
	};
	bool nulls[lengthof(values)] = {0};

	InitMaterializedSRF(fcinfo, 0);
	zm_return_row(fcinfo, values, nulls);
	return (Datum) 0;
}

Datum
zonemap_stats_reset(PG_FUNCTION_ARGS)
{
	zm_session_stats = (ZmScanStats){0};
	PG_RETURN_VOID();
}
