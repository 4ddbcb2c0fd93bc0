/*
 * stats.h
 *	  What scans have done, for EXPLAIN and for the view zonemap_stats.
 */
#ifndef ZM_STATS_H
#define ZM_STATS_H

/* Why a zone was not read */
typedef enum ZmSkip
{
	ZM_SKIP_CONDITION,
	ZM_SKIP_JOIN,
	ZM_SKIP_TOPN,
	ZM_SKIP_ANSWERED,
	ZM_NSKIPS
} ZmSkip;

typedef struct ZmScanStats
{
	uint64 scans;
	uint64 extents_read;
	uint64 extents_skipped[ZM_NSKIPS];
	uint64 blocks_skipped[ZM_NSKIPS];
	uint64 rows_removed[ZM_NSKIPS];
	uint64 bytes_returned;
} ZmScanStats;

/* The total of this connection's finished scans */
extern ZmScanStats zm_session_stats;

extern void zm_stats_add(ZmScanStats *total, const ZmScanStats *part);

#endif
