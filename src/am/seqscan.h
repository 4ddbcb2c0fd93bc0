/*
 * seqscan.h
 *	  Core's sequential scans, spared the metapage.
 */
#ifndef ZM_SEQSCAN_H
#define ZM_SEQSCAN_H

#include "access/skey.h"
#include "access/tableam.h"

extern TableScanDesc zm_seqscan_begin(Relation rel, Snapshot snapshot,
									  int nkeys, ScanKey keys,
									  ParallelTableScanDesc parallel,
									  uint32 flags);
extern bool zm_seqscan_next(TableScanDesc scan, ScanDirection direction,
							TupleTableSlot *slot);

#endif
